"""How many rows dependence is averaged over, within the budget."""

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.table import Table
from reportgen.explain.budget import Allowance
from reportgen.explain.route import Route

ROUND_ROWS = 50
FEWEST_ROWS = 10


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
