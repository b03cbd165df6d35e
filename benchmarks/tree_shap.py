"""Path-dependent Tree SHAP beside shap, shapiq, woodelf and the library's own.

Each side reads the model before its clock starts. A peer is timed on as many rows as fit a few
seconds, and scaled. woodelf has a large cost for each tree whatever the rows, so it is timed at two
sizes and extended along the line through them.
"""

import copy
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import shap
import shapiq
import woodelf
import xgboost

from benchmarks.subjects import open_subject, tolerance
from benchmarks.table import Row, difference, seconds
from benchmarks.timing import timed, typical
from reportgen import pipeline
from reportgen.explain import trees

TARGET = 10
PEER_SECONDS = 3
PEER_TREES = 2  # of a random forest, whose trees are alike


def run(folder: Path, few: int, many: int) -> Iterator[Row]:
    subject, model = open_subject(folder), joblib.load(folder / "model.joblib")
    rows = subject.table.take(np.arange(many) % len(subject.table))
    _ours(subject, rows[:1])
    ours = {n: typical(partial(_ours, subject, rows[:n]))[1] for n in (few, many)}
    unread = pipeline.open_model(subject.loaded, pipeline.InMemory(), trust=True)  # a model keeps its forest
    notes = [f"reading the trees took reportgen {seconds(timed(unread.internals().forest)[1])} more"]

    scale = 1.0
    if hasattr(model, "estimators_"):
        scale = len(model.estimators_) / PEER_TREES
        notes.append(f"peers scaled from {PEER_TREES} of {len(model.estimators_)} trees")
        model = copy.copy(model)
        model.estimators_, model.n_estimators = model.estimators_[:PEER_TREES], PEER_TREES
        subject = open_subject(folder, model)
    # The values that the trees compare, since not every peer rounds as the library does.
    frame = pd.DataFrame(subject.route.encode(rows), columns=rows.columns)
    wanted = _ours(subject, rows[:few])

    times, errors = {}, {}
    for name, explain in _peers_by_row(model).items():
        values, spent = _within_budget(explain, frame[:few])
        times[name] = {n: spent * n / len(values) for n in ours}
        errors[name] = difference(wanted[: len(values)], values)
        if len(values) < few:
            notes.append(f"{name} scaled from {len(values)} rows")
    explainer, more = woodelf.WoodelfExplainer(model), min(5 * few, many)
    explainer.shap_values(frame[:1], tree_limit=1, verbose=False)
    (values, spent), (_, longer) = (
        timed(partial(explainer.shap_values, frame[:n], verbose=False)) for n in (few, more)
    )
    times["woodelf"] = {few: spent, many: spent + max(longer - spent, 0) * (many - few) / (more - few)}
    errors["woodelf"] = difference(wanted, values)
    notes += [f"{name} differs by {error:.0e}" for name, error in errors.items() if error > 1e-5]

    peers = {n: {name: scale * by_rows[n] for name, by_rows in times.items()} for n in ours}
    yield Row(
        f"Tree SHAP, {few:,} rows",
        folder.name,
        ours[few],
        peers[few],
        TARGET,
        errors["shap"],
        "; ".join(notes),
        tolerance(subject),
    )
    note = f"peers scaled from the row above, woodelf from {few:,} and {more:,} rows"
    yield Row(f"Tree SHAP, {many:,} rows", folder.name, ours[many], peers[many], None, note=note)


def _ours(subject, rows):
    route = subject.route
    return trees.shap_values(
        route.forest, route.encode(rows), route.column_inputs, rows.shape[1], route.jobs
    )[0]


def _peers_by_row(model):
    # shapiq 1.4 reads XGBoost only with the text type of pandas 2.
    with pd.option_context("future.infer_string", False):
        explainer = shapiq.TreeExplainer(model, max_order=1, index="SV")

    def by_shapiq(rows):
        return np.array([row.get_n_order_values(1) for row in explainer.explain_X(rows.to_numpy())])

    def by_xgboost(rows):
        return model.get_booster().predict(xgboost.DMatrix(rows), pred_contribs=True)[:, :-1]

    peers = {
        "shap": partial(shap.TreeExplainer(model).shap_values, check_additivity=False),
        "shapiq": by_shapiq,
    }
    if isinstance(model, xgboost.XGBModel):
        peers["XGBoost"] = by_xgboost
    elif hasattr(model, "booster_"):
        peers["LightGBM"] = lambda rows: model.predict(rows, pred_contrib=True)[:, :-1]
    return peers


def _within_budget(explain, rows):
    """Values and seconds for the first rows, more each time until they take long enough to scale."""
    explain(rows[:1])  # may hold work that is put off to the first call
    count = 1
    while count < len(rows):
        values, spent = timed(partial(explain, rows[:count]))
        if spent > PEER_SECONDS / 2:
            return values, spent
        count = int(count * PEER_SECONDS / spent)
    return typical(partial(explain, rows))
