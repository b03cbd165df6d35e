"""How well the model does."""
