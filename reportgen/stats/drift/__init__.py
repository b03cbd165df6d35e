"""Comparing a column with its reference, in bins that survive a harmless change."""
