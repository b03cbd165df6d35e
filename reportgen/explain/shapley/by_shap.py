"""shap's own explainers. Whatever shap cannot do raises Unsupported."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ReportgenError
from reportgen.common.progress import Advance
from reportgen.core.arrays import Floats
from reportgen.core.model import Unsupported, respond
from reportgen.explain.background import Background
from reportgen.explain.route import Route
from reportgen.explain.rows import compose, stacked, value_codes
from reportgen.explain.shapley.additivity import SumCheck
from reportgen.explain.shapley.values import Method, Values, column_treatment, from_replicates
from reportgen.stats import weighted

_MOST_NODES = 2**15 - 1  # shap's interventional code numbers nodes in 16 bits, and reads wild memory beyond
_TRIAL_ROWS = 20


@contextmanager
def _shap() -> Iterator[Any]:
    """The library, kept quiet, and kept from changing NumPy's global random state."""
    logger, state = logging.getLogger("shap"), np.random.get_state()  # noqa: NPY002
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings(action="ignore"):
            import shap

            yield shap
    except (Unsupported, ReportgenError):
        raise
    except Exception as error:
        # Only the kind is named: such messages quote paths and rows.
        raise Unsupported(f"shap raised {type(error).__name__}") from error
    finally:
        logger.disabled = was_disabled
        np.random.set_state(state)  # noqa: NPY002


def trees_by_column(
    route: Route, rows: pd.DataFrame, check: SumCheck, background: Background | None = None
) -> Values:
    """Tree SHAP for each encoded column: interventional with an evenly weighted background."""
    assert route.internals is not None
    method: Method = "tree" if background is None else "interventional"
    asked = rows
    if background is not None:
        # Blends with the background reach branches that the rows themselves do not.
        pool = stacked([rows, background.rows])
        picks = np.random.default_rng(0).integers(len(pool), size=(_TRIAL_ROWS, rows.shape[1]))
        asked = stacked([rows, compose(pool, picks)])
    estimator = route.internals.estimator
    with _shap() as shap:
        if background is None:
            explainer = shap.TreeExplainer(estimator, feature_perturbation="tree_path_dependent")
        else:
            explainer = _interventional(shap, estimator, route.encode(background.rows))
        # Our check below is stricter than shap's, which compares with its own copy of the model.
        with redirect_stderr(io.StringIO()):  # its C code draws a progress bar
            found = explainer.shap_values(np.ascontiguousarray(route.encode(asked)), check_additivity=False)
        base = np.atleast_1d(np.asarray(explainer.expected_value, dtype=np.float64))  # it is set by that call
    margins = route.model.margins(asked)
    values, base = _as_margins(route, np.atleast_3d(np.asarray(found, dtype=np.float64)), base, margins)
    size = None if background is None else len(background)
    checked = Values(method, values, base, background_rows=size, single_precision=background is not None)
    check.require(checked, asked, respond(route.model.link, margins))
    if background is not None:
        standing = route.model.margins(background.rows)
        if np.abs(base - standing.mean(axis=0)).max() > check.allowance(checked, standing):
            raise Unsupported("its base value was not the mean over the background")
    return checked[: len(rows)]


def _interventional(shap: Any, estimator: Any, background: Floats) -> Any:
    explainer = shap.TreeExplainer(
        estimator, _masker(shap, background), feature_perturbation="interventional"
    )
    trees = explainer.model
    if trees.children_left.shape[1] > _MOST_NODES:
        raise Unsupported(f"shap cannot handle a tree of over {_MOST_NODES:,} nodes")
    if trees.features.max() >= background.shape[1]:
        raise Unsupported("shap cannot read the model's splits on categories")
    if trees.input_dtype == np.float32:
        # shap rounds thresholds to the nearest float32, which can put a value on the wrong side. Down cannot.
        nearest = trees.thresholds.astype(np.float32)
        trees.thresholds[:] = np.where(nearest > trees.thresholds, np.nextafter(nearest, -np.inf), nearest)
    return explainer


def _as_margins(route: Route, values: Floats, base: Floats, margins: Floats) -> tuple[Floats, Floats]:
    """shap explains the raw score, which may hold both classes, or be a multiple of the margin."""
    info = route.model.info
    if info.task == "binary" and values.shape[2] == len(base) == 2:
        signs = np.eye(2)[:, [info.classes.index(str(info.outputs[0]))]]
        # A softmax of two margins is the logistic function of their difference; two logistic ones are not.
        choices = [signs, 2 * signs - 1] if route.model.link == "logit" else [signs]
        totals = base + values.sum(axis=1)
        signs = min(choices, key=lambda choice: float(np.abs(totals @ choice - margins).max()))
        values, base = values @ signs, base @ signs
    if not values.shape[2] == len(base) == margins.shape[1]:
        raise Unsupported("shap's outputs are not the model's")
    if route.model.link not in ("logit", "softmax") and info.scale != "margin":
        return values, base
    totals = base + values.sum(axis=1)
    with np.errstate(all="ignore"):  # sums that are not finite fail the check
        factor = np.sum(totals * margins) / (np.sum(totals * totals) or 1.0)
        factor = np.round(factor) if abs(factor - np.round(factor)) < 1e-5 else factor
        return values * factor, base * factor


def linear_by_column(route: Route, rows: pd.DataFrame, background: Background) -> Values:
    assert route.linear is not None
    centre = weighted.mean(route.encode(background.rows), background.weights)
    encoded = route.encode(rows)
    with _shap() as shap:
        by_output = zip(route.linear.coefficients.T, route.linear.intercept, strict=True)
        explainers = [shap.LinearExplainer(form, (centre, None)) for form in by_output]
        values = np.stack([explainer.shap_values(encoded) for explainer in explainers], axis=-1)
    base = np.array([float(explainer.expected_value) for explainer in explainers])
    return Values("linear", values, base, background_rows=len(background))


def coalitions(method: Method, inputs: int) -> int:
    """The most predictions that one replicate takes for one row and one background row."""
    if method == "permutation":
        return 2 * inputs + 1
    return 1 << inputs if method == "exact" else min(1 << inputs, 8 * inputs + 32)


def agnostic(
    route: Route,
    rows: pd.DataFrame,
    background: Background,
    method: Method,
    replicates: int,
    rng: np.random.Generator,
    advance: Advance = lambda _: None,
) -> Values:
    """Exact, Permutation or Kernel SHAP on the model as shipped, with an evenly weighted background."""
    # shap masks only numbers, so it is given each value's code.
    sources = stacked([background.rows, rows])
    codes = value_codes(sources)
    holders = [np.unique(column, return_index=True)[1] for column in codes.T]

    def margins(coded: Floats) -> Floats:
        picks = [holder[column] for holder, column in zip(holders, coded.astype(np.intp).T, strict=True)]
        return route.model.margins(compose(sources, np.column_stack(picks)))

    size, inputs = len(background), rows.shape[1]
    standing, explained = codes[:size].astype(np.float64), codes[size:].astype(np.float64)
    cost = size * coalitions(method, inputs)
    found = np.empty((replicates, len(rows), inputs, len(route.model.info.outputs)))
    with _shap() as shap:
        explain = _agnostic_explainer(shap, method, margins, standing)
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        for replicate, row in np.ndindex(replicates, len(rows)):
            found[replicate, row] = np.reshape(explain(explained[row : row + 1]), found.shape[2:])
            advance(cost)
    values, errors = (found[0], None) if method == "exact" else from_replicates(found)
    return Values(
        method, values, margins(standing).mean(axis=0), errors, size, column_treatment(route, "grouped")
    )


def _agnostic_explainer(
    shap: Any, method: Method, margins: Callable[[Floats], Floats], background: Floats
) -> Callable[[Floats], Any]:
    inputs = background.shape[1]
    if method == "kernel":
        # By default it would keep ten inputs and set the others to zero.
        kernel = shap.KernelExplainer(margins, background)
        return partial(kernel.shap_values, silent=True, l1_reg=False, nsamples=coalitions(method, inputs))
    kind = shap.ExactExplainer if method == "exact" else shap.PermutationExplainer
    explainer = kind(margins, _masker(shap, background))
    return lambda row: explainer(row, silent=True, max_evals=coalitions(method, inputs)).values


def _masker(shap: Any, background: Floats) -> Any:
    return shap.maskers.Independent(background, max_samples=len(background))  # else it keeps only 100
