"""A declared direction is tested wherever it could break."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

import reportgen

QUICK = {"shap": {"rows": 20}, "interactions": {"top": 0}, "samples": {"rows": []}, "jobs": 1}


def audited(model, frame, direction="increasing"):
    features = [{"name": "x", "monotone": direction}]
    card = reportgen.analyze(model, frame, features=features, checks=[{"metric": "monotone"}], **QUICK)
    return card, card.results.monotonicity[0]


def table(rows=2000):
    return pd.DataFrame({"x": np.arange(1.0, rows + 1), "z": np.random.default_rng(0).random(rows)})


def behind(step, model):
    return make_pipeline(make_column_transformer(("passthrough", ["z"]), (step, ["x"])), model)


def catboost(**settings):
    return CatBoostRegressor(verbose=0, thread_count=1, allow_writing_files=False, **settings)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(),
        behind(StandardScaler(), DecisionTreeRegressor()),
        behind(FunctionTransformer(np.log), RandomForestRegressor(2, bootstrap=False)),
        LGBMRegressor(n_estimators=5, learning_rate=1, verbose=-1, n_jobs=1),
        behind(StandardScaler(), catboost(iterations=30, learning_rate=1)),
    ],
)
def test_a_narrow_dip_between_the_drawn_points_is_found(model):
    frame = table()
    y = frame.x // 500 - 3.0 * frame.x.between(1130, 1160)
    card, tested = audited(model.fit(frame, y), frame)
    along = model.predict(frame.assign(z=frame.z[0]))
    assert card.verdict == "failed" and tested.every_split and tested.violating.value == 1
    assert tested.largest >= (np.maximum.accumulate(along) - along).max() - 1e-6 > 2
    assert "at every value where the model’s trees split this input" in card.html()


def test_splits_between_the_audited_values_and_beyond_them_are_tried():
    seen = pd.DataFrame({"x": np.linspace(0.001, 10, 10_000)})
    audit = pd.DataFrame({"x": np.linspace(4.25, 6.25, 30)})
    for low, high in [(5.0015, 5.0025), (0.0105, 0.0115), (9.9, 9.91)]:
        model = make_pipeline(FunctionTransformer(np.log), DecisionTreeRegressor())
        model.fit(seen, np.floor(seen.x) - 0.5 * seen.x.between(low, high))
        tested = audited(model, audit)[1]
        assert (tested.every_split, tested.largest) == (True, pytest.approx(0.5))


def test_a_step_at_infinity_is_found():
    frame = table(400).assign(x=lambda rows: rows.x.where(rows.x <= 360, np.inf))
    model = LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1).fit(frame, frame.x.replace(np.inf, 0.0))
    card, tested = audited(model, frame)
    assert card.verdict == "failed" and tested.every_split and tested.largest > 50


def test_a_wrong_step_for_three_rows_in_twenty_thousand_is_found_and_not_called_none():
    frame = table(20_000).assign(z=lambda rows: 1.0 * rows.index.isin([3, 9000, 19_000]))
    seen = pd.concat([table().assign(z=0.0), table().assign(z=1.0)])
    card, tested = audited(DecisionTreeRegressor().fit(seen, (seen.x > 900) * (1 - 2 * seen.z)), frame)
    assert (tested.violating.value, card.verdict) == (3 / 20_000, "failed")
    assert "<0.1%" in card.results.checks[0].detail and "<0.1%" in card.results.findings[0].detail


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(n_estimators=30, monotone_constraints=[-1, 0], verbose=-1, n_jobs=1),
        XGBRegressor(n_estimators=30, monotone_constraints=(-1, 0), n_jobs=1),
        catboost(iterations=30, monotone_constraints=[-1, 0]),
    ],
)
def test_a_constrained_model_passes(model):
    frame = table().assign(x=lambda rows: np.log(rows.x).where(rows.index % 9 > 0) - 3)
    y = np.sin(5 * frame.x.fillna(0)) - frame.x.fillna(-9) * frame.z
    card, tested = audited(model.fit(frame, y), frame, "decreasing")
    assert card.verdict == "passed" and tested.every_split and tested.points > 20


def test_any_other_model_is_tested_on_a_fine_grid_to_the_last_value_and_the_card_says_so():
    card, tested = audited(lambda rows: rows.x - 100.0 * (rows.x > 1995) + rows.z, table())
    assert card.verdict == "failed" and not tested.every_split and tested.points > 150
    assert f"tested at {tested.points} values of this input" in card.html()
