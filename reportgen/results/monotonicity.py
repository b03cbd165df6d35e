"""Whether predictions follow the declared directions."""

from typing import Literal

from reportgen.results.base import Estimate, Result


class Monotonicity(Result):
    feature: str
    direction: Literal["increasing", "decreasing"]
    violating: Estimate
    """The share of ICE curves that go the other way anywhere."""
    largest: float
    mean_curve_holds: bool
