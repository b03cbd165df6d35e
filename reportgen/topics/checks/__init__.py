"""The author's limits, and the verdict."""
