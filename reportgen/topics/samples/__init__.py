"""Single predictions, taken apart."""
