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
