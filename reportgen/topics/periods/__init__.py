"""How the model and its data moved from period to period."""
