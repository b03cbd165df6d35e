"""Which inputs matter most."""

from typing import Literal

from reportgen.results import Bin, Result, Scale, Value


class ShapPoints(Result):
    """A capped sample of one feature's SHAP values, in an order that links to no other feature."""

    feature: str
    ordered: bool
    bins: list[Bin]
    centres: list[Value]
    """Where each bin is drawn: a typical value of a range, else its level."""
    bin: list[int]
    """For each point, its position in `bins`."""
    values: list[float]
    bin_means: list[float]
    """Mean SHAP value of all explained rows in each bin."""
    averaged: bool = False
    """Each point is drawn at its bin's mean, since its own value would give a redacted input away."""


class ShapSummary(Result):
    output: str | None
    scale: Scale
    method: Literal["tree", "interventional", "linear", "exact", "permutation", "kernel"]
    base_value: float
    importance: dict[str, float]
    """Mean absolute SHAP value of every input, largest first."""
    reference_importance: dict[str, float] | None = None
    """The same, roughly, on a few hundred of the reference's rows and against their own background."""
    rows: int
    background_rows: int | None = None
    standard_error: float | None = None
    """Root mean square standard error of one estimated value. None when values are exact."""
    encoded_columns: Literal["one_each", "grouped", "summed"] = "one_each"
    """Whether a feature's encoded columns were one player, or had their values added."""
    points: list[ShapPoints]
    """For the most important features, and all that have a section."""


def usual_size(swarms: list[ShapPoints]) -> float:
    """The size that nine in ten contributions stay under, for the feature where that is largest."""
    sizes = [sorted(map(abs, points.values)) for points in swarms]
    return max((each[len(each) * 9 // 10] for each in sizes), default=0.0)


def importance_shares(summaries: list[ShapSummary]) -> dict[str, float]:
    """Each input's share of the mean absolute SHAP values over all outputs, largest first."""
    return _shares([summary.importance for summary in summaries])


def _shares(by_output: list[dict[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for importances in by_output:
        for name, importance in importances.items():
            totals[name] = totals.get(name, 0.0) + importance
    whole = sum(totals.values()) or 1.0
    return {name: totals[name] / whole for name in sorted(totals, key=lambda name: -totals[name])}


class Fields(Result):
    shap: list[ShapSummary] = []

    def importance_shares(self) -> dict[str, float]:
        return importance_shares(self.shap)

    def reference_importance_shares(self) -> dict[str, float]:
        """The same on the reference's rows. Empty if that was not measured."""
        return _shares([summary.reference_importance or {} for summary in self.shap])
