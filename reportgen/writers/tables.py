"""The results as tables: DataFrames for the Python API, and CSV files for the run folder."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from reportgen.common import wording
from reportgen.results import Check, Estimate, Finding
from reportgen.topics import Results
from reportgen.topics.interactions.result import Interaction

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _estimate(estimate: Estimate | None, name: str = "value") -> Row:
    figures = estimate.model_dump() if estimate else {}
    return {(name if key == "value" else key): figures.get(key) for key in ("value", "low", "high", "rows")}


def metrics(results: Results) -> Iterator[Row]:
    if performance := results.performance:
        for output, found in [(None, performance.metrics), *performance.per_class.items()]:
            for name, metric in found.items():
                yield {"metric": name, "class": output, **_estimate(metric), "no_skill": metric.baseline}


def effects(results: Results) -> Iterator[Row]:
    for effect in results.effects:
        columns = effect.grid, effect.mean, effect.low, effect.high, effect.ale or [None] * len(effect.grid)
        for point in zip(*columns, strict=True):
            named = dict(zip(("value", "mean", "ice_p10", "ice_p90", "ale"), point, strict=True))
            yield {"feature": effect.feature, "output": effect.output, **named, "rows": effect.rows}


def importance(results: Results) -> Iterator[Row]:
    for summary in results.shap:
        about = summary.model_dump(include={"scale", "method", "base_value", "rows"})
        for feature, value in summary.importance.items():
            yield {"feature": feature, "output": summary.output, "mean_absolute_shap": value, **about}


def pairs(results: Results) -> Iterator[Row]:
    for pair in results.pair_ranking.strongest if results.pair_ranking else ():
        yield {
            "first": pair.features[0],
            "second": pair.features[1],
            "h": pair.h,
            "h_squared": pair.h_squared,
        }


def samples(results: Results) -> Iterator[Row]:
    for sample in results.samples:
        about = {
            key: getattr(sample, key) for key in ("row", "why", "output", "prediction", "scale", "base_value")
        }
        for feature, contribution in sample.contributions.items():
            yield about | {
                "feature": feature,
                "value": sample.values.get(feature, "(redacted)"),
                "contribution": contribution,
                "standard_error": (sample.standard_errors or {}).get(feature),
            }


def observed_against_predicted(results: Results) -> Iterator[Row]:
    for fit in results.fits:
        for part, predicted, observed in zip(fit.bins, fit.predicted, fit.observed, strict=True):
            where = {"feature": fit.feature, "output": fit.output, "bin": part.label}
            yield where | {"predicted": predicted, **_estimate(observed, "observed")}


def groups(results: Results) -> Iterator[Row]:
    for breakdown in results.groups:
        for group in breakdown.groups:
            who = {"columns": " × ".join(breakdown.columns), "group": " × ".join(group.levels)}
            apart = {"group_unscored": group.rows_unscored, "group_unlabelled": group.rows_unlabelled}
            for name, estimate in (group.metrics | {"disparity": group.disparity}).items():
                yield who | {"group_rows": group.rows, "metric": name, **_estimate(estimate), **apart}


def drift(results: Results) -> Iterator[Row]:
    for shift in (*results.drift.scores, *results.drift.inputs) if results.drift else ():
        more = shift.model_dump(
            include={"noise", "status", "importance_share", "new_level_rows", "new_gap_rows"}
        )
        yield {
            "feature": shift.feature or "(score)",
            "output": shift.output,
            **_estimate(shift.psi, "psi"),
            **more,
        }


def profile(results: Results) -> Iterator[Row]:
    for column in results.profile.columns if results.profile else ():
        percentiles = dict(zip(("p5", "median", "p95"), column.percentiles or (None,) * 3, strict=True))
        yield column.model_dump(include={"feature", "missing", "distinct"}) | percentiles


def checks(results: Results) -> Iterator[Row]:
    for check in results.checks:
        yield check.model_dump(exclude={"measured", "waiver_terms"}) | _estimate(check.measured)


def findings(results: Results) -> Iterator[Row]:
    return (finding.model_dump() for finding in results.findings)


def confusion(results: Results) -> Iterator[Row]:
    matrix = results.performance.confusion if results.performance else None
    for observed, counts in zip(results.model.classes, matrix or (), strict=False):
        for predicted, count in zip(results.model.classes, counts, strict=True):
            yield {"observed": observed, "predicted": predicted, "count": count}


TABLES: dict[str, Callable[[Results], Iterator[Row]]] = {
    table.__name__: table
    for table in (
        *(metrics, confusion, observed_against_predicted, groups, drift, profile, checks, findings),
        *(effects, importance, pairs, samples),
    )
}


# These two are expected even when empty.
HEADERS = {
    "findings": list(Finding.model_fields),
    "checks": [
        *(key for key in Check.model_fields if key not in ("measured", "waiver_terms")),
        *_estimate(None),
    ],
}


def csv_files(results: Results) -> dict[str, bytes]:
    files = {}
    for name, table in TABLES.items():
        rows = list(table(results))
        if header := (list(rows[0]) if rows else HEADERS.get(name)):
            files[f"tables/{name}.csv"] = _csv([header, *(row.values() for row in rows)])
    # Numbered, since a feature's name may not be a valid file name.
    for n, surface in enumerate(results.interactions, start=1):
        files[f"tables/interaction_{n}.csv"] = _csv(_pivot(surface))
    return files


def _pivot(surface: Interaction) -> Iterator[list[Any]]:
    down, across = ([wording.MISSING if value is None else value for value in grid] for grid in surface.grids)
    about = "" if surface.output is None else f" (class {surface.output})"
    yield [f"{surface.features[0]} \\ {surface.features[1]}{about}", *across]
    for value, means in zip(down, surface.mean, strict=True):
        yield [value, *means]


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles non-ASCII text


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a name or a level as a formula.

    >>> _as_text("=1+1"), _as_text(-2.0)
    ("'=1+1", -2.0)
    """
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
