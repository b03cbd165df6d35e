"""Turning conformed rows back into what the model was trained on.

What the model does not say of itself is found by trial: types, dropped columns and precision.
"""
