"""What every way of computing dependence offers, the choice among them, and the rows they can afford."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from reportgen.common.progress import Advance
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.budget import Allowance
from reportgen.explain.dependence.closed_forms import LinearEngine, TreeEngine
from reportgen.explain.dependence.grids import Grid
from reportgen.explain.dependence.reference import ReferenceEngine
from reportgen.explain.dependence.scoring import ScoringEngine
from reportgen.explain.route import Route

ROUND_ROWS = 50
FEWEST_ROWS = 10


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


def rows_within(allowed: Allowance, points: int) -> int:
    """A round number of rows to score at each of `points` grid points.

    >>> [rows_within(Allowance(usual, most), 300) for usual, most in [(100_000,) * 2, (9, 10**6), (9, 6000)]]
    [300, 50, 20]
    """
    rounded = allowed.usual // points // ROUND_ROWS * ROUND_ROWS
    return rounded or max(FEWEST_ROWS, min(ROUND_ROWS, allowed.most // points))


def rows_for(route: Route, table: Table, config: Config, points: int, allowed: Allowance) -> int:
    """Rows to average over at `points` grid points in all."""
    wanted = min(config.pdp.rows or DEFAULT_ROWS, len(table))
    if route.has_closed_form or route.budget.grants(config.pdp.rows) or wanted * points <= allowed.most:
        return wanted
    return min(wanted, rows_within(allowed, points))
