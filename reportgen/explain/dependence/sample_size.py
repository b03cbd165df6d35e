"""How many rows dependence is averaged over, given what the model's predictions cost."""

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.table import Table
from reportgen.explain import cost
from reportgen.explain.route import Route

FEWEST_ROWS = 50
_SHARE_OF_SLOW = 3  # a job that would be slow is cut to one part in this many of a slow one


def affordable_predictions(route: Route) -> int:
    return cost.SLOW // _SHARE_OF_SLOW // route.work_per_row


def rows_within(predictions: int, points: int) -> int:
    """A round number of rows to score at each of `points` grid points.

    >>> rows_within(100_000, 300), rows_within(100, 300)
    (300, 50)
    """
    return max(1, predictions // points // FEWEST_ROWS) * FEWEST_ROWS


def rows_for(route: Route, table: Table, config: Config, points: int) -> int:
    """Rows to average over at `points` grid points in all. A number that the author gave is kept."""
    wanted = min(config.pdp.rows or DEFAULT_ROWS, len(table))
    if config.pdp.rows or route.has_closed_form:
        return wanted
    affordable = affordable_predictions(route)
    is_slow = wanted * points > _SHARE_OF_SLOW * affordable
    return min(wanted, rows_within(affordable, points)) if is_slow else wanted
