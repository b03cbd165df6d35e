"""Pages that list runs: one model's history, and a portfolio."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby

from reportgen.common.metrics import METRICS
from reportgen.config import Theme
from reportgen.prose.text import day, point
from reportgen.runs.listings import OverviewEntry, RunSummary, in_order, latest_run
from reportgen.writers.html.base import render_page

Files = Mapping[str, Collection[str]]  # the names in each run's folder, by the id of the run or the card
TREND_RUNS = 60
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 308, 10, 100  # the plotting area within index.html's viewBox


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    low: float
    high: float
    text: str


@dataclass(frozen=True)
class Trend:
    metric: str
    sentence: str
    marks: list[Mark]
    ticks: list[tuple[float, str]]
    first_label: str
    last_label: str


def _label(run: RunSummary) -> str:
    return run.period or day(run.created)


def _trend(name: str, runs: list[RunSummary]) -> Trend | None:
    measured = [
        (run, estimate, estimate.value)
        for run in runs
        if (estimate := run.metrics.get(name)) and estimate.value is not None
    ][-TREND_RUNS:]
    if len(measured) < 2:
        return None
    ends = [end for _, each, value in measured for end in (value, each.low, each.high) if end is not None]
    low, high = min(ends), max(ends)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * ((value - low) / (high - low) if high > low else 0.5), 1)

    marks = [
        Mark(
            x=round(_LEFT + (_RIGHT - _LEFT) * at / (len(measured) - 1), 1),
            y=y(value),
            low=y(value if estimate.low is None else estimate.low),
            high=y(value if estimate.high is None else estimate.high),
            text=f"{_label(run)}: {point(estimate, name)}",
        )
        for at, (run, estimate, value) in enumerate(measured)
    ]
    (first_run, first, _), (last_run, last, _) = measured[0], measured[-1]
    sentence = (
        f"{point(first, name)} in the first of {len(measured)} runs and {point(last, name)} in the latest."
    )
    ticks = [(y(end), METRICS[name].write(end)) for end in dict.fromkeys((low, high))]
    return Trend(name, sentence, marks, ticks, _label(first_run), _label(last_run))


def index_page(runs: list[RunSummary], files: Files | None = None, has_overview: bool = False) -> str:
    """One output folder's runs, the latest first, with trends over those of the latest's card and target."""
    latest = latest_run(runs) if runs else None
    cards = sorted({run.id for run in runs}, key=lambda card: (bool(latest and card == latest.id), card))
    periods = [same for card in cards for same in in_order([run for run in runs if run.id == card])]
    replaced = {run.run_id: same[-1].run_id for same in periods for run in same[:-1]}
    runs = [run for same in periods for run in same]
    kind = latest and (latest.id, latest.target, latest.outputs)
    alike = [run for run in runs if (run.id, run.target, run.outputs) == kind]
    # A second dot for a rerun would pass for a second period with the same result.
    repeats = groupby(
        (run for run in alike if run.run_id not in replaced),
        lambda run: (run.period, run.model_sha256, run.rows, [m.value for m in run.metrics.values()]),
    )
    distinct = [list(same)[-1] for _, same in repeats]
    metrics = list(latest.metrics) if latest else []
    return render_page(
        "index.html",
        Theme(),
        runs=runs[::-1],
        files=files or {},
        has_overview=has_overview,
        latest=latest,
        replaced=replaced,
        metrics=metrics,
        trends=[trend for name in metrics if (trend := _trend(name, distinct))],
        comparable={run.run_id for run in alike},
    )


def overview_page(entries: list[OverviewEntry], files: Files | None = None) -> str:
    """A portfolio's models, those that need attention first."""

    def urgency(entry: OverviewEntry) -> tuple[int, int, int, str]:
        amber, findings = (entry.run.amber, len(entry.run.findings)) if entry.run else (0, 0)
        return -entry.exit_code, -bool(amber), -findings, entry.id

    tally = Counter(entry.run.shown_verdict if entry.run else "no_card" for entry in entries)
    return render_page(
        "overview.html", Theme(), entries=sorted(entries, key=urgency), tally=tally, files=files or {}
    )
