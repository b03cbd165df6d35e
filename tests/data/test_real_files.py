"""A model fitted on each public data set is fed, from the untouched bytes, the rows that it was fitted on."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import reportgen
from reportgen.config.loading import load_config
from reportgen.data import peek_columns, score
from reportgen.models import load_model
from reportgen.pipeline import read_data
from tests.data.fakes import in_file_order
from tests.support import real_file

ADULT = [
    *("age", "workclass", "fnlwgt", "education", "education_num", "marital_status", "occupation"),
    *("relationship", "race", "sex", "capital_gain", "capital_loss", "hours", "country", "income"),
]
AS_ADULT = {"names": ADULT, "skipinitialspace": True, "na_values": "?"}
AS_AMES = {"sep": "\t", "keep_default_na": False, "na_values": [""]}
PARKS = ["위도", "경도", "공원면적", "제공기관명"]
# file: target, whether it is a label, columns that are no inputs, and how the model's author read it
FILES = {
    "adult.data": ("income", True, [], AS_ADULT),
    "adult.test": ("income", True, [], {**AS_ADULT, "skiprows": 1}),
    "UCI_Credit_Card.csv": ("default.payment.next.month", True, ["ID"], {}),
    "german_credit.csv": ("default", True, [], {}),
    "lending_club.csv": ("Class", True, ["rownames"], {}),
    "loans_full_schema.csv": ("loan_status", True, ["rownames"], {}),
    "bank-additional-full.csv": ("y", True, ["duration"], {"sep": ";"}),
    "Telco-Customer-Churn.csv": ("Churn", True, ["customerID"], {"na_values": " "}),
    "penguins.csv": ("species", True, [], {}),
    "winequality-red.csv": ("quality", True, [], {"sep": ";"}),
    "california_housing.csv": ("median_house_value", False, [], {}),
    "AmesHousing.txt": ("SalePrice", False, ["Order", "PID"], AS_AMES),
    "king_county_sales.tsv": ("AdjSalePrice", False, ["SalePrice", "DocumentDate", "ym"], {"sep": "\t"}),
    "bike_hour.csv": ("cnt", False, ["casual", "registered"], {}),
    "SeoulBikeData.csv": ("Rented Bike Count", False, [], {"encoding": "latin-1"}),
    "dataCar.parquet": ("numclaims", False, ["clm", "claimcst0"], {}),
    "korea_city_parks_cp949.csv": (
        "공원구분",
        True,
        [],
        {"encoding": "cp949", "usecols": [*PARKS, "공원구분"]},
    ),
}


def fitted(name):
    target, is_label, left_out, options = FILES[name]
    path = real_file(name)
    is_parquet = path.suffix == ".parquet"
    frame = pd.read_parquet(path) if is_parquet else pd.read_csv(path, **options)
    inputs, outcome = frame.drop(columns=[target, *left_out]), frame[target]
    outcome = outcome.str.rstrip(".") if name == "adult.test" else outcome
    numeric = list(inputs.select_dtypes("number"))
    encoder = make_column_transformer(
        (SimpleImputer(), numeric),
        (OneHotEncoder(max_categories=12, sparse_output=False), [c for c in inputs if c not in numeric]),
    )
    forest = (RandomForestClassifier if is_label else RandomForestRegressor)(5, max_depth=9, random_state=0)
    return make_pipeline(encoder, forest).fit(inputs, outcome), inputs, outcome


@pytest.fixture(params=FILES)
def case(request, tmp_path):
    """A config's path, the predictions on the training frame, and the outcome in it."""
    name = request.param
    pipeline, inputs, outcome = fitted(name)
    joblib.dump(pipeline, tmp_path / "model.joblib")
    data = {"path": str(real_file(name)), "target": FILES[name][0]}
    data |= {"columns": ADULT} if name.startswith("adult") else {}
    (tmp_path / "card.yaml").write_text(yaml.safe_dump({"model": "model.joblib", "data": data}))
    if not FILES[name][1]:
        return tmp_path / "card.yaml", {None: pipeline.predict(inputs)}, outcome
    by_class = dict(zip(map(str, pipeline.classes_), pipeline.predict_proba(inputs).T, strict=True))
    return tmp_path / "card.yaml", by_class, np.searchsorted(pipeline.classes_, outcome)


@pytest.mark.slow
def test_every_prediction_equals_that_on_the_training_frame(case):
    path, expected, outcome = case
    config = load_config(path).config
    model = load_model(config, trust=True, columns=lambda: peek_columns(config.data))
    model, dataset = read_data(config, model)
    table = score(dataset, model)
    predictions = in_file_order(table, table.predictions).T
    np.testing.assert_array_equal(predictions, [expected[output] for output in model.info.outputs])
    np.testing.assert_array_equal(in_file_order(table, table.target), outcome)
    assert {note.kind for note in table.info.notes} <= {"reading"}


@pytest.mark.slow
def test_a_card_is_built_from_the_untouched_file(case, tmp_path):
    path, expected, outcome = case
    reportgen.build(path, output=tmp_path / "out", trust_model=True, pdf=False)
    card = json.loads((tmp_path / "out" / "latest" / "card.json").read_bytes())
    assert card["data"]["rows"] == len(outcome)
    assert card["samples"]
    for sample in card["samples"]:
        assert sample["prediction"] == pytest.approx(expected[sample["output"]][sample["row"]], rel=1e-12)
