"""How the explanations were computed and checked."""

from typing import Literal

from reportgen.results import Result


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


class Fields(Result):
    route: Route | None = None
    cross_checks: list[CrossCheck] = []
