"""The range within which a value passes."""

from dataclasses import dataclass

from reportgen.common import wording
from reportgen.config import CheckConfig
from reportgen.config.checks import room_within


@dataclass(frozen=True)
class Limits:
    check: CheckConfig
    low: float | None
    high: float | None

    @classmethod
    def of(cls, check: CheckConfig) -> "Limits":
        return cls(check, check.min, check.highest)

    def clear_of_amber(self) -> "Limits | None":
        """The range within the warning levels, if there are any. A level at the limit makes no band."""
        if not (warn := self.check.warn):
            return None
        sides = ((self.low, warn[0]), (self.high, warn[-1]))
        return Limits(self.check, *(None if limit in (None, level) else level for limit, level in sides))

    def outside(self) -> str:
        """In words: "below 0.45"."""
        sides = {"below": self.low, "above": self.high}
        return " or ".join(
            f"{side} {self.write(bound)}" for side, bound in sides.items() if bound is not None
        )

    def room(self, value: float | None) -> float:
        """The distance to the nearer limit; negative beyond it."""
        return float("inf") if value is None else room_within(value, self.low, self.high)

    def allow(self, *values: float | None) -> bool:
        return all(self.room(value) >= 0 for value in values)

    def allow_some(self, lowest: float, highest: float) -> bool:
        """Whether any value in that range passes."""
        return self.allow(min(max(lowest, lowest if self.low is None else self.low), highest))

    def write(self, value: float, digits: int = 10, *, signed: bool = False) -> str:
        """By default with every digit that the author gave."""
        if not self.check.record.is_share:
            return wording.number(value, digits, signed=signed)
        unit = " points" if self.check.is_difference else "%"
        return wording.number(100 * value, digits, signed=signed) + unit

    def __str__(self) -> str:
        low, high = (None if bound is None else self.write(bound) for bound in (self.low, self.high))
        if low and high:
            return f"between {low} and {high}"
        return f"at least {low}" if low else f"at most {high}"
