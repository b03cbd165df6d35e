"""What the data holds."""
