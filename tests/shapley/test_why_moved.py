"""Why the mean prediction moved, on whole cards."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

import reportgen
from reportgen.prose.formatter import Formatter
from reportgen.sections.plan import plan_kinds
from reportgen.topics.periods.moved_section import CHARTS, why_sentence
from tests.plots.measuring import untidiness
from tests.shapley.support import shap, tangled

INPUTS = ["x0", "x1", "x2", "x3"]
LIGHT = {"date": "day", "every": "month", "features": ["x0"], "interactions": {"top": 0}, "jobs": 1}


def months(sizes, shift=1.0, seed=0):
    """x0 rises and x1 falls in the twelfth month."""
    rng = np.random.default_rng(seed)
    month = np.repeat(np.arange(len(sizes)), sizes)
    frame = pd.DataFrame(rng.normal(size=(len(month), 4)), columns=INPUTS)
    frame.loc[month == 11, ["x0", "x1"]] += [2 * shift, -shift]
    frame["y"] = frame[INPUTS] @ [2.0, 1.5, 1.0, 0.5] + rng.normal(size=len(frame))
    return frame.assign(day=pd.date_range("2025-01-01", periods=len(sizes), freq="MS")[month])


def analyzed(model, frame, target="y", **settings):
    return reportgen.analyze(model, frame, target, **LIGHT | settings).results


def ends(frame, results):
    label, spans = frame.day.dt.strftime("%Y-%m"), results.why_moved.spans
    return [frame[label.between(span.first, span.last)] for span in (spans[0], spans[-1])]


def parts(results, output=0):
    found = {part.feature: part.change.value for part in results.why_moved.changes[output].parts}
    return np.array([found[name] for name in INPUTS])


def sentence(results):
    return why_sentence(Formatter.of(results), results.why_moved, results.why_moved.changes[0])


def linear(frame):
    return LinearRegression().fit(frame[INPUTS], frame.y)


def test_a_linear_part_is_the_coefficient_times_the_change_in_the_weighted_mean():
    frame = months([200] * 12).assign(w=np.random.default_rng(1).uniform(1, 4, 2400))
    model = linear(frame)
    results = analyzed(model, frame, weight="w")
    before, after = (np.average(rows[INPUTS], 0, rows.w) for rows in ends(frame, results))
    np.testing.assert_allclose(parts(results), model.coef_ * (after - before))
    said = sentence(results)
    assert "rose" in said and "comes from x0 (+" in said and "held back by x1 (−" in said
    assert "x2" not in said and "x3" not in said
    assert results.why_moved.importance_moved[0] == "x0"
    last = np.average(np.abs(model.coef_ * (ends(frame, results)[1][INPUTS] - frame[INPUTS].mean())), 0)
    shares = [results.why_moved.spans[-1].importance[name].value for name in INPUTS]
    np.testing.assert_allclose(shares, last / last.sum(), atol=0.03)


def test_a_tree_part_is_the_change_in_shaps_own_mean_value_against_reference_data():
    frame, reference = months([80] * 12), months([300], seed=1)
    model = GradientBoostingRegressor(n_estimators=20, random_state=0).fit(frame[INPUTS], frame.y)
    results = analyzed(model, frame, reference=reference)
    explainer = shap.TreeExplainer(model)
    before, after = (explainer.shap_values(rows[INPUTS]).mean(axis=0) for rows in (reference, frame.tail(80)))
    np.testing.assert_allclose(parts(results), after - before, atol=1e-6)
    assert "in the reference data" in sentence(results)


@pytest.mark.parametrize("classes", [2, 3])
def test_parts_of_a_sample_add_up_to_the_change_in_probability_over_all_rows(classes):
    frame = months([600] * 12)
    frame["y"] = pd.qcut(frame.y, classes, labels=False)
    model = HistGradientBoostingClassifier(max_iter=10) if classes == 2 else LogisticRegression()
    results = analyzed(model.fit(frame[INPUTS], frame.y), frame, shap={"rows": 250})
    before, after = (model.predict_proba(rows[INPUTS]).mean(axis=0) for rows in ends(frame, results))
    assert parts(results, -1).sum() == pytest.approx((after - before)[-1])
    assert results.why_moved.changes[-1].after == pytest.approx(after[-1])
    assert np.argmax(parts(results, -1)) == 0


def test_the_mean_is_per_unit_of_exposure():
    frame = months([100] * 12, shift=0.3)
    rng = np.random.default_rng(2)
    frame["years"] = rng.uniform(0.1, 1, len(frame))
    frame["y"] = rng.poisson(np.exp(frame.x0 / 2) * frame.years)
    model = PoissonRegressor(alpha=0).fit(frame[INPUTS], frame.y / frame.years, sample_weight=frame.years)
    results = analyzed(model, frame, exposure="years")
    before, after = (np.average(model.predict(rows[INPUTS]), 0, rows.years) for rows in ends(frame, results))
    assert parts(results).sum() == pytest.approx(after - before)


def test_a_plain_function_stays_within_the_budget():
    frame = months([300] * 12)
    results = analyzed(lambda rows: tangled(rows[INPUTS]), frame, inputs=INPUTS, max_predictions=60_000)
    assert results.route.predictions.asked <= 60_000
    before, after = (tangled(rows[INPUTS]).mean() for rows in ends(frame, results))
    assert parts(results).sum() == pytest.approx(after - before)
    assert np.argmax(parts(results)) == 0


def test_too_small_a_budget_is_said_and_does_not_end_the_run():
    frame = months([100] * 12).assign(**{f"z{at}": np.arange(1200) % (at + 2) for at in range(8)})
    inputs = list(frame.columns.drop(["y", "day"]))
    results = analyzed(lambda rows: tangled(rows[INPUTS]), frame, inputs=inputs, max_predictions=15_000)
    assert results.why_moved.not_split == "budget"


def test_thin_periods_are_not_taken_for_a_missing_reference():
    frame = months([10] * 12)
    assert analyzed(linear(frame), frame, reference=months([300])).why_moved.not_split == "too_few_rows"


def test_nothing_is_named_where_nothing_moved():
    frame = months([200] * 12, shift=0)
    results = analyzed(linear(frame), frame)
    assert "no clear change" in sentence(results) and "No input’s part" in sentence(results)
    assert results.why_moved.importance_moved == []


def test_a_part_that_its_error_swamps_is_not_named():
    frame = months([200] * 12)
    results = analyzed(linear(frame), frame)
    moved = results.why_moved.changes[0]
    unsure = moved.model_copy(
        update={"parts": [each.model_copy(update={"beyond_chance": False}) for each in moved.parts]}
    )
    said = why_sentence(Formatter.of(results), results.why_moved, unsure)
    assert "With 200 rows in 2025-12, no single input’s part in that rise" in said and "x0" not in said


def test_a_thin_last_period_gives_way_to_the_one_before():
    frame = months([200] * 12 + [8])
    assert analyzed(linear(frame), frame).why_moved.spans[-1].last == "2025-12"


def test_the_two_means_and_the_overall_mean_do_not_give_away_two_rows():
    frame = months([200, 200, 200, 2])
    found = analyzed(linear(frame), frame).why_moved
    assert found.not_split or len(frame) - found.spans[0].rows - found.spans[-1].rows >= 5


def test_many_periods_are_pooled_without_a_gap():
    frame = months([60] * 40)
    results = analyzed(linear(frame), frame)
    spans = results.why_moved.spans
    assert 5 < len(spans) <= 10 and sum(span.rows for span in spans) == len(frame)


def test_the_charts_are_tidy_with_long_names_and_many_spans():
    rng = np.random.default_rng(3)
    names = [f"{at} the balance of every account that the applicant held last year" for at in range(12)]
    frame = pd.DataFrame(rng.normal(size=(2400, 12)) * 1e5, columns=names)
    model = LinearRegression().fit(frame, frame.sum(axis=1))
    frame["day"] = pd.date_range("2025-01-01", periods=40).repeat(60)
    results = analyzed(model, frame, None, every="day", features=names[:1])
    specs = plan_kinds(results, CHARTS)
    assert [untidiness(spec) for spec in specs.values()] == [[], []]
