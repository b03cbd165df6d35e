"""The laws of Shapley values, on seeded random models."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from tests.shapley.support import explain, in_data_order, numbers, tangled

AGNOSTIC = ["exact", "permutation", "kernel"]
SEEDS = range(3)


def random_function(seed, inputs):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(len(inputs), 3)), rng.normal(size=3)
    return lambda frame: np.tanh(frame[inputs].to_numpy() @ first) @ second


def values_of(model, frame, method, **shap):
    return explain(model, frame, shap={"method": method} | shap, samples={"rows": [0]})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", AGNOSTIC)
def test_efficiency_and_dummy_for_any_function(method, seed):
    frame = numbers(20, 5, seed)
    model = random_function(seed, ["x0", "x1", "x3", "x4"])
    found = values_of(model, frame, method)
    values = in_data_order(found)[..., 0]
    np.testing.assert_allclose(found.summaries[0].base_value, model(frame).mean(), atol=1e-12)
    np.testing.assert_allclose(values.sum(axis=1), model(frame) - model(frame).mean(), atol=1e-12)
    assert not values[:, 2].any()
    assert found.summaries[0].importance["x2"] == found.samples[0].contributions["x2"] == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", ["tree", "interventional", "linear"])
def test_efficiency_and_dummy_from_structure(method, seed):
    frame = numbers(40, 5, seed)
    kind = LinearRegression() if method == "linear" else RandomForestRegressor(4, random_state=seed)
    model = kind.fit(frame.assign(x4=0.0), tangled(frame))
    found = values_of(model, frame, method)
    values = in_data_order(found)[..., 0]
    assert found.summaries[0].method == method
    np.testing.assert_allclose(found.summaries[0].base_value + values.sum(1), model.predict(frame), atol=1e-5)
    assert not values[:, 4].any()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_input_with_zero_weights_gets_exactly_zero():
    frame = numbers(150, 7)
    model = MLPRegressor(hidden_layer_sizes=13, max_iter=5, random_state=0).fit(frame, tangled(frame))
    model.coefs_[0][5] = 0
    assert explain(model, frame).summaries[0].importance["x5"] == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", AGNOSTIC)
def test_symmetry(method, seed):
    frame = numbers(12, 5, seed).assign(x1=lambda rows: rows.x0)
    inner = random_function(seed, ["x0", "x2", "x3", "x4"])
    found = values_of(lambda rows: inner(rows.assign(x0=rows.x0 * rows.x1)), frame, method).values
    noise = 0 if found.errors is None else 5 * found.errors[:, :2].sum(axis=1)
    assert (np.abs(found.contributions[:, 0] - found.contributions[:, 1]) <= noise + 1e-12).all()
    assert np.abs(found.contributions[:, 0]).max() > 0.01


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", AGNOSTIC)
def test_additivity(method, seed):
    """One seed draws the same orders for each model, so even estimates add exactly."""
    frame = numbers(12, 5, seed)
    first, second = (random_function(seed + shift, list(frame)) for shift in (0, 10))
    parts = [in_data_order(values_of(model, frame, method)) for model in (first, second)]
    whole = in_data_order(values_of(lambda rows: first(rows) + 2 * second(rows), frame, method))
    np.testing.assert_allclose(whole, parts[0] + 2 * parts[1], atol=1e-12)


@pytest.mark.parametrize("method", ["auto", "permutation", "linear"])
def test_a_weight_of_two_equals_a_repeated_row(method):
    frame = numbers(20, 4)
    times = np.arange(20) % 3 + 1
    linear = LinearRegression().fit(frame, tangled(frame))
    model = {"auto": tangled, "permutation": lambda rows: rows.x0 * rows.x1, "linear": linear}[method]
    settings = {"shap": {"method": method}}
    weighted = explain(model, frame, weight=times, **settings).summaries[0]
    repeated = explain(model, frame.loc[frame.index.repeat(times)], **settings).summaries[0]
    assert weighted.base_value == pytest.approx(repeated.base_value)
    assert weighted.importance == pytest.approx(repeated.importance)


@pytest.mark.parametrize("method", ["permutation", "interventional"])
def test_a_sampled_background_follows_the_weights(method):
    frame = numbers(400, 4)
    model = RandomForestRegressor(3, max_depth=3, random_state=0).fit(frame, frame.x0 > 1)
    weights = np.where(frame.x0 > 1, 30.0, 1.0)
    found = explain(model, frame, weight=weights, shap={"method": method, "rows": 5})
    assert found.summaries[0].base_value == pytest.approx(
        np.average(model.predict(frame), weights=weights), abs=0.06
    )
