"""Holding a model's parts, and the closed forms made from them, to the model's own predictions."""

import numpy as np

from reportgen.common import wording
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Internals, Link, Unsupported, respond
from reportgen.explain.altered_rows import ScoredRows
from reportgen.explain.rows import blocks, stacked
from reportgen.explain.tolerance import carried, largest_difference, rounding, slack


def check_agreement(
    link: Link,
    internals: Internals,
    forest: Forest | None,
    row_sets: list[ScoredRows],
    tolerance: float,
    width: int,
) -> tuple[float, str | None]:
    """Raises Unsupported unless the encoder, of `width` columns, and the estimator give the predictions.

    Returns the difference from those (of the closed form if it holds, else of the parts), and why the
    forest or the linear form does not hold.
    """
    rows = stacked([row_set.rows for row_set in row_sets])
    scored = [
        _scored(internals, forest, internals.encode(rows.iloc[block])) for block in blocks(len(rows), width)
    ]
    ends = np.cumsum([len(row_set.rows) for row_set in row_sets])[:-1]
    by_set = (np.split(np.concatenate(parts), ends) for parts in zip(*scored, strict=True))
    of_parts, of_closed_form, fault = 0.0, 0.0, None
    # Each set of rows is judged on its own range, so wild made-up rows never excuse real ones.
    for row_set, margins, closed, terms in zip(row_sets, *by_set, strict=True):
        spread = float(np.ptp(margins))
        rounded = rounding(float(terms.max()), spread, tolerance)
        difference = largest_difference(respond(link, margins), row_set.predictions)
        if not difference <= slack(row_set.predictions, tolerance) + carried(link, margins, rounded):
            raise Unsupported(_fault("the encoder and estimator, run apart,", difference, row_set))
        of_parts = max(of_parts, difference)

        apart = largest_difference(closed, margins)
        if apart > tolerance * spread + rounded and not fault:
            fault = _fault("the imported trees" if forest else "the linear form", apart, row_set)
        of_closed_form = max(of_closed_form, largest_difference(respond(link, closed), row_set.predictions))
    return of_parts if fault else of_closed_form, fault


def _scored(internals: Internals, forest: Forest | None, encoded: Floats) -> tuple[Floats, Floats, Floats]:
    """The estimator's margins, those of its closed form if it has one, and the size of their terms."""
    margins, linear = internals.margins(encoded), internals.linear
    if linear is not None:
        # Large terms that cancel leave their rounding in a small sum.
        terms = np.maximum(np.abs(encoded) @ np.abs(linear.coefficients), np.abs(margins))
        return margins, encoded @ linear.coefficients + linear.intercept, terms
    if forest is not None:
        from reportgen.explain import trees

        return margins, trees.margins(forest, encoded, 1), np.abs(margins)
    return margins, margins, np.abs(margins)


def _fault(what: str, difference: float, row_set: ScoredRows) -> str:
    size = f" by up to {wording.number(difference, 2)}" if np.isfinite(difference) else ""
    return f"{what} differed from the model{size} on {row_set.name}"
