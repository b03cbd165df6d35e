"""Whether the data has moved from the reference."""
