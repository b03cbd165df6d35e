"""The terms of a GLM or a scorecard."""

from typing import Literal

from reportgen.results import Result


class Term(Result):
    name: str
    bin: str | None = None
    """Of a scorecard."""
    coefficient: float
    """Signed for the reported class. For a scorecard's bin, times its weight of evidence."""
    relativity: float | None = None
    """e to the coefficient: an odds ratio under a logit link, and a factor on the mean under a log link."""
    error: float | None = None
    p_value: float | None = None
    points: float | None = None


class Coefficients(Result):
    link: Literal["logit", "log", "other"]
    is_preprocessed: bool
    """The terms are columns that the model's own steps have made, and may be scaled."""
    terms: list[Term]


class Fields(Result):
    coefficients: Coefficients | None = None
