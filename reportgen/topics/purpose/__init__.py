"""What the model is for."""
