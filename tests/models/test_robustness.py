"""Working models that are easy to refuse by mistake."""

import sys

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingRegressor, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

import reportgen
from tests.models.cases import COLOURS, adapt, agree, check, conform, fit, inputs_of, mixed, numbers, target
from tests.models.test_end_to_end import SMALL


@pytest.mark.parametrize("kind", ["voting", "stacking", "scaled"])
def test_an_ensemble_led_by_lightgbm_keeps_the_spaces_in_its_names(kind):
    frame = numbers().rename(columns={"a": "loan amount", "b": "years_at job"})
    members = [("gbm", LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1)), ("lr", LogisticRegression())]
    model = (
        StackingClassifier(members, cv=2) if kind == "stacking" else VotingClassifier(members, voting="soft")
    )
    if kind == "scaled":
        model = make_pipeline(StandardScaler().set_output(transform="pandas"), model)
    assert list(inputs_of(check(fit(model, frame, "binary"), frame, route="encoded"))) == list(frame)


@pytest.mark.parametrize(
    ("model", "kind"),
    [(DummyClassifier(), "binary"), (Lasso(100), "number"), (lambda rows: np.full(len(rows), 0.3), "number")],
)
def test_a_constant_model_gets_a_card(model, kind):
    frame = numbers()
    model = model if callable(model) else fit(model, frame, kind)
    results = reportgen.analyze(model, frame, target(frame, kind), **SMALL).results
    assert "no_skill" in [finding.code for finding in results.findings]


def to_dense(matrix):
    return matrix.toarray()


@pytest.mark.parametrize(
    ("steps", "spreads"),
    [
        ([OneHotEncoder()], False),
        ([OrdinalEncoder()], False),
        ([OneHotEncoder(sparse_output=False)], True),
        ([OneHotEncoder(), FunctionTransformer(to_dense, accept_sparse=True)], True),
        ([ColumnTransformer([("all", OneHotEncoder(), [0])], sparse_threshold=0)], True),
    ],
)
def test_many_levels_shorten_a_chunk_only_where_they_become_dense(steps, spreads):
    frame = mixed(colours=[f"c{n}" for n in range(40)])[["colour"]]
    frame.iloc[1] = np.nan
    fitted = fit(make_pipeline(*steps, SimpleImputer(), Ridge()), frame)
    model = adapt(fitted, frame)
    assert model.inputs[0].spreads is spreads
    for few in (slice(0, 5), slice(1, 2)):  # fewer rows than levels
        agree(model.predict(conform(model, frame)[few])[:, 0], fitted.predict(frame)[few])


def renaming(cls, name, monkeypatch):
    """As a later scikit-learn may: the library finds the attribute, and nobody else does."""

    def read(self):

        if not sys._getframe(1).f_globals["__name__"].startswith("sklearn"):
            raise AttributeError(name)
        return vars(self)[f"{name}_renamed"]

    def write(self, value):
        vars(self)[f"{name}_renamed"] = value

    monkeypatch.setattr(cls, name, property(read, write), raising=False)


def test_renamed_attributes_of_scikit_learn_cost_no_card(monkeypatch):
    renaming(HistGradientBoostingRegressor, "_preprocessor", monkeypatch)
    renaming(ColumnTransformer, "_transformer_to_input_indices", monkeypatch)
    renaming(TunedThresholdClassifierCV, "_curve_scorer", monkeypatch)
    frame = mixed("category")
    encoder = ColumnTransformer([("words", OneHotEncoder(), ["colour"])], remainder="passthrough")
    for model in (HistGradientBoostingRegressor(max_iter=3), make_pipeline(encoder, Ridge())):
        assert set(inputs_of(check(fit(model, frame), frame))["colour"].levels) == set(COLOURS)
    tuned = fit(TunedThresholdClassifierCV(LogisticRegression(), cv=2), numbers(), "binary")
    assert check(tuned, numbers()).info.threshold is None


@pytest.mark.parametrize(
    "columns",
    [
        ["k", "b"],
        [2, 1],
        [-2, -3],
        slice("b", "k"),
        slice(1, 3),
        np.array([0, 1, 1, 0], bool),
        lambda _: ["b", "k"],
    ],
)
def test_every_way_of_choosing_columns_is_followed(columns):
    steps = ColumnTransformer([("some", StandardScaler(), columns), ("none", StandardScaler(), [])])
    assert list(inputs_of(adapt(fit(make_pipeline(steps, Ridge()), mixed()), mixed()))) == ["b", "k"]
