"""Documents, exports and the run folder."""
