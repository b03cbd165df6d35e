"""What every way of computing dependence offers, and the choice among them."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.explain.background import Background
from reportgen.explain.dependence.closed_forms import LinearEngine, TreeEngine
from reportgen.explain.dependence.grids import Grid
from reportgen.explain.dependence.reference import ReferenceEngine
from reportgen.explain.dependence.scoring import ScoringEngine
from reportgen.explain.route import Route


class Engine(Protocol):
    def curves(self, grids: Sequence[Grid], advance: Advance) -> Iterator[Floats]:
        """For each grid, every row's predictions along it: (rows, points, outputs)."""

    def surface(self, first: Grid, second: Grid, advance: Advance) -> Floats:
        """The mean prediction in each cell: (points of first, points of second, outputs)."""


def engine_for(route: Route, background: Background) -> Engine:
    if route.is_reference:
        return ReferenceEngine(route.model, background, use_pdpbox=True)
    return own_engine(route, background)


def own_engine(route: Route, background: Background) -> Engine:
    """Also under `engine: reference`, for what the reference libraries do not offer."""
    if route.forest is not None:
        return TreeEngine(route, background)
    if route.linear is not None:
        return LinearEngine(route, background)
    return ScoringEngine(route, background)
