import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import reportgen


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_a_fitted_model_is_audited_through_the_whole_pipeline(positive):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(4000, 3)), columns=["income", "debt", "age"])
    frame["y"] = np.where(frame.debt - frame.income + rng.logistic(size=4000) > 1, "bad", "good")
    frame["sex"], frame["w"] = rng.choice(["f", "m"], 4000), rng.uniform(0.5, 2, 4000)
    train, test, inputs = frame[:2500], frame[2500:], ["income", "debt", "age"]
    model = LogisticRegression().fit(train[inputs], train.y)
    results = reportgen.analyze(
        model,
        test,
        "y",
        reference=train,
        weight="w",
        positive_class=positive,
        groups=["sex"],
        outcome={"favourable": "good"},
        features=[{"name": "debt", "monotone": "increasing" if positive == "bad" else "decreasing"}],
        checks=[{"metric": "monotone"}, {"metric": "disparity", "min": 0.8}, {"metric": "psi", "max": 0.1}],
    ).results
    chance = model.predict_proba(test[inputs])[:, list(model.classes_).index(positive)]
    expected = sk.average_precision_score(test.y == positive, chance, sample_weight=test.w)
    assert results.performance.metrics["average_precision"].value == pytest.approx(expected)
    assert ([check.status for check in results.checks], results.findings) == (["passed"] * 3, [])
    riskiest = next(
        each for each in results.samples if each.why == ("highest" if positive == "bad" else "lowest")
    )
    assert set(riskiest.adverse[:2]) == {"income", "debt"}


def test_every_curve_and_named_pair_that_is_left_out_is_listed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=300), "name": [f"n{i}" for i in range(300)]})

    def model(rows):
        return rows.x.to_numpy() + rows["name"].str.len().to_numpy()

    for keys in ({}, {"features": ["x", "name"]}):
        results = reportgen.analyze(model, frame, interactions={"pairs": [["x", "name"]]}, **keys).results
        assert ([effect.feature for effect in results.effects], results.interactions) == (["x"], [])
        omitted = " ".join(results.not_tested)
        assert "Partial dependence was not computed for name" in omitted
        assert "The interaction of x and name" in omitted
