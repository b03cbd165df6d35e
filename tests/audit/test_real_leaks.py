"""Leaks that are well known in public data sets, through the whole pipeline."""

import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor

import reportgen
from tests.support import real_file

CASES = {
    "bank-additional-full.csv": ("y", ["age", "euribor3m", "nr.employed", "month", "poutcome"], ["duration"]),
    "loans_full_schema.csv": ("interest_rate", ["annual_income", "term", "loan_amount"], ["sub_grade"]),
    "bike_hour.csv": ("cnt", ["hr", "temp", "workingday", "yr"], ["registered", "casual"]),
    "dataCar.parquet": ("numclaims", ["veh_value", "agecat", "area"], ["clm"]),
}


@pytest.mark.parametrize("file", CASES)
def test_a_known_leak_reaches_page_one_and_honest_inputs_do_not(file):
    target, honest, leaking = CASES[file]
    path = real_file(file)
    is_bank = file.startswith("bank")
    rows = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path, sep=",;"[is_bank])
    rows = rows.astype({name: "category" for name in honest + leaking if rows[name].dtype.kind not in "if"})
    train, test = rows[::2], rows[1::2]

    def suspects(inputs):
        model = (LGBMClassifier if is_bank else LGBMRegressor)(n_estimators=40, num_leaves=15, verbose=-1)
        few = {"features": inputs[:1], "interactions": {"top": 0}, "shap": {"rows": 200}}
        results = reportgen.analyze(model.fit(train[inputs], train[target]), test, target, **few).results
        return [each.subject for each in (*results.findings, *results.doubts) if each.code == "target_leak"]

    assert (suspects(honest + leaking), suspects(honest)) == (leaking[:1], [])
