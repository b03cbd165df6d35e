"""The periods as tables: the one on the page, and the CSV files."""

from collections.abc import Iterator

from reportgen.sections import Row, Table, estimate_cells
from reportgen.topics import Results
from reportgen.topics.periods.result import Period
from reportgen.topics.periods.sentences import changes, lack, value_of


def is_on_outcome_scale(results: Results) -> bool:
    """Whether the mean prediction can be held against the mean outcome."""
    return results.model.scale in ("probability", "response")


def columns(results: Results) -> list[str]:
    """The metrics in the page's table."""
    names = (results.timeline and results.timeline.metric, "mean_prediction", "mean_observed")
    return [
        name for name in names if name and any(value_of(each, name) is not None for each in results.periods)
    ]


def listed(results: Results, most: int) -> list[Period]:
    """At most `most`: where lasting changes began and peaked, then the latest."""
    marked = [
        label
        for change in changes(results, "bias", "performance", "score_drift")
        for label in (change.during.first, change.peak.first)
    ]
    latest = [period.label for period in reversed(results.periods)]
    kept = set(list(dict.fromkeys(marked[: most // 2] + latest))[:most])
    return [period for period in results.periods if period.label in kept]


def note(period: Period) -> str:
    parts = ["reference" if period.is_reference else "", lack(period)]
    if period.status == "measured" and period.rows_with_outcome < period.rows:
        parts.append(f"{period.rows_with_outcome:,} with score and outcome")
    if period.withheld:
        parts.append("figures withheld")
    return ", ".join(filter(None, parts)).capitalize()


def _periods(results: Results) -> Iterator[Row]:
    for period in results.periods:
        counts = ("rows", "rows_unscored", "rows_with_outcome", "status", "is_reference", "withheld")
        yield {"period": period.label, **{name: getattr(period, name) for name in counts}}


def _metrics(results: Results) -> Iterator[Row]:
    for period in results.periods:
        for name in dict.fromkeys([*period.metrics, *period.implied]):
            cells = estimate_cells(period.metrics.get(name))
            yield {"period": period.label, "metric": name, **cells, "implied": period.implied.get(name)}


def _drift(results: Results) -> Iterator[Row]:
    for period in results.periods:
        for name, shift in (*(("(score)", each) for each in period.scores), *period.shifts.items()):
            yield {
                "period": period.label,
                "feature": name,
                "output": shift.output,
                **estimate_cells(shift.psi, "psi"),
                "noise": shift.noise,
                "beyond_chance": shift.beyond_chance,
            }


def _disparities(results: Results) -> Iterator[Row]:
    for period in results.periods:
        for each in period.disparities:
            group = each.model_dump(include={"column", "level", "reference"})
            yield {"period": period.label, **group, **estimate_cells(each.ratio, "disparity")}


TABLES = [
    Table("periods", _periods),
    Table("period_metrics", _metrics),
    Table("period_drift", _drift),
    Table("period_disparity", _disparities),
]
