"""The model itself, where it is a table: a GLM's coefficients, or a scorecard's points."""
