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


@dataclass(frozen=True)
class Course:
    """Each method returns a predicate, to follow a subject such as "the average prediction"."""

    name: str
    grid: Sequence[Value]
    heights: Sequence[float]
    ordered: bool
    place: Callable[[Value], str]
    height: Format
    negligible: float

    def in_full(self) -> str:
        if not self.ordered or len(self.grid) == 1:
            return self._flat() or self._extremes()
        return self._flat() or self._one_way() or self._one_turn() or self._wavy()

    def in_brief(self, copula: str = "is ") -> str:
        """Without the `copula` it can stand alone in a table's cell."""
        if len(self.grid) == 1:
            return f"{copula}{self._bottom()} at {self._at(0)}, the only value tried"
        if self._flat():  # single rows may still move, or values beyond those tried
            verb = "does not change" if self._is_constant() else "barely changes"
            return f"{verb} on average over the values tried"
        bottom, top = self._bottom(), self._top()
        if not self.ordered:
            lowest, highest = self._all_at(bottom), self._all_at(top)
            return f"{copula}lowest for {lowest} ({bottom}), highest for {highest} ({top})"
        turns = self._turns()
        if len(turns) > 1:
            return f"moves up and down between {bottom} and {top}{self._trend()}"
        if turns:
            first, second = ("rises", "falls") if self._peaks() else ("falls", "rises")
            start, end = self.height(self.heights[0]), self.height(self.heights[-1])
            return f"{first} from {start} to {self._point(turns[0])}, then {second} to {end}"
        verb = "rises" if self.heights[-1] > self.heights[0] else "falls"
        return (
            f"{verb} from {self.height(self.heights[0])} to {self.height(self.heights[-1])}{self._wobbles()}"
        )

    def _wobbles(self) -> str:
        sign = 1 if self.heights[-1] > self.heights[0] else -1
        setback = max(sign * (earlier - later) for earlier, later in combinations(self.heights, 2))
        return ", with small reversals" if setback > WOBBLE * self._spread() else ""

    def _at(self, position: int) -> str:
        return self.place(self.grid[position])

    def _all_at(self, written: str) -> str:
        return either([self._at(at) for at, each in enumerate(self.heights) if self.height(each) == written])

    def _point(self, position: int) -> str:
        return f"{self.height(self.heights[position])} at {self._at(position)}"

    def _lowest(self) -> int:
        return self.heights.index(min(self.heights))

    def _highest(self) -> int:
        return self.heights.index(max(self.heights))

    def _bottom(self) -> str:
        return self.height(min(self.heights))

    def _top(self) -> str:
        return self.height(max(self.heights))

    def _spread(self) -> float:
        return max(self.heights) - min(self.heights)

    def _is_constant(self) -> bool:
        return self._spread() <= 1e-12 * max(map(abs, self.heights))

    def _turns(self) -> list[int]:
        return turning_points(self.heights, TURN * self._spread())

    def _peaks(self) -> bool:
        return self.heights[self._turns()[0]] > self.heights[0]

    def _flat(self) -> str | None:
        low, high = self._bottom(), self._top()
        if len(self.grid) == 1:
            return f"is {low} when {self.name} is {self._at(0)}, the only value tried"
        # Beyond the ends of an ordered grid, it may well change.
        span = f" from {self._at(0)} to {self._at(-1)}" if self.ordered else ""
        if self._is_constant():
            return f"does not change with {self.name}{span}: it stays at {low}"
        if low == high:
            return f"barely changes with {self.name}{span}: it stays at about {low}"
        if self._spread() <= self.negligible:
            return f"barely changes with {self.name}{span}: it stays between {low} and {high}"
        return None

    def _extremes(self) -> str:
        bottom, top = self._bottom(), self._top()
        return (
            f"is highest ({top}) when {self.name} is {self._all_at(top)} "
            f"and lowest ({bottom}) when it is {self._all_at(bottom)}"
        )

    def _one_way(self) -> str | None:
        if self._turns():
            return None
        sign, verb = (1, "rise") if self.heights[-1] > self.heights[0] else (-1, "fall")
        climb = [sign * height for height in self.heights]
        text = (
            f"{verb}s from {self.height(self.heights[0])} to {self.height(self.heights[-1])} "
            f"as {self.name} goes from {self._at(0)} to {self._at(-1)}{self._wobbles()}"
        )
        stretch = self._steepest(climb)
        return f"{text}; most of the {verb} is {stretch}" if stretch else text

    def _steepest(self, climb: list[float]) -> str | None:
        """The narrow stretch that holds most of the climb, if there is one."""
        numbers = [float(value) for value in self.grid if isinstance(value, int | float)]
        axis: Sequence[float] = numbers if len(numbers) == len(climb) else range(len(climb))
        length, start, end = min(
            (axis[end] - axis[start], start, end)
            for start, end in combinations(range(len(climb)), 2)
            if climb[end] - climb[start] >= MOST * (climb[-1] - climb[0])
        )
        if length > NARROW * (axis[-1] - axis[0]):
            return None
        return f"between {self._at(start)} and {self._at(end)}"

    def _one_turn(self) -> str | None:
        turns = self._turns()
        if len(turns) != 1:
            return None
        first, second = ("rises", "falls") if self._peaks() else ("falls", "rises")
        return (
            f"first {first} and then {second} as {self.name} increases: "
            f"from {self._point(0)} to {self._point(turns[0])}, then to {self._point(-1)}"
        )

    def _trend(self) -> str:
        overall = self.heights[-1] - self.heights[0]
        if abs(overall) <= self._spread() / 2:
            return ""
        return f", and ends {'higher' if overall > 0 else 'lower'}"

    def _wavy(self) -> str:
        trend = self._trend() and f"{self._trend()} than it starts"
        return (
            f"moves up and down as {self.name} increases, "
            f"between a low of {self._point(self._lowest())} and a high of "
            f"{self._point(self._highest())}{trend}"
        )
