"""How well the model does, for whom, and whether its data has moved."""

from typing import Literal

from reportgen.results.base import Bin, Estimate, Result

Gap = Literal["disparity", "weaker", "overpredicted", "underpredicted", "false_positives", "false_negatives"]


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


class Performance(Result):
    rows: int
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


class FeatureFit(Result):
    """Observed against predicted along one feature."""

    feature: str
    output: str | None
    bins: list[Bin]
    centres: list[float | str | None]
    """A typical value in each range of an ordered feature; None for other bins."""
    predicted: list[float]
    observed: list[Estimate]


class Group(Result):
    levels: list[str]
    """One for each of the breakdown's columns."""
    rows: int
    sufficient: bool
    metrics: dict[str, Estimate]
    disparity: Estimate | None = None
    """Its rate of the favourable outcome over the reference group's."""
    flags: list[Gap] = []
    """Gaps that are both large and beyond chance."""
    unconfirmed: list[Gap] = []
    """Gaps that are large, but may be chance."""
    decision_shares: dict[str, float] = {}
    """Multiclass: the share of its rows given each class."""


class Breakdown(Result):
    """The groups of one column, or of two crossed."""

    columns: list[str]
    labels: list[str]
    groups: list[Group]
    reference: list[str] | None = None
    """The levels of the group that disparity is measured against."""
    reference_declared: bool = False
    selected_class: str | None = None
    """The class whose share of decisions is the selection rate."""
    levels_left_out: int = 0
    """Levels large enough to judge that were pooled as `other`, because there are too many."""


class Condition(Result):
    feature: str
    text: str
    """Follows the feature's label: "is rent", "is below 25"."""


class WeakSpot(Result):
    """A segment with a higher loss. Its figures come from rows that the search did not see."""

    conditions: list[Condition]
    metric: str
    inside: Estimate
    outside: Estimate
    share: float


class WeakSpotSearch(Result):
    searched_rows: int
    confirming_rows: int
    spots: list[WeakSpot]


class Shift(Result):
    """One column's, or the score's, change against the reference."""

    feature: str | None
    """None for the score."""
    output: str | None = None
    psi: Estimate
    noise: float
    """The PSI that sampling alone would give on average."""
    status: Literal["stable", "moderate", "large", "insufficient", "not_judged"]
    importance_share: float | None = None
    bins: list[Bin]
    reference_shares: list[float]
    shares: list[float]
    new_levels: list[str] = []
    new_level_rows: int = 0
    new_gap_rows: int = 0
    """Rows that lack a value, where the reference always had one."""
    flags: list[Literal["shifted", "new_levels", "new_gaps"]] = []
    """What is beyond chance. A shift may be so and still be small: see `status`."""


class Drift(Result):
    inputs: list[Shift]
    """Most important first."""
    scores: list[Shift]
    reference_out_of_sample: bool
    overlapping_rows: int
    """Rows that also occur in the reference."""
    chance_overlap: float = 0.0
    """The share of rows that would do so by coincidence."""
    fewest_rows: float = 0.0
    """The effective rows of the smaller side."""


class ColumnProfile(Result):
    feature: str
    missing: int
    distinct: int
    percentiles: tuple[float, float, float] | tuple[str, str, str] | None = None
    """5th, 50th and 95th: the extremes belong to single rows."""
    top_levels: dict[str, float] = {}
    """The share of each of the most frequent levels."""


class Profile(Result):
    columns: list[ColumnProfile]
    duplicate_rows: int
    class_shares: dict[str, float] = {}
    target_mean: float | None = None
    """Per unit of any exposure."""
    predicted: dict[str, Estimate] = {}
    """What needs no target, over all rows: `selection_rate` and `mean_prediction`."""
    selection: str | None = None
    """Completes "the selection rate is the share of rows ...": "classed as good"."""
    decision_shares: dict[str, float] = {}
    """The share of rows given each class."""


class Monotonicity(Result):
    feature: str
    direction: Literal["increasing", "decreasing"]
    violating: Estimate
    """The share of ICE curves that go the other way anywhere."""
    largest: float
    mean_curve_holds: bool
