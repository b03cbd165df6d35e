"""Stored runs: their folders, their baselines, and verifying them."""
