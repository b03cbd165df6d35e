"""The section on how the card was made, and from what."""

from reportgen.common import wording
from reportgen.prose import shap
from reportgen.sections import Section
from reportgen.topics import Results
from reportgen.topics.drivers.result import ShapSummary
from reportgen.topics.method.result import Route, Spending

_ENCODED = {
    "grouped": "An input’s encoded columns are treated together, as one input",
    "summed": "An input’s SHAP value is the sum over its encoded columns",
}


def _route_check(route: Route) -> str:
    if route.largest_difference is None:
        return ""
    rows = wording.count(route.checked_rows)
    if route.largest_difference == 0:
        return f"Its predictions equal the model’s own on {rows}"
    difference = wording.number(route.largest_difference, 2)
    return f"Its predictions differ from the model’s own by at most {difference} on {rows}"


def _predictions(spent: Spending) -> str:
    basis = {
        "set": "set by the author",
        "size": "the default for a model of this size",
        "opaque": "the default for a model of unknown cost",
    }[spent.basis]
    budget = f"a budget of {spent.budget:,} (max_predictions, {basis})"
    if spent.asked <= spent.budget:
        return f"{spent.asked:,} for the explanations, within {budget}"
    return f"{spent.asked:,} for the explanations, past {budget}: what the config asks for takes no fewer"


def _shap(summaries: list[ShapSummary]) -> str:
    first = summaries[0]
    parts = [shap.METHODS[first.method], wording.count(first.rows)]
    if first.background_rows:
        parts.append(f"background of {wording.count(first.background_rows)}")
    if error := shap.largest_error(summaries):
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
    """A phrase for each analysis that ran. The template leaves out the empty ones."""
    phrases = {}
    if route := results.route:
        phrases["Check of this route"] = _route_check(route)
        phrases["Predictions"] = _predictions(route.predictions) if route.predictions else ""
    if rows := {curve.rows for curve in results.effects}:
        or_more = " or more" if len(rows) > 1 else ""
        phrases["Partial dependence"] = f"Averaged over {wording.count(min(rows))}{or_more}"
    if results.shap:
        phrases["SHAP"] = _shap(results.shap)
        phrases["Encoded inputs"] = _ENCODED.get(results.shap[0].encoded_columns, "")
    return [*phrases.items(), ("Thresholds", _thresholds(results))]


SECTION = Section("Method and provenance", view={"methods": _methods})
