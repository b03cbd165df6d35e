"""What the five stages hand each other in memory: a model, a table of scored rows, a drawing."""
