"""SHAP values in the model's raw inputs: summaries over many rows, and single cases."""

from reportgen.explain.shapley.attribution import Attribution, attribute, check_request
from reportgen.explain.shapley.cross_checks import cross_check

__all__ = ["Attribution", "attribute", "check_request", "cross_check"]
