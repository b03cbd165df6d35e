"""How the model responds to its inputs."""

from typing import Literal

from reportgen.results.base import Bin, Result, Scale, Value

POOLED = "(hidden inputs)"  # the name of their sum among a case's contributions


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


class PairStrength(Result):
    features: tuple[str, str]
    h: float
    """Friedman's H, unnormalised: the root mean square of what the two do only together."""
    h_squared: float
    """The share of their joint effect's variance that is interaction."""


class PairRanking(Result):
    scale: Scale
    rows: int
    pairs_ranked: int
    pairs_possible: int
    strongest: list[PairStrength]


class Interaction(Result):
    """Two-way partial dependence, on the scale of the predictions."""

    features: tuple[str, str]
    output: str | None
    grids: tuple[list[Value], list[Value]]
    mean: list[list[float]]
    """mean[i][j] is at grids[0][i] and grids[1][j]."""
    supported: list[list[bool]]
    """Whether any row of the data lies near the cell."""
    ordered: tuple[bool, bool]
    rows: int
    strength: PairStrength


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


class Sample(Result):
    """One row's prediction, taken apart."""

    row: int | str
    why: Literal["named", "typical", "highest", "lowest", "most_wrong"]
    output: str | None
    prediction: float
    """What the model itself returns."""
    scale: Scale
    base_value: float
    contributions: dict[str, float]
    """Every input, largest in size first. Those in `pooled` are one entry, `POOLED`."""
    pooled: list[str] = []
    """The redacted inputs, and as many others as it takes to keep them from being worked out."""
    rounded_to: float | None = None
    """Where inputs are pooled: the step of the contributions and their total, which gives `prediction`."""
    standard_errors: dict[str, float] | None = None
    values: dict[str, Value]
    """The row's inputs, less those that are pooled or could identify it."""
    observed: float | str | None = None
    exposure: float | None = None
    decision: str | None = None
    adverse: list[str] | None = None
    """Up to four features that push hardest from the favourable outcome, if one is declared."""


class Spending(Result):
    """The rows that the explanations asked the model to score."""

    asked: int
    budget: int
    basis: Literal["set", "size", "opaque"]
    """`max_predictions`, or the default for a model of this size, or for one of unknown cost."""


class Route(Result):
    """How the explanations were computed, and how that was checked."""

    name: Literal["trees", "linear", "encoded", "model", "reference"]
    fallback: str | None = None
    """Why a faster route was not used."""
    checked_rows: int = 0
    largest_difference: float | None = None
    """Between the route's predictions and the model's own."""
    notes: list[str] = []
    predictions: Spending | None = None


class CrossCheck(Result):
    """One analysis computed again by an independent library."""

    analysis: str
    reference: str
    rows: int
    largest_difference: float
    value_range: float
    tolerance: float
    note: str | None = None
