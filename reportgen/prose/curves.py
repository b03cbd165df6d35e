"""The course of a curve, in words that hold for flat, turning and noisy ones too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from reportgen.common.wording import Format
from reportgen.prose.text import either
from reportgen.results import Value

TURN = 0.15  # a reversal of this share of the curve's height is a turn; a smaller one is a wobble
WOBBLE = 1e-5  # a reversal below this share is rounding
MOST = 0.7  # of a rise or fall, within at most NARROW of the axis
NARROW = 0.4


def turning_points(heights: Sequence[float], tolerance: float) -> list[int]:
    """The positions of the inner peaks and troughs that stand out by more than `tolerance`.

    >>> turning_points([0, 5, 4.5, 9, 2, 3], 1), turning_points([0, 1, 2], 1)
    ([3], [])
    """
    turns: list[int] = []
    low = high = direction = 0
    for at, height in enumerate(heights):
        low = at if height < heights[low] else low
        high = at if height > heights[high] else high
        if direction <= 0 and height - heights[low] > tolerance:
            if direction:
                turns.append(low)
            direction, high = 1, at
        elif direction >= 0 and heights[high] - height > tolerance:
            if direction:
                turns.append(high)
            direction, low = -1, at
    return turns


@dataclass
class Course:
    """Each method returns a predicate, to follow a subject such as "the average prediction"."""

    name: str
    grid: Sequence[Value]
    heights: Sequence[float]
    ordered: bool
    place: Callable[[Value], str]
    height: Format
    negligible: float

    def __post_init__(self) -> None:
        heights = self.heights
        self._bottom, self._top = self.height(min(heights)), self.height(max(heights))
        self._spread = max(heights) - min(heights)
        self._is_constant = self._spread <= 1e-12 * max(map(abs, heights))
        self._turns = turning_points(heights, TURN * self._spread)
        sign, self._verb = (1, "rise") if heights[-1] > heights[0] else (-1, "fall")
        self._climb = [sign * height for height in heights]

    def in_full(self) -> str:
        low, high = self._bottom, self._top
        if len(self.grid) == 1:
            return f"is {low} when {self.name} is {self._at(0)}, the only value tried"
        if verb := self._flat_verb():
            # Beyond the ends of an ordered grid, it may well change.
            span = f" from {self._at(0)} to {self._at(-1)}" if self.ordered else ""
            stays = f"at about {low}" if low == high else f"between {low} and {high}"
            return f"{verb} with {self.name}{span}: it stays {f'at {low}' if self._is_constant else stays}"
        if not self.ordered:
            return (
                f"is highest ({high}) when {self.name} is {self._all_at(high)} "
                f"and lowest ({low}) when it is {self._all_at(low)}"
            )
        if not self._turns:
            return (
                self._one_way(f" as {self.name} goes from {self._at(0)} to {self._at(-1)}") + self._steepest()
            )
        if len(self._turns) == 1:
            first, second = self._turn_verbs()
            return (
                f"first {first} and then {second} as {self.name} increases: "
                f"from {self._point(0)} to {self._point(self._turns[0])}, then to {self._point(-1)}"
            )
        lowest, highest = (self._point(self.heights.index(end(self.heights))) for end in (min, max))
        trend = self._trend() and f"{self._trend()} than it starts"
        between = f"between a low of {lowest} and a high of {highest}"
        return f"moves up and down as {self.name} increases, {between}{trend}"

    def in_brief(self, copula: str = "is ") -> str:
        """Without the `copula` it can stand alone in a table's cell."""
        low, high = self._bottom, self._top
        if len(self.grid) == 1:
            return f"{copula}{low} at {self._at(0)}, the only value tried"
        if verb := self._flat_verb():  # single rows may still move, or values beyond those tried
            return f"{verb} on average over the values tried"
        if not self.ordered:
            return (
                f"{copula}lowest for {self._all_at(low)} ({low}), highest for {self._all_at(high)} ({high})"
            )
        if not self._turns:
            return self._one_way()
        if len(self._turns) == 1:
            first, second = self._turn_verbs()
            start, end = self.height(self.heights[0]), self.height(self.heights[-1])
            return f"{first} from {start} to {self._point(self._turns[0])}, then {second} to {end}"
        return f"moves up and down between {low} and {high}{self._trend()}"

    def _at(self, position: int) -> str:
        return self.place(self.grid[position])

    def _all_at(self, written: str) -> str:
        return either([self._at(at) for at, each in enumerate(self.heights) if self.height(each) == written])

    def _point(self, position: int) -> str:
        return f"{self.height(self.heights[position])} at {self._at(position)}"

    def _flat_verb(self) -> str | None:
        if self._is_constant:
            return "does not change"
        return "barely changes" if self._bottom == self._top or self._spread <= self.negligible else None

    def _turn_verbs(self) -> tuple[str, str]:
        return ("rises", "falls") if self.heights[self._turns[0]] > self.heights[0] else ("falls", "rises")

    def _one_way(self, span: str = "") -> str:
        setback = max(earlier - later for earlier, later in combinations(self._climb, 2))
        wobbles = ", with small reversals" if setback > WOBBLE * self._spread else ""
        start, end = self.height(self.heights[0]), self.height(self.heights[-1])
        return f"{self._verb}s from {start} to {end}{span}{wobbles}"

    def _steepest(self) -> str:
        """The narrow stretch that holds most of the climb, if there is one."""
        climb = self._climb
        numbers = [float(value) for value in self.grid if isinstance(value, int | float)]
        axis: Sequence[float] = numbers if len(numbers) == len(climb) else range(len(climb))
        length, start, end = min(
            (axis[end] - axis[start], start, end)
            for start, end in combinations(range(len(climb)), 2)
            if climb[end] - climb[start] >= MOST * (climb[-1] - climb[0])
        )
        if length > NARROW * (axis[-1] - axis[0]):
            return ""
        return f"; most of the {self._verb} is between {self._at(start)} and {self._at(end)}"

    def _trend(self) -> str:
        overall = self.heights[-1] - self.heights[0]
        if abs(overall) <= self._spread / 2:
            return ""
        return f", and ends {'higher' if overall > 0 else 'lower'}"
