"""Pairs of inputs that act together."""
