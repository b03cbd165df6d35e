"""Model files and objects of any library, behind the one protocol of `core.model`."""

from reportgen.inputs.models.loading import adapt_model, load_model, model_sha256

__all__ = ["adapt_model", "load_model", "model_sha256"]
