"""Phrases on SHAP values that several sections share."""

from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapSummary

METHODS = {
    "tree": "Tree SHAP, path-dependent",
    "interventional": "Tree SHAP, interventional",
    "linear": "Linear SHAP",
    "exact": "Exact SHAP",
    "permutation": "Permutation SHAP, estimated",
    "kernel": "Kernel SHAP, estimated",
}


def basis(words: Formatter, summary: ShapSummary, output: str | None, rows: int | None = None) -> str:
    return words.basis(METHODS[summary.method], rows or summary.rows, scale=summary.scale, output=output)


def averaged(points: str = "the points") -> str:
    return f"To keep redacted values hidden, {points} are drawn at the mean of their bin."


def standard_error(size: float, scale: Scale) -> str:
    """In the units of the contributions."""
    return wording.number(size * (100 if scale == "probability" else 1), 2)


def largest_error(summaries: list[ShapSummary]) -> str:
    """The largest standard error of any class, with its unit. Empty if the values are exact."""
    errors = [each.standard_error for each in summaries if each.standard_error is not None]
    if not errors:
        return ""
    scale = summaries[0].scale
    return standard_error(max(errors), scale) + (" points" if scale == "probability" else "")
