"""Single predictions, taken apart."""

from typing import Literal

from reportgen.results import Result, Scale, Value

POOLED = "(hidden inputs)"  # the name of their sum among a case's contributions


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


class Fields(Result):
    samples: list[Sample] = []
