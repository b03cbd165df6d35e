"""The back-test of a rating scale."""
