"""What the stages hand each other in memory: a model, its trees, and rows with their scores."""
