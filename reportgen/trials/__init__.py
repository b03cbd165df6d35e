"""What a model does not say of itself is found by trying conformed rows on it.

A trial changes neither the model nor the rows. Its only answers are a prediction and the model's own
refusal. `description` runs the trials in order, and returns what they found.
"""

from reportgen.trials.description import Description, describe, describe_reference

__all__ = ["Description", "describe", "describe_reference"]
