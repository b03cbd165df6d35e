"""Reads the terms from the library's own object."""

import math
from typing import Any, Literal

import numpy as np

from reportgen.core.model import suppress_refusal
from reportgen.models import AdaptedModel
from reportgen.models.inspection import is_a
from reportgen.topics.coefficients.result import Coefficients, Term

MOST_TERMS = 500  # more are words or identifiers, and no table to review
_GLMS = ("LogisticRegression", "PoissonRegressor", "GammaRegressor", "TweedieRegressor")
Row = dict[str, Any]


def read_coefficients(model: AdaptedModel) -> Coefficients | None:
    """None for another kind of model, and under `redact`: terms name levels, and give values back."""
    final = model.final
    if model.outputs.task == "multiclass" or final.margin_columns > 1 or final.config.redact:
        return None
    rows = _rows(model)
    if not 0 < len(rows) <= MOST_TERMS:
        return None
    factor, has_ratios = float(model.outputs.mix[0, 0]), model.link in ("logit", "log")
    terms = []
    for row in rows:
        value = factor * float(row.pop("coefficient"))
        if not math.isfinite(value):
            return None
        relativity = math.exp(value) if has_ratios and abs(value) < 700 else None
        known = {key: each for key, each in row.items() if isinstance(each, str) or math.isfinite(each)}
        terms.append(Term(coefficient=value, relativity=relativity, **known))
    link: Literal["logit", "log", "other"] = (
        "logit" if model.link == "logit" else "log" if has_ratios else "other"
    )
    return Coefficients(link=link, is_preprocessed=bool(model.steps.transformers), terms=terms)


def _rows(model: AdaptedModel) -> list[Row]:
    fitted = model.final.estimator
    match model.final.library:
        case "statsmodels":
            return _of_statsmodels(fitted)
        case "optbinning":
            return _of_scorecard(fitted)
        case "glum":
            return _named(["Intercept", *fitted.feature_names_], [fitted.intercept_, *fitted.coef_])
    if is_a(fitted, *_GLMS) and (linear := model.final.linear) and (names := _encoded_names(model)):
        return _named(["Intercept", *names], [linear.intercept[0], *linear.coefficients[:, 0]])
    return []


def _named(names: list[Any], values: list[Any]) -> list[Row]:
    if len(names) != len(values):
        return []
    return [{"name": str(name), "coefficient": value} for name, value in zip(names, values, strict=True)]


def _encoded_names(model: AdaptedModel) -> list[str] | None:
    """None if a step does not say what it makes."""
    names = [column.name for column in model.schema.columns]
    with suppress_refusal(), model.limits():
        for step in model.steps.transformers:
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
        short = [name.partition("__")[2] or name for name in map(str, names)]
        return short if model.steps.transformers and len(set(short)) == len(short) else names
    return None


def _of_statsmodels(results: Any) -> list[Row]:
    model, values = results.model, np.ravel(results.params)
    rows = _named(list(model.exog_names)[: len(values)], list(values))
    with suppress_refusal():  # a penalised fit has none
        for row, error, p in zip(rows, np.ravel(results.bse), np.ravel(results.pvalues), strict=True):
            row |= {"error": float(error), "p_value": float(p)}
    # Such as a negative binomial's dispersion, or a mixed model's variances.
    return rows[: getattr(model, "k_fe", None) or len(rows) - getattr(model, "k_extra", 0)]


def _of_scorecard(scorecard: Any) -> list[Row]:
    table = scorecard.table(style="detailed")
    if "WoE" not in table or not hasattr(scorecard.estimator_, "classes_"):
        return []
    binning, rows = scorecard.binning_process_, []
    for row in table.to_dict("records"):
        name, held = row["Variable"], row["Bin"]
        label = held if isinstance(held, str) else ", ".join(map(str, held))
        own = (binning.binning_transform_params or {}).get(name, {})
        special = {"Special": "metric_special", "Missing": "metric_missing"}.get(label)
        metric = own.get(special, getattr(scorecard, f"_{special}", 0)) if special else "empirical"
        evidence = row["WoE"] if metric == "empirical" else metric
        rows.append(
            {
                "name": name,
                "bin": label,
                "coefficient": row["Coefficient"] * evidence,
                "points": row["Points"],
            }
        )
    return [*_named(["Intercept"], list(np.ravel(scorecard.estimator_.intercept_))), *rows]
