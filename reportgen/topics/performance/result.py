"""How well the model does."""

from reportgen.results import Bin, Estimate, Result
from reportgen.topics.data.result import Profile


class Metric(Estimate):
    baseline: float | None = None
    """The same metric for a no-skill model."""


class Curve(Result):
    output: str | None
    x: list[float]
    y: list[float]


class CalibrationBin(Result):
    predicted: float
    observed: Estimate


class Calibration(Result):
    """Observed against predicted, in bins of the prediction."""

    output: str | None
    bins: list[CalibrationBin]


class ResidualBin(Result):
    """Observed minus predicted, in one bin of the prediction."""

    predicted: float
    percentiles: tuple[float, float, float, float, float]
    """5th, 25th, 50th, 75th and 95th."""
    rows: int


class GainsBand(Result):
    """One bin of the prediction. Shares are of the weight, times any exposure."""

    scores: Bin
    rows: int
    events: float
    """The weighted total of the outcome."""
    predicted: float | None
    observed: float
    lift: float
    """The observed rate over that of all bands."""
    cumulative_share: float
    """Of this band and those with higher scores, as are the next two."""
    cumulative_events: float
    """Their share of the events."""
    cumulative_lift: float


class AtThreshold(Result):
    """What it gives to flag the rows that score this or more."""

    threshold: float | None
    """None if the model decides by a rule of its own."""
    in_use: bool
    flagged: float
    recall: float
    precision: float | None
    false_positive_rate: float
    accuracy: float


class Performance(Result):
    rows: int
    effective_rows: float | None = None
    """The independent rows of equal weight that these are worth, if an entity's rows are taken as one."""
    entities: int | None = None
    headline: list[str]
    """The metrics for page one, the main one first."""
    metrics: dict[str, Metric]
    per_class: dict[str, dict[str, Metric]] = {}
    roc: list[Curve] = []
    precision_recall: list[Curve] = []
    """x is recall."""
    calibration: list[Calibration] = []
    confusion: list[list[float]] | None = None
    """Weighted counts, [observed][predicted], in the order of the model's classes."""
    residuals: list[ResidualBin] = []
    """Of the target itself: with an exposure, the prediction is multiplied by it."""
    gains: list[GainsBand] = []
    """The highest scores first."""
    thresholds: list[AtThreshold] = []
    has_certain_predictions: bool = False
    """Some probabilities are exactly 0 or 1."""


def overall_metrics(profile: Profile | None, performance: Performance | None) -> dict[str, Estimate]:
    """Every metric over all rows, the headline first."""
    predicted = dict(profile.predicted) if profile else {}
    if not performance:
        return predicted
    measured = {
        name: Estimate(value=metric.value, low=metric.low, high=metric.high, rows=metric.rows)
        for name, metric in performance.metrics.items()
    }
    return {name: measured[name] for name in performance.headline} | predicted | measured


class Fields(Result):
    performance: Performance | None = None
    leaks_searched: bool = False
