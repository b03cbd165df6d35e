"""The fastest way to score a model that is checked, on this run, to give the model's own predictions."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.common import progress
from reportgen.common.errors import ConfigError, ModelError
from reportgen.config import Config
from reportgen.config.analyses import DEFAULT_ROWS
from reportgen.core.arrays import Floats, Mask
from reportgen.core.forest import Forest
from reportgen.core.model import Internals, Linear, Link, Model, Unsupported, respond
from reportgen.core.table import Table
from reportgen.explain import cost
from reportgen.explain.agreement import check_agreement
from reportgen.explain.altered_rows import ScoredRows, altered_rows
from reportgen.explain.budget import Budget, Metered
from reportgen.explain.rows import first_rows
from reportgen.explain.tolerance import DOUBLE, SINGLE, largest_difference, slack, tolerance_of
from reportgen.explain.tracing import trace_columns
from reportgen.topics.method import result as method

# Past this many encoded columns per input, the model's own sparse encoding beats a dense copy.
_DENSE_COLUMNS_PER_INPUT = 64
_SPOT_CHECK_ROWS = 256
_BY_REFERENCE = (
    "PDPbox computed the dependence on numeric features without gaps, and scikit-learn's brute method "
    "the rest. Neither offers Friedman's H, so pairs were ranked from the model's own raw scores."
)


@dataclass(frozen=True, eq=False)
class Route:
    """Whatever is not None here has passed the run's check."""

    model: Model
    jobs: int
    result: method.Route
    tolerance: float  # relative to the range of the values compared
    meter: Metered  # `model` counts its predictions here
    budget: Budget
    internals: Internals | None = None
    forest: Forest | None = None
    linear: Linear | None = None
    column_inputs: NDArray[np.intp] | None = None  # for each encoded column, the input that feeds it

    @property
    def is_reference(self) -> bool:
        return self.result.name == "reference"

    @property
    def has_closed_form(self) -> bool:
        """Whether dependence is read from the trees or the linear form, and so costs no predictions."""
        return self.result.name in ("trees", "linear")

    @property
    def encodes_once(self) -> bool:
        """Whether synthetic rows are best put together from encoded columns."""
        return not self.is_reference and _is_compact(self.column_inputs, self.model)

    @property
    def scores_in_threads(self) -> bool:
        """scikit-learn's estimators are safe to share and release the GIL. Others may be neither."""
        if self.jobs == 1 or self.internals is None or not self.encodes_once:
            return False
        return type(self.internals.estimator).__module__.startswith("sklearn.")

    def encode(self, rows: pd.DataFrame) -> Floats:
        assert self.internals is not None
        return self.internals.encode(rows)

    def margins(self, rows: pd.DataFrame, predictions: Floats) -> Floats:
        """Of rows whose predictions are known."""
        return predictions if self.model.link == "identity" else self.model.margins(rows)

    def slack(self, values: Floats) -> float:
        """The largest difference among numbers like these that rounding could explain."""
        return slack(values, self.tolerance)


def choose_route(model: Model, table: Table, config: Config, *, has_reference: bool = False) -> Route:
    """Try each faster route in turn, and stop at the first that fails its check."""
    if config.engine == "reference" and find_spec("pdpbox") is None:
        raise ConfigError(
            "`engine: reference` needs PDPbox. Install it with `pip install 'reportgen[reference]'`."
        )
    with progress.step("Checking the fast path against the model"), warnings.catch_warnings(action="ignore"):
        rows = first_rows(table, max(config.pdp.rows or DEFAULT_ROWS, config.shap.rows or DEFAULT_ROWS))
        real = ScoredRows("the explained rows", rows, table.predictions[: len(rows)])
        meter = Metered(model, config.max_predictions)
        budget = partial(Budget.of, config, table, has_reference=has_reference)
        tolerance = tolerance_of(real.predictions)
        route = Route(
            cast(Model, meter), config.threads, method.Route(name="model"), tolerance, meter, budget(None, 0)
        )
        route = _fastest(route, table, real, config)
        route = _with_sound_margins(route, real)
        if config.engine == "reference":
            notes = [*route.result.notes, _BY_REFERENCE]
            route = replace(route, result=method.Route(name="reference", notes=notes))
        is_encoded = route.encodes_once or route.has_closed_form
        return replace(route, budget=budget(cost.work_per_row(model, is_encoded=is_encoded), meter.spent))


def _fastest(route: Route, table: Table, real: ScoredRows, config: Config) -> Route:
    model = route.model
    try:
        internals = model.internals()
        if internals is None:
            return route
        tolerance = SINGLE if internals.single_precision else DOUBLE
        row_sets = [real, *altered_rows(model, table, real.rows, config.seed)]
        first = internals.encode(real.rows.iloc[:1])[0]
        forest, no_forest = _forest_of(internals) if config.engine == "fast" else (None, None)
        if forest is not None:
            from reportgen.explain.trees import compile_ahead

            compile_ahead(forest, config.threads)
        agreement = partial(
            check_agreement, model.link, forest=forest, row_sets=row_sets, tolerance=tolerance
        )
        *quicker, plain = _ways_to_score(internals, forest is None and config.engine == "fast")
        for internals in (*quicker, plain):
            with suppress(*() if internals is plain else [Unsupported]):
                difference, fault = agreement(internals, width=len(first))
                break
        route = replace(route, internals=internals, tolerance=tolerance)

        forest, linear = (None, None) if fault else (forest, internals.linear)
        used = _used_columns(len(first), forest, linear)
        # A tree splits on no column of ones, so there such a column is a flag that every row raises.
        intercepts = (first == 1) & (forest is None and internals.own_shap is None)
        column_inputs = trace_columns(model, table, internals.encode, row_sets, used, intercepts, config.seed)
    except Unsupported as refusal:
        return _stating(route, fallback=str(refusal))
    except ConfigError:  # the budget is spent
        raise
    except Exception as error:  # the model's own predict still stands, whatever broke inside it
        return _stating(route, fallback=f"the model could not be run in parts ({type(error).__name__})")

    route = replace(route, column_inputs=column_inputs, forest=forest, linear=linear)
    fallback = fault or no_forest
    if forest is None and linear is None and not _is_compact(column_inputs, model):
        return _stating(route, fallback=fallback)
    return _stating(
        route,
        name="trees" if forest else "linear" if linear else "encoded",
        fallback=fallback,
        checked_rows=sum(len(row_set.rows) for row_set in row_sets),
        largest_difference=difference,
    )


def _ways_to_score(internals: Internals, may_use_kernels: bool) -> list[Internals]:
    """The quickest first."""
    if not (internals.margins_by and may_use_kernels):
        return [internals]
    from reportgen.explain.trees import margins_of_alike

    return [replace(internals, margins=partial(internals.margins_by, margins_of_alike)), internals]


def _forest_of(internals: Internals) -> tuple[Forest | None, str | None]:
    try:
        return (internals.forest() if internals.forest else None), None
    except Unsupported as refusal:
        return None, str(refusal)


def _used_columns(width: int, forest: Forest | None, linear: Linear | None) -> Mask:
    if forest is not None:
        return np.isin(np.arange(width), forest.column[forest.left >= 0])
    return np.ones(width, bool) if linear is None else np.asarray(linear.coefficients.any(axis=1))


def _is_compact(column_inputs: NDArray[np.intp] | None, model: Model) -> bool:
    return column_inputs is not None and len(column_inputs) <= _DENSE_COLUMNS_PER_INPUT * len(model.inputs)


def _with_sound_margins(route: Route, real: ScoredRows) -> Route:
    """Explain the predictions themselves if the model's margins do not lead to them."""
    model, rows = route.model, real.rows.iloc[:_SPOT_CHECK_ROWS]
    if model.link == "identity" and route.internals is not None:
        return route  # its parts have just given the same predictions again
    expected = real.predictions[:_SPOT_CHECK_ROWS]
    from_margins = largest_difference(respond(model.link, model.margins(rows)), expected)
    if from_margins <= route.slack(real.predictions):
        return route
    # Single precision may hide behind a cast, and its last digits may depend on the batch's size.
    rough = slack(real.predictions, SINGLE)
    if from_margins <= rough:
        return replace(route, tolerance=SINGLE)
    if largest_difference(model.predict(rows), expected) > rough:
        raise ModelError(
            "The model gave different predictions for the same rows when asked again, so it cannot be "
            "explained. Switch off its randomness, such as dropout, and any use of a batch's other rows."
        )
    note = "The model's raw scores did not give its predictions, so the predictions are explained."
    result = method.Route(name="model", fallback=route.result.fallback, notes=[note])
    return Route(
        cast(Model, _WithoutLink(model)), route.jobs, result, route.tolerance, route.meter, route.budget
    )


def _stating(route: Route, **facts: object) -> Route:
    return replace(route, result=route.result.model_copy(update=facts))


class _WithoutLink:
    """A model whose margins are its predictions."""

    link: Link = "identity"

    def __init__(self, model: Model) -> None:
        self._model = model
        self.margins = model.predict

    def internals(self) -> None:
        return None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)
