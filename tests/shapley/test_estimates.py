"""Estimates are unbiased, know their own error, and keep to their budget."""

from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.svm import SVR

from reportgen.common import progress
from reportgen.common.errors import ModelError
from reportgen.explain.background import Background
from reportgen.explain.shapley import budget
from reportgen.explain.shapley.estimator import Effort, Estimator, Task
from reportgen.explain.shapley.splitters import EXACT, KERNEL, PERMUTATION
from reportgen.explain.shapley.summary import importance
from reportgen.explain.shapley.values import Values
from tests.shapley.support import by_definition, explain, job, numbers, tangled


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr("reportgen.explain.budget.OPAQUE", 232_000)  # 40,000 for the summary


def stepped(frame):
    return np.prod(frame.to_numpy()[:, :4] > -0.5, axis=1) * 4.0 + frame.x4.to_numpy()


def estimate(model, rows, background, effort):
    route = job(model, rows.head(5)).route
    rng = np.random.default_rng(0)
    return Estimator(route, rows, background).run([Task(np.arange(len(rows)), effort, rng)], rng)[0]


@pytest.mark.parametrize("model", [tangled, stepped])
@pytest.mark.parametrize(
    "effort", [Effort(PERMUTATION, 2, 4), Effort(PERMUTATION, 2), Effort(KERNEL, 2, 4), Effort(KERNEL, 2)]
)
def test_estimates_are_unbiased_and_their_errors_are_true(model, effort):
    frame, times = numbers(14, 5), 1500
    weights = np.arange(1.0, 13.0)
    rows, background = frame.iloc[:2], Background(frame.iloc[2:], weights / weights.sum())
    exact = by_definition(model, rows, background.rows, weights)
    found = estimate(model, rows.loc[rows.index.repeat(times)], background, effort)
    draws, errors = (part.reshape(2, times, 5) for part in (found.contributions, found.errors))
    assert (np.abs(draws.mean(axis=1) - exact) <= 4 * draws.std(axis=1) / np.sqrt(times) + 1e-12).all()
    actual = np.sqrt(np.mean((draws - exact[:, None]) ** 2))
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(actual, rel=0.07)
    np.testing.assert_allclose(draws.sum(axis=2), np.repeat(exact.sum(axis=1)[:, None], times, 1), atol=1e-12)


def test_an_additive_model_is_exact_from_a_few_partners():
    frame = numbers(40, 6)
    background = Background(frame, np.full(40, 1 / 40))
    found = estimate(lambda rows: np.sin(rows).sum(axis=1), frame, background, Effort(PERMUTATION, 2, 2))
    np.testing.assert_allclose(found.contributions[..., 0], np.sin(frame) - np.sin(frame).mean(), atol=1e-12)
    assert found.errors.max() < 1e-12


def test_noise_does_not_inflate_importance():
    rng = np.random.default_rng(0)
    true = rng.normal(size=(100_000, 1, 1))
    noisy = Values(
        "permutation", true + rng.normal(0, 0.4, true.shape), np.zeros(1), np.full(true.shape, 0.4)
    )
    assert np.abs(noisy.contributions).mean() > 1.07 * np.abs(true).mean()
    assert importance(noisy, None).item() == pytest.approx(np.abs(true).mean(), rel=0.01)


def test_importance_from_the_least_effort_is_near_the_exact_one():
    frame = numbers(620, 5)
    rows, background = frame.iloc[20:], Background(frame.iloc[:20], np.full(20, 0.05))
    exact = importance(estimate(tangled, rows, background, Effort(EXACT)), None)
    np.testing.assert_allclose(
        importance(estimate(tangled, rows, background, Effort(PERMUTATION, 2, 4)), None), exact, rtol=0.04
    )


def test_auto_enumerates_when_it_can_and_gives_cases_more_effort(small_budget):
    few = explain(tangled, numbers(30, 4))
    assert (few.summaries[0].method, few.summaries[0].standard_error) == ("exact", None)

    some = explain(tangled, numbers(200, 4))
    assert some.summaries[0].method == "permutation"
    assert some.samples[0].standard_errors is None

    many = explain(tangled, numbers(400, 6))
    case_error = np.sqrt(np.mean([np.square(list(case.standard_errors.values())) for case in many.samples]))
    assert 0 < case_error < many.summaries[0].standard_error / 2


def rare_flags(rows, share):
    return numbers(rows, 40).rank(pct=True).gt(1 - share).astype(float)


def saturating(rows):
    return np.tanh(rows.sum(axis=1) / 9)


def with_every_flag_raised_in_row_7(length, share, **settings):
    """Under a seed that keeps that row out of the table's first hundred."""
    frame = rare_flags(length, share)
    frame.iloc[7] = 1.0
    jobs = (job(saturating, frame, seed=seed, shap=settings) for seed in range(20))
    return next(ready for ready in jobs if ready.table.position_of("7") >= 100).attribute()


@pytest.mark.parametrize(("share", "method"), [(0.005, "exact"), (0.04, "permutation")])
def test_a_case_that_differs_in_too_many_inputs_to_enumerate_is_estimated(share, method, monkeypatch):
    monkeypatch.setattr("reportgen.explain.budget.OPAQUE", 600_000)
    found = with_every_flag_raised_in_row_7(1000, share, rows=100, background=100)
    typical, highest, _ = found.samples
    assert (found.summaries[0].method, highest.row, typical.standard_errors) == (method, 7, None)
    # The inputs are alike, so they share the gain about equally.
    gain = highest.prediction - highest.base_value
    np.testing.assert_allclose(list(highest.contributions.values()), gain / 40, rtol=0.3)
    assert max(highest.standard_errors.values()) > 0


def test_one_such_row_among_the_explained_makes_the_summary_an_estimate():
    assert with_every_flag_raised_in_row_7(400, 0.005, background=10).summaries[0].method == "permutation"


@pytest.mark.slow
def test_the_cross_check_of_exact_values_of_many_inputs_does_not_enumerate_them_all():
    check = job(saturating, rare_flags(100, 0.03)).cross_check()
    assert check.reference == "shap PermutationExplainer"
    assert check.largest_difference <= check.tolerance


def test_the_budget_cuts_rows_only_by_default_and_says_so(small_budget):
    frame = numbers(300, 20)
    cut = explain(tangled, frame)
    assert cut.summaries[0].rows == 130
    assert "SHAP values for 130 rows, not 300" in cut.notes[1]
    asked = explain(tangled, frame, shap={"rows": 250})
    assert asked.summaries[0].rows == 250
    assert not any("allows" in note for note in asked.notes)
    assert "of a typical value" in asked.notes[-1]


def test_a_larger_model_gets_fewer_predictions():
    frame = numbers(2000, 5)
    small, large = (job(SVR(epsilon=0).fit(frame[:n], tangled(frame[:n])), frame[:9]) for n in (20, 2000))
    assert budget.Budget.of(small.route).usual > 0.9 * budget.MOST_PREDICTIONS
    assert budget.Budget.of(large.route).usual < budget.MOST_PREDICTIONS / 5


def test_a_wide_model_on_a_tight_budget_keeps_some_rows_and_adds_up(small_budget):
    frame = numbers(200, 200)
    summary = explain(tangled, frame, samples={"rows": [0]}).summaries[0]
    assert (summary.rows, summary.background_rows) == (budget.FEWEST_ROWS, 25)
    assert {name for name, size in summary.importance.items() if size} == {"x0", "x1", "x2", "x3"}


@pytest.mark.parametrize("method", ["exact", "permutation", "kernel"])
def test_progress_counts_every_prediction(method, small_budget):
    done, totals = [], {}

    @contextmanager
    def listen(label, total):
        totals[label] = total
        yield done.append

    ready = job(tangled, numbers(120, 5).round(), shap={"method": method})
    token = progress.listener.set(listen)
    found = ready.attribute()
    progress.listener.reset(token)
    assert sum(done) == totals["Computing SHAP values"]
    assert f"{sum(done):,} predictions" in found.notes[0]


def test_numbers_follow_the_seed_and_not_the_threads(small_budget):
    frame = numbers(150, 6)
    model = SVR().fit(frame.head(30), tangled(frame.head(30)))
    one, two, other = (explain(model, frame, **keys) for keys in ({"jobs": 1}, {"jobs": 2}, {"seed": 1}))
    assert (one.summaries, one.samples) == (two.summaries, two.samples)
    assert one.summaries != other.summaries


def test_a_case_does_not_depend_on_the_other_cases(small_budget):
    frame = numbers(150, 8)
    alone, among = (explain(tangled, frame, samples={"rows": rows}) for rows in ([7], [3, 7]))
    assert alone.samples[0] == among.samples[1]
    assert alone.summaries == among.summaries


@pytest.mark.parametrize("method", ["exact", "permutation", "kernel"])
@pytest.mark.parametrize("shape", [(1, 3), (5, 1), (2, 2)])
def test_the_smallest_tables(method, shape):
    frame = numbers(*shape)
    found = explain(lambda rows: rows.sum(axis=1), frame, shap={"method": method})
    expected = (frame - frame.mean()).loc[found.rows.index]
    np.testing.assert_allclose(found.values.contributions[..., 0], expected, atol=1e-12)


def test_a_random_model_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ModelError):
        explain(lambda rows: tangled(rows) + rng.normal(size=len(rows)), numbers(20))
