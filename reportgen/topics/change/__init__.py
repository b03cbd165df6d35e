"""What changed since the baseline."""
