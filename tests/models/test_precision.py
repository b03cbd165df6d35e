"""Models that were trained in one precision, and data that is stored in another."""

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, OneHotEncoder, StandardScaler
from xgboost import XGBRegressor

from reportgen.common import wording
from tests.models.cases import ROWS, agree, numbers
from tests.models.test_own_code import check_file, subject_of, trained

DOUBLE = numbers().round(2)
SINGLE = DOUBLE.astype("float32")
FRACTIONS_SINGLE = DOUBLE.astype({"a": "float32", "b": "float32"})
SHOWN = "The model's splits show that it was trained on float32 numbers, so it is given those."


def boosted():
    return XGBRegressor(n_estimators=20, n_jobs=1)


STEPS = {
    "scaler": lambda: (StandardScaler(), boosted()),
    "own code": lambda: (FunctionTransformer(np.arcsinh), boosted()),
    "forest": lambda: (StandardScaler(), RandomForestRegressor(5, random_state=0)),
    "wrapper": lambda: (TransformedTargetRegressor(make_pipeline(StandardScaler(), boosted())),),
}


@pytest.mark.parametrize("frame", [SINGLE, FRACTIONS_SINGLE], ids=["all", "fractions"])
@pytest.mark.parametrize("name", STEPS)
def test_a_text_file_is_scored_in_the_precision_that_the_splits_show(name, frame, tmp_path):
    model = trained(frame, *STEPS[name]())
    assert np.abs(model.predict(frame) - model.predict(DOUBLE)).max() > 0.01
    assert check_file(tmp_path, model, frame, stored=DOUBLE).model.info.notes == [SHOWN]


@pytest.mark.parametrize("name", ["scaler", "own code", "wrapper"])
def test_a_model_of_float64_keeps_that_without_a_word(name, tmp_path):
    model = trained(DOUBLE, *STEPS[name]())
    assert np.abs(model.predict(SINGLE) - model.predict(DOUBLE)).max() > 0.01
    assert check_file(tmp_path, model, DOUBLE).model.info.notes == []


def test_a_forest_of_float64_is_never_taken_for_float32(tmp_path):
    assert SHOWN not in check_file(tmp_path, trained(DOUBLE, *STEPS["forest"]()), DOUBLE).model.info.notes


def test_an_array_of_float32_holds_its_categories_in_that_type_too(tmp_path):
    columns = make_column_transformer((OneHotEncoder(), [2]), remainder=StandardScaler())
    model = trained(SINGLE.to_numpy(), columns, boosted())
    table = subject_of(tmp_path, model, DOUBLE, model={"path": "model.joblib", "inputs": list(DOUBLE)}).table
    rows = [table.name_of(position) for position in range(ROWS)]
    agree(table.predictions[:, 0], model.predict(SINGLE.to_numpy())[rows], single=True)


class Sealed:
    def __init__(self, inner):
        self._inner = inner

    def predict(self, rows):
        return self._inner.predict(rows)


def test_where_no_splits_can_be_read_the_card_says_how_much_precision_matters(tmp_path):
    model = Sealed(trained(SINGLE.drop(columns="k"), StandardScaler(), boosted()))
    frame = DOUBLE.drop(columns="k")
    moves = np.abs(model.predict(frame.astype("float32")) - model.predict(frame))
    subject = check_file(tmp_path, model, frame, model={"path": "model.joblib", "inputs": ["a", "b"]})
    [note] = subject.model.info.notes
    assert "is given all as float64" in note
    assert (
        f"{(moves > 1e-3).sum()} of 300 rows tried differ, by up to {wording.number(moves.max(), 2)}" in note
    )


def test_a_smooth_model_gets_no_note(tmp_path):
    model = trained(SINGLE, StandardScaler(), Ridge())
    assert check_file(tmp_path, model, SINGLE, stored=DOUBLE).model.info.notes == []


def test_large_numbers_are_not_rounded_for_a_model_that_tells_them_apart(tmp_path):
    frame = DOUBLE.assign(b=1.7e9 + 20 * DOUBLE.b)
    model = trained(frame, LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1))
    assert check_file(tmp_path, model, frame).model.info.notes == []


@pytest.mark.parametrize("k", ["int8", "bool", "float32"])
@pytest.mark.parametrize("features", [["a"], [{"name": "k", "categorical": True}]])
def test_the_types_that_a_file_states_are_kept(k, features, tmp_path):
    frame = SINGLE.astype({"k": k})
    check_file(tmp_path, trained(frame, StandardScaler(), boosted()), frame, ".parquet", features=features)


@pytest.mark.parametrize("trained_on", [SINGLE, DOUBLE], ids=["float32", "float64"])
@pytest.mark.parametrize("stored", [SINGLE, FRACTIONS_SINGLE, DOUBLE], ids=["float32", "some", "float64"])
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_one_table_gets_the_same_predictions_however_it_is_stored(trained_on, stored, suffix, tmp_path):
    check_file(tmp_path, trained(trained_on, StandardScaler(), boosted()), trained_on, suffix, stored=stored)


def test_where_no_splits_can_be_read_the_stated_types_are_kept_and_named(tmp_path):
    frame = SINGLE.drop(columns="k")
    model = Sealed(trained(frame, StandardScaler(), boosted()))
    keys = {"path": "model.joblib", "inputs": ["a", "b"]}
    [note] = check_file(tmp_path, model, frame, ".parquet", model=keys).model.info.notes
    assert "is given 'a', 'b' as float32" in note


@pytest.mark.parametrize(("frame", "other"), [(SINGLE, DOUBLE), (DOUBLE, SINGLE)], ids=["float32", "float64"])
@pytest.mark.filterwarnings("ignore:.*(quantile_method|Bins whose width).*")  # of fitting, in some versions
def test_a_scorecard_is_scored_in_the_precision_that_its_bins_show(frame, other, tmp_path):
    columns = make_column_transformer((KBinsDiscretizer(10, encode="onehot-dense"), ["a", "b"]))
    model = trained(frame, columns, Ridge())
    assert np.abs(model.predict(frame) - model.predict(other)).max() > 0.01
    notes = check_file(tmp_path, model, frame, stored=DOUBLE).model.info.notes
    assert [note for note in notes if "float32" in note] == [SHOWN] * (frame is SINGLE)
