"""The section on how the card was made, and from what."""

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.sections import Section
from reportgen.topics import Results

_ENCODED = {
    "grouped": "An input’s encoded columns are treated together, as one input",
    "summed": "An input’s SHAP value is the sum over its encoded columns",
}


def _route_check(results: Results) -> str:
    route = results.route
    if route is None or route.largest_difference is None:
        return ""
    rows = wording.count(route.checked_rows)
    if route.largest_difference == 0:
        return f"Its predictions equal the model’s own on {rows}"
    difference = wording.number(route.largest_difference, 2)
    return f"Its predictions differ from the model’s own by at most {difference} on {rows}"


def _predictions(results: Results) -> str:
    spent = results.route.predictions if results.route else None
    if spent is None:
        return ""
    basis = {
        "set": "set by the author",
        "size": "the default for a model of this size",
        "opaque": "the default for a model of unknown cost",
    }[spent.basis]
    budget = f"a budget of {spent.budget:,} (max_predictions, {basis})"
    if spent.asked <= spent.budget:
        return f"{spent.asked:,} for the explanations, within {budget}"
    return f"{spent.asked:,} for the explanations, past {budget}: what the config asks for takes no fewer"


def _dependence(results: Results) -> str:
    rows = {curve.rows for curve in results.effects}
    if not rows:
        return ""
    return f"Averaged over {wording.count(min(rows))}" + (" or more" if len(rows) > 1 else "")


def _shap(results: Results) -> str:
    if not results.shap:
        return ""
    first = results.shap[0]
    parts = [shap.METHODS[first.method], wording.count(first.rows)]
    if first.background_rows:
        parts.append(f"background of {wording.count(first.background_rows)}")
    if error := shap.largest_error(results.shap):
        parts.append(f"standard error {error}")
    return "; ".join(parts)


def _thresholds(results: Results) -> str:
    """The cut-offs behind findings, and whose choice each is."""
    settings = results.provenance.settings
    return "; ".join(
        f"{key.replace('_', ' ')} {wording.number(value, 6)} "
        f"({'the author’s' if f'thresholds.{key}' in settings else 'default'})"
        for key, value in results.thresholds.items()
    )


def _methods(results: Results) -> list[tuple[str, str]]:
    """A phrase is empty if its analysis did not run."""
    return [
        ("Check of this route", _route_check(results)),
        ("Predictions", _predictions(results)),
        ("Partial dependence", _dependence(results)),
        ("SHAP", _shap(results)),
        ("Encoded inputs", _ENCODED.get(results.shap[0].encoded_columns, "") if results.shap else ""),
        ("Thresholds", _thresholds(results)),
    ]


SECTION = Section("Method and provenance", view={"methods": _methods})
