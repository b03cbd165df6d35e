"""Small tables, and the laws that every adapted model must obey."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from reportgen.config import Config
from reportgen.core.model import respond
from reportgen.explain import trees
from reportgen.models import adapt_model, load_model
from reportgen.trials.asking import Asker
from reportgen.trials.types import first_guess, needs_trial

ROWS = 300
COLOURS = ["red", "green", "blue"]  # not in sorted order


def numbers(*, gaps=False):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a": rng.normal(size=ROWS).round(1),
            "b": rng.uniform(-2, 2, ROWS),
            "k": rng.integers(0, 4, ROWS),
        }
    )
    if gaps:
        frame.loc[::7, "b"] = np.nan
    return frame


def mixed(dtype=object, *, colours=COLOURS):
    colour = np.random.default_rng(1).choice(colours, ROWS)
    dtype = pd.CategoricalDtype(colours) if dtype == "category" else dtype
    return numbers().assign(colour=pd.Series(colour, dtype=dtype))


def target(frame, kind="number"):
    """An outcome to which every column matters."""
    rng = np.random.default_rng(2)
    signal = rng.normal(size=len(frame)) * 0.3
    for _, column in frame.items():
        if column.dtype.kind == "f":
            signal += ((column - column.mean()) / column.std()).fillna(1).to_numpy()
        else:
            codes, levels = pd.factorize(column, use_na_sentinel=False)
            signal += rng.permutation(np.linspace(-1.5, 1.5, len(levels)))[codes]
    return {
        "number": lambda: signal,
        "count": lambda: rng.poisson(np.exp(signal / 3)),
        "positive": lambda: np.exp(signal / 3),
        "binary": lambda: (signal > 0).astype(int),
        "words": lambda: np.where(signal > 0, "churn", "stay"),
        "three": lambda: np.digitize(signal, [-0.8, 0.8]),
    }[kind]()


def quietly(function, *args, **kwargs):
    """Training may warn. Only the product must not."""
    with warnings.catch_warnings(action="ignore"):
        return function(*args, **kwargs)


def fit(estimator, frame, kind="number", **kwargs):
    return quietly(estimator.fit, frame, target(frame, kind), **kwargs)


def adapt(obj, frame, *, data=None, jobs=1, **keys):
    config = Config(model=keys, data=data or {}, jobs=jobs)
    return adapt_model(obj, config, columns=lambda: list(frame.columns))


def load(path, frame=None, *, trust=False, data=None, **keys):
    config = Config(model={"path": path, **keys}, data=data or {}, jobs=1)
    return load_model(config, trust=trust, columns=lambda: list(frame.columns))


def conform(model, frame):
    """Rows as `core.table` describes them. Categories are sorted, whatever their trained order."""
    columns = {}
    for column in model.inputs:
        values = frame[column.name if column.name in frame else column.name.replace("_", " ")]
        guess = {"i": "numeric", "f": "numeric", "M": "date"}.get(values.dtype.kind, "categorical")
        match column.kind or guess:
            case "numeric":
                columns[column.name] = values.astype(float)
            case "date":
                columns[column.name] = values
            case _:
                columns[column.name] = values.astype(object).infer_objects().astype("category")
    return pd.DataFrame(columns).reset_index(drop=True)


def typed(model, rows):
    """The model in the types that a trial on these rows finds."""
    guessed = replace(model, converter=first_guess(model, {}, rows))
    return Asker(guessed, has_types=not needs_trial(model)).typed_model(rows)


def own_predictions(obj, frame):
    method = next(name for name in ("predict_proba", "decision_function", "predict") if hasattr(obj, name))
    returned = np.reshape(quietly(getattr(obj, method), frame), (len(frame), -1))
    return returned[:, 1:] if returned.shape[1] == 2 else returned


def agree(actual, expected, single=False):
    assert_allclose(
        actual, expected, rtol=0, atol=(1e-5 if single else 1e-10) * max(1, np.abs(expected).max())
    )


def check(obj, frame, *, route=None, link=None, model=None, expected=None, **keys):
    """Hold each claim of the adapted model to the object's own answers on its training frame."""
    model = model or adapt(obj, frame, **keys)
    rows = conform(model, frame)
    untouched = rows.copy()
    model = typed(model, rows)
    internals = model.internals()
    single = bool(internals and internals.single_precision)
    predictions, margins = model.predict(rows), model.margins(rows)
    agree(predictions, own_predictions(obj, frame) if expected is None else expected, single)
    agree(respond(model.link, margins), predictions, single)
    assert link in (None, model.link)
    if model.info.classes and hasattr(obj, "classes_"):
        decided = np.array(model.info.classes)[model.decide(rows, predictions)]
        assert decided.tolist() == [str(label) for label in np.ravel(quietly(obj.predict, frame))]
    if route:
        encoded = internals.encode(rows)
        agree(internals.margins(encoded), margins, single)
    if route == "trees":
        agree(trees.margins(internals.forest(), encoded, 1), margins, single)
    if route == "linear":
        agree(encoded @ internals.linear.coefficients + internals.linear.intercept, margins)
    if route == "own_shap":
        values, base = internals.own_shap(rows)
        assert values.shape == (*encoded.shape, margins.shape[1])
        agree(values.sum(axis=1) + base, margins)
    pd.testing.assert_frame_equal(rows, untouched)
    return model


def inputs_of(model):
    return {column.name: column for column in model.inputs}
