"""Awkward columns and encoders keep their fast route, and agree with the reference on it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    PowerTransformer,
    SplineTransformer,
)

from tests.dependence.subjects import subject


def customers(rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "spend": rng.lognormal(size=rows),
            "plan": rng.choice([10, 20, 50], rows),
            "member": rng.random(rows) < 0.4,
            "town": rng.choice(list("abcdefgh"), rows),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "remark": rng.choice(["very late", "paid early", "late again", "no contact"], rows),
            "constant": 1.5,
            "empty": np.nan,
        }
    )
    risk = np.log(frame.spend) * frame.member + (frame.town < "c") + frame.plan / 50
    return frame, risk + rng.normal(size=rows) > 1


def forest():
    return RandomForestClassifier(5, max_depth=5, random_state=0)


def encoded(final, *encoders):
    return make_pipeline(make_column_transformer(*encoders), *final).fit(*customers()), customers()[0]


def native(library, name, **settings):
    frame, target = customers()
    frame = frame[["spend", "town", "member", "plan"]]
    frame = frame.assign(town=pd.Categorical(frame.town, categories=list("hgfedcba")))
    return getattr(pytest.importorskip(library), name)(n_estimators=10, n_jobs=1, **settings).fit(
        frame, target
    ), frame


def month(rows):
    return rows.joined.dt.month.to_frame()


CASES = {
    "strict codes": (
        "linear",
        lambda: encoded(
            [LogisticRegression()],
            (OneHotEncoder(drop="first"), ["plan", "member", "town"]),
            (PowerTransformer("box-cox"), ["spend"]),
        ),
    ),
    "dates, text and idle columns": (
        "trees",
        lambda: encoded(
            [forest()],
            (FunctionTransformer(month), ["joined"]),
            (TfidfVectorizer(), "remark"),
            (SimpleImputer(add_indicator=True, keep_empty_features=True), ["empty", "constant", "spend"]),
        ),
    ),
    "bases of one input": (
        "linear",
        lambda: encoded(
            [LogisticRegression()], (PolynomialFeatures(), ["spend"]), (SplineTransformer(), ["plan"])
        ),
    ),
    "target encoding and selection": (
        "trees",
        lambda: encoded(
            [SelectKBest(k=2), forest()],
            (pytest.importorskip("category_encoders").TargetEncoder(), ["town", "remark"]),
            ("passthrough", ["spend", "plan"]),
        ),
    ),
    "calibrated": (
        "encoded",
        lambda: encoded(
            [CalibratedClassifierCV(forest(), cv=2)], (OrdinalEncoder(), ["town"]), ("passthrough", ["spend"])
        ),
    ),
    "lightgbm": ("trees", lambda: native("lightgbm", "LGBMClassifier", verbose=-1, min_data_per_group=5)),
    "xgboost": ("trees", lambda: native("xgboost", "XGBClassifier", enable_categorical=True)),
}


SLOW = {"calibrated", "target encoding and selection", "strict codes"}


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * (n in SLOW)) for n in CASES])
def test_route_and_numbers(name):
    route, make = CASES[name]
    if name == "xgboost":
        pytest.importorskip("xgboost", "3.1", reason="older models do not store their categories")
    found = subject(*make(), pdp={"grid": "equal", "points": 4, "rows": 60})
    assert (found.route.result.name, found.route.result.fallback) == (route, None)
    assert {effect.feature for effect in found.effects()} == set(found.names)
    assert found.interactions()[0].pairs_ranked > 0
    checks = found.cross_check()
    assert checks and all(check.largest_difference <= check.tolerance < 1e-4 for check in checks)
