"""Rating grades: their outcomes against their rates, and how the rows spread over them."""

from typing import Literal

from reportgen.results import Estimate, Result

Light = Literal["green", "amber", "red"]
AMBER, RED = 0.05, 0.01  # the p-values below which the light changes


def light_of(p: float | None) -> Light | None:
    return None if p is None else "red" if p < RED else "amber" if p < AMBER else "green"


class BackTest(Result):
    """The outcomes of some rows. If they would reveal a few people, at most the light is given."""

    rows: int
    """Those with a score and an outcome."""
    events: int | None = None
    predicted: float | None = None
    """The master scale's rate, or else the mean predicted rate."""
    observed: Estimate | None = None
    jeffreys_p: float | None = None
    """Small where more events happened than the predicted rate allows."""
    light: Light | None = None


class Grade(BackTest):
    grade: str
    share: float
    """Of all rows with a grade, whether or not they have an outcome."""
    reference_share: float | None = None
    score_from: float | None = None
    score_below: float | None = None
    is_listed: bool = True
    """False if the author's scale lacks it."""


class GradedPeriod(Result):
    """Its lists follow the grades."""

    label: str
    rows: int
    shares: list[float]
    tests: list[BackTest]
    overall: Light | None = None


class Reversal(Result):
    """A grade whose observed rate is above that of a worse one."""

    better: str
    worse: str
    is_significant: bool


class RatingScale(Result):
    event_class: str
    column: str | None
    """None if the grades are cuts on the score."""
    ordered_by: Literal["author", "cuts", "names", "scores"]
    has_master_scale: bool
    rows_ungraded: int = 0
    overall: BackTest
    reversals: list[Reversal] = []
    """Between neighbours, and between any two grades if it is more than chance."""
    concentration: float | None = None
    """The Herfindahl index: 0 if the rows spread evenly, and 1 if one grade holds them all."""
    psi: Estimate | None = None
    """Of the grades' shares, against the reference."""
    psi_is_judged: bool = False
    """Scores on the training rows are too sure of themselves, so grades cut from them prove no drift."""
    periods: list[GradedPeriod] = []


class Fields(Result):
    grades: list[Grade] = []
    """From the best to the worst."""
    rating_scale: RatingScale | None = None
