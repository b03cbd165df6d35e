"""Actual against expected totals, for a model of counts or amounts."""
