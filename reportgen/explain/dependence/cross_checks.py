"""A sample of the curves and one surface, computed again by the reference engine."""

from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from reportgen.common import progress, wording
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats
from reportgen.core.table import Table
from reportgen.explain.background import Background
from reportgen.explain.dependence.engine import FEWEST_ROWS, engine_for
from reportgen.explain.dependence.grids import drawn_grid
from reportgen.explain.dependence.reference import ReferenceEngine
from reportgen.explain.route import Route
from reportgen.explain.tolerance import carried
from reportgen.topics.method.result import CrossCheck

_ROWS = 100
_FEATURES = 8
_SURFACE_POINTS = 6


def cross_check(route: Route, table: Table, config: Config, features: list[str]) -> list[CrossCheck]:
    """Nothing under the reference engine, which would only be compared with itself."""
    grids = [grid for name in features[:_FEATURES] if len(grid := drawn_grid(table, config, name))]
    if route.is_reference or not grids:
        return []
    # Both sides score these, and SHAP's check takes the other half of the share.
    points = sum(map(len, grids)) + (_SURFACE_POINTS + 1) ** 2
    affordable = max(FEWEST_ROWS, route.budget.shares["cross_check"] // 4 // points)
    background = Background.of(table, min(_ROWS, config.pdp.rows or DEFAULT_ROWS, affordable))
    ours = engine_for(route, background)
    theirs = ReferenceEngine(route.model, background, use_pdpbox=find_spec("pdpbox") is not None)
    margins = route.model.margins(background.rows)
    from_margins = carried(route.model.link, margins, route.slack(margins))

    def compared(analysis: str, library: str, found: Floats, expected: Floats, note: str) -> CrossCheck:
        return CrossCheck(
            analysis=analysis,
            reference=f"{library} {version(library)}",
            rows=len(background),
            largest_difference=float(np.abs(found - expected).max()),
            value_range=float(np.ptp(expected)),
            tolerance=max(route.slack(expected), from_margins),
            note=note,
        )

    checks = []
    with progress.step("Cross-checking dependence") as advance:
        for library in dict.fromkeys(theirs.library([grid]) for grid in grids):
            some = [grid for grid in grids if theirs.library([grid]) == library]
            found, expected = (np.concatenate(list(e.curves(some, advance)), axis=1) for e in (ours, theirs))
            note = f"Every point of each row's curve, for {wording.count(len(some), 'feature')}."
            checks.append(compared("Partial dependence and ICE", library, found, expected, note))
        pair = [table.features[grid.input] for grid in grids if len(grid) > 1][:2]
        if len(pair) == 2:
            first, second = (drawn_grid(table, config, feature.name, _SURFACE_POINTS) for feature in pair)
            found, expected = (engine.surface(first, second, advance) for engine in (ours, theirs))
            note = f"{pair[0].label} by {pair[1].label}, on a grid of {len(first)} by {len(second)}."
            library = theirs.library([first, second])
            checks.append(compared("Two-way dependence", library, found, expected, note))
    return checks
