"""The Tweedie power of the loss that a model was fitted with: 1 is Poisson, 2 is Gamma."""

import json
import re
from typing import Any

from reportgen.models.inspection import is_a, package_of
from reportgen.models.preprocessing.steps import members, take_apart

_POWERS = {"poisson": 1.0, "gamma": 2.0}


def power_of(shipped: Any) -> float | None:
    """None if it does not say. Squared error says nothing: it is the default for any outcome."""
    estimator = take_apart(shipped).final
    if inside := _of_the_same_target(estimator):
        powers = {power_of(member) for member in inside}
        return powers.pop() if len(powers) == 1 else None
    power = _own_power(estimator)
    # Boosters keep it in single precision.
    return round(float(power), 6) if power is not None and float(power) >= 1 else None


def _of_the_same_target(wrapper: Any) -> list[Any]:
    if is_a(wrapper, "BaggingRegressor", "AdaBoostRegressor"):
        return list(wrapper.estimators_)
    if is_a(wrapper, "TransformedTargetRegressor") and (wrapper.func or wrapper.transformer) is not None:
        return []
    return members(wrapper)


def _own_power(estimator: Any) -> float | str | None:
    match package_of(estimator):
        case "xgboost":
            return _xgboost(estimator)
        case "lightgbm":
            return _lightgbm(estimator)
        case "catboost":
            return _catboost(estimator)
        case "statsmodels":
            model = estimator.model
            return 1.0 if is_a(model, "CountModel") else _of_distribution(getattr(model, "family", None))
        case "glum":
            return _of_distribution(estimator.family_instance)
    if is_a(estimator, "TweedieRegressor"):
        return float(estimator.power)
    if is_a(estimator, "PoissonRegressor", "GammaRegressor"):
        return 1.0 if is_a(estimator, "PoissonRegressor") else 2.0
    losses = getattr(estimator, "loss", None), getattr(estimator, "criterion", None)
    return next((power for name, power in _POWERS.items() if name in losses), None)


def _xgboost(model: Any) -> float | str | None:
    booster = model.get_booster() if is_a(model, "XGBModel") else model
    objective = json.loads(booster.save_config())["learner"]["objective"]
    if objective["name"] == "reg:tweedie":
        return str(objective["tweedie_regression_param"]["tweedie_variance_power"])
    return _POWERS.get(objective["name"].partition(":")[2])


def _lightgbm(model: Any) -> float | str | None:
    text = (model.booster_ if is_a(model, "LGBMModel") else model).model_to_string(num_iteration=1)
    objective = _first(r"(?m)^objective=(\w+)", text)
    if objective == "tweedie":
        return _first(r"(?m)^\[tweedie_variance_power: (.+)\]$", text)
    return _POWERS.get(objective or "")


def _catboost(model: Any) -> float | str | None:
    metadata = dict(model.get_metadata())
    if "params" in metadata:
        loss = json.loads(metadata["params"]).get("loss_function", {})
    else:  # `sum_models` keeps no settings but the loss that its models share
        loss = json.loads(metadata.get("loss_function", "{}"))
    if loss.get("type") == "Tweedie":
        return _first(r"variance_power\W+([\d.]+)", json.dumps(loss))
    return 1.0 if loss.get("type") == "Poisson" else None


def _of_distribution(family: Any) -> float | None:
    """Of statsmodels or glum. A negative binomial is a count, so the Poisson deviance can judge it."""
    name = type(family).__name__.removesuffix("Distribution")
    if name == "Tweedie":
        return float(family.var_power if hasattr(family, "var_power") else family.power)
    return {"Poisson": 1.0, "NegativeBinomial": 1.0, "Gamma": 2.0, "InverseGaussian": 3.0}.get(name)


def _first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None
