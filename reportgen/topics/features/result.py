"""How the prediction, and the outcome, move with each input."""

from typing import Literal

from reportgen.results import Bin, Estimate, Result, Value


class Distribution(Result):
    """Where a feature's values lie, over all rows."""

    bins: list[Bin]
    shares: list[float]


class Partner(Result):
    """The input that a feature moves with most."""

    feature: str
    strength: float
    measure: str


class Reversals(Result):
    """Rows whose own curve moves one way anywhere along an ordered grid."""

    rows: int
    largest: float


class Sweep(Result):
    """Rows' own curves on a fine grid, held against the feature's declared direction."""

    points: int
    every_split: bool
    """The points lie on both sides of every split that the model's trees make on the feature."""
    rows: int
    against: Reversals


class Effect(Result):
    """Partial dependence, on the scale of the predictions."""

    feature: str
    output: str | None
    grid: list[Value]
    """Ascending, or most frequent first for categories. Missing comes last."""
    mean: list[float]
    ordered: bool
    rows: int
    curves: list[list[float]]
    """ICE curves of a few rows, not linked to their values or to other curves. None under `redact`."""
    low: list[float]
    """10th percentile of all ICE curves at each grid value."""
    high: list[float]
    """90th percentile."""
    disagreeing_share: float
    """Of rows whose curve clearly runs against the mean curve."""
    rising: Reversals | None = None
    falling: Reversals | None = None
    sweep: Sweep | None = None
    distribution: Distribution
    levels_left_out: int = 0
    partner: Partner | None = None
    """Only where the two are strongly associated."""
    ale: list[float | None] | None = None
    """Accumulated local effects on the same grid, at the level of `mean`."""


class Extreme(Result):
    levels: list[Value]
    """The first two of those that tie."""
    tied: int
    mean: float


class LevelRange(Result):
    """The ends of a category's partial dependence, where no curve has all its levels."""

    feature: str
    output: str | None
    """The one that it moves most."""
    lowest: Extreme
    highest: Extreme
    levels: int
    levels_left_out: int
    """The rarest."""
    rows: int


class FeatureFit(Result):
    """Observed against predicted along one feature."""

    feature: str
    output: str | None
    bins: list[Bin]
    centres: list[float | str | None]
    """A typical value in each range of an ordered feature; None for other bins."""
    predicted: list[float]
    observed: list[Estimate]


class Monotonicity(Result):
    feature: str
    direction: Literal["increasing", "decreasing"]
    violating: Estimate
    """The share of ICE curves that go the other way anywhere."""
    largest: float
    mean_curve_holds: bool
    """Whether the curve that is drawn follows the direction."""
    points: int | None = None
    """How many values of the feature each row was tried at."""
    every_split: bool = False
    """Those lie on both sides of every split that the model's trees make on it."""

    @property
    def where(self) -> str:
        """Completes "tested ..."."""
        if self.every_split:
            return "at every value where the model’s trees split this input"
        return f"at {self.points:,} values of this input" if self.points else "at the values drawn"


class MeanCurve(Result):
    """Partial dependence alone, for an input without a section."""

    feature: str
    output: str | None
    grid: list[Value]
    mean: list[float]
    ordered: bool
    rows: int
    levels_left_out: int = 0


class Fields(Result):
    further_curves: list[MeanCurve] = []
    """Only where the trees or the coefficients give them without predictions."""
    effects: list[Effect] = []
    level_ranges: list[LevelRange] = []
    fits: list[FeatureFit] = []
    monotonicity: list[Monotonicity] = []
