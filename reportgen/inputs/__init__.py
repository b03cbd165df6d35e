"""Model files and data sources, and conforming the data to the model."""
