"""How the model and its data moved from period to period."""

from typing import Literal

from reportgen.results import Estimate, Result

ChangeKind = Literal["performance", "bias", "score_drift", "input_drift", "disparity"]


class PeriodShift(Result):
    """One input's, or one score's, distance from the reference in one period."""

    psi: Estimate
    noise: float
    """The PSI that sampling alone would give on average."""
    fewest_rows: float
    """The independent rows that it is worth on the smaller side."""
    beyond_chance: bool = False
    """After allowing for the number of periods and inputs. It may be so and still be small."""
    output: str | None = None
    """Of a score."""


class PeriodDisparity(Result):
    """A group's rate of the favourable outcome over that of the card's reference group, in one period."""

    column: str
    level: str
    reference: str
    ratio: Estimate


class Period(Result):
    label: str
    rows: int
    """All that are dated in it."""
    rows_unscored: int = 0
    rows_with_outcome: int = 0
    """Those with a score and a final outcome."""
    status: Literal["measured", "empty", "thin", "no_outcomes"] = "measured"
    """A `thin` period has no figures. With `no_outcomes` it has only those that need none."""
    is_reference: bool = False
    """It is one of `Timeline.first_periods`."""
    metrics: dict[str, Estimate] = {}
    """One that cannot be given is absent. `mean_prediction` is on the rows of `mean_observed`, if any."""
    withheld: bool = False
    """Figures are absent despite enough rows, since subtraction would reveal a few rows.

    Its ranking metrics and `implied` are rounded to two decimals.
    """
    implied: dict[str, float] = {}
    """The metrics that its probabilities imply, if they are right. They need no outcome."""
    psi: dict[str, float] = {}
    """By input. One of the first periods that serve as the reference is held against the others of them."""
    shifts: dict[str, PeriodShift] = {}
    """The same, in full."""
    scores: list[PeriodShift] = []
    """The drift of each of the model's outputs."""
    disparities: list[PeriodDisparity] = []

    @property
    def score(self) -> PeriodShift | None:
        """Of the output that moved most."""
        return max(self.scores, key=lambda shift: shift.psi.value or 0.0, default=None)


class Stretch(Result):
    """Periods in a row, and a figure's mean over those of them that have it, each by its size."""

    first: str
    last: str
    value: float
    predicted: float | None = None
    observed: float | None = None
    """These two are given for `bias`."""
    implied: float | None = None
    """For `performance`: what the probabilities imply."""
    noise: float | None = None
    """For drift: the PSI that sampling alone would give."""


class LastingChange(Result):
    kind: ChangeKind
    subject: str = ""
    """The metric, the input, the group column, or a multiclass model's output."""
    level: str | None = None
    """The group."""
    before: Stretch | None = None
    """None for drift, which is measured against the reference."""
    during: Stretch
    """The change began in `during.first`."""
    peak: Stretch
    """The period in which it went furthest."""
    after: Stretch | None = None
    """The periods since it ended. None if it lasts to the latest that has this figure."""

    @property
    def column(self) -> str | None:
        """The one that `level` belongs to."""
        return self.subject if self.kind == "disparity" else None

    @property
    def cause(self) -> Literal["inputs", "relationship", "both"] | None:
        """By the share of a change of performance that the probabilities imply.

        None where they did not describe the periods before it either.
        """
        before, during = self.before, self.during
        if before is None or before.implied is None or during.implied is None:
            return None
        change = during.value - before.value
        if abs(before.implied - before.value) > abs(change):
            return None
        share = (during.implied - before.implied) / change
        return "inputs" if share >= 2 / 3 else "relationship" if share <= 1 / 3 else "both"


class Timeline(Result):
    """What holds for all periods."""

    metric: str | None = None
    """The one by which performance is followed."""
    first_periods: list[str] = []
    """They serve as the reference where no reference data does. Empty if there are too few periods."""
    inputs_against: Literal["reference", "first_periods"] | None = None
    scores_against: Literal["reference", "first_periods"] | None = None
    """`first_periods` also where the model may have been trained on the reference data."""
    changes: list[LastingChange] = []
    """By kind, then the largest first."""


class Part(Result):
    """One input's part in the change of the mean prediction."""

    feature: str
    change: Estimate
    standard_error: float
    beyond_chance: bool
    """After allowing for the number of inputs and outputs."""


class MeanChange(Result):
    """Of one output, over all rows and on the scale of the predictions."""

    output: str | None
    before: float
    after: float
    change: Estimate
    parts: list[Part]
    """Of every input, the largest first. They add up to `change`."""


class Span(Result):
    """The reference data, or periods in a row, of whose rows some were explained."""

    first: str | None = None
    last: str | None = None
    """Both None for the reference data."""
    is_reference: bool = False
    rows: int
    rows_explained: int
    importance: dict[str, Estimate]
    """The leading inputs' shares of the mean absolute SHAP values, rounded."""


class WhyMoved(Result):
    """From the reference to the latest period that has figures."""

    not_split: Literal["no_reference", "too_few_rows", "budget", "failed"] | None = None
    """Why the other fields are empty, if they are."""
    method: str | None = None
    """Of SHAP, as in `shap`."""
    changes: list[MeanChange] = []
    spans: list[Span] = []
    """The reference, then the periods since it, pooled, and last the latest on its own."""
    importance_moved: list[str] = []
    """The inputs whose share differs beyond chance between the first and last span, the furthest first."""


class Fields(Result):
    periods: list[Period] = []
    """In calendar order, with none left out between the first and the last."""
    timeline: Timeline | None = None
    why_moved: WhyMoved | None = None
