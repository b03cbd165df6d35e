"""How many predictions an analysis may ask of a model."""

from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.explain.cost import work_per_row
from reportgen.explain.route import Route

FEWEST_ROWS = 50
_WORK = 10_000_000_000


def affordable_predictions(route: Route) -> int:
    return _WORK // work_per_row(route)


def rows_within(predictions: int, points: int) -> int:
    """A round number of rows to score at each of `points` grid points.

    >>> rows_within(100_000, 300), rows_within(100, 300)
    (300, 50)
    """
    return max(1, predictions // points // FEWEST_ROWS) * FEWEST_ROWS


def rows_for(route: Route, config: Config, points: int, budgets: int = 1) -> int:
    """Rows to average over at `points` grid points in all. A number that the author gave is kept."""
    if config.pdp.rows or route.forest is not None or route.linear is not None:
        return config.pdp.rows or DEFAULT_ROWS
    return min(DEFAULT_ROWS, rows_within(budgets * affordable_predictions(route), points))
