"""The section on how the model and its data moved from period to period."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from reportgen.charts import labels, layout, selection
from reportgen.charts.scales import Form, ValueAxis
from reportgen.charts.spec import span_of
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import quoted
from reportgen.results import Estimate
from reportgen.sections import Chart, ChartKind, Section
from reportgen.topics import Results
from reportgen.topics.periods import moved_section, sentences, tables
from reportgen.topics.periods.charts.drift_map import draw_drift_map
from reportgen.topics.periods.charts.timeline import Calendar, Series, draw_rows, draw_series
from reportgen.topics.periods.result import Period
from reportgen.topics.periods.sentences import changes, extremes, lack, told, value_of

MAP_ROWS = 15
GROUP_COLUMNS, GROUP_LINES = 4, 4
PAGE_ONE_HEIGHT = 7.5  # em


def _calendar(results: Results) -> Calendar:
    periods = results.periods
    return Calendar(
        [each.label for each in periods],
        [each.status for each in periods],
        [each.is_reference for each in periods],
    )


def _basis(results: Results, method: str) -> str:
    rows = sum(period.rows for period in results.periods)
    return f"{method} · {wording.count(len(results.periods), 'period')} · {wording.count(rows)}"


def _estimates(series: Sequence[Series]) -> list[Estimate]:
    return [found for each in series for found in each.estimates if found and found.value is not None]


def _span(series: Sequence[Series]) -> tuple[float, float]:
    """All values, and the intervals as far as they do not flatten them."""
    found = _estimates(series)
    low, high = span_of(each.value for each in found)
    least, most = span_of(end for each in found for end in (each.value, each.low, each.high))
    reach = max(high - low, (most - least) / 4) if high > low else most - least
    return max(least, low - reach), min(most, high + reach)


def _lines(
    results: Results, series: Sequence[Series], axis: ValueAxis, write: wording.Format, **options: Any
) -> partial[None]:
    def hover(at: int, period: Period) -> str:
        found = [(each.name, each.estimates[at]) for each in series]
        parts = [f"{name} {labels.with_interval(value, write)}" for name, value in found if value]
        parts += [lack(period)] if lack(period) else []
        return f"{period.label}: {'; '.join(parts) or 'no figure'}"

    texts = [hover(at, period) for at, period in enumerate(results.periods)]
    return partial(draw_series, calendar=_calendar(results), series=series, axis=axis, texts=texts, **options)


def _bare(value: float | None) -> Estimate | None:
    return None if value is None else Estimate(value=value, rows=0)


def _performance(results: Results, words: Formatter) -> Iterator[Chart]:
    periods, name = results.periods, results.timeline and results.timeline.metric
    if not name:
        return
    metric = METRICS[name]
    both = [
        Series("Observed", "observed", [each.metrics.get(name) for each in periods]),
        Series("Implied by the scores", "implied", [_bare(each.implied.get(name)) for each in periods]),
    ]
    if not (series := [each for each in both if _estimates([each])]):
        return
    form: Form = "percent" if metric.is_share else "number"
    title = metric.label if series[0].role == "observed" else f"{metric.label}, as the scores imply it"
    axis = ValueAxis.around(_span(series), title, form)
    found = changes(results, "performance")
    sentence = told(words, found[0]) if found else sentences.without_change(results)
    sentence += sentences.distance_from_implied(periods, name)
    caption = Caption(f"{metric.label} by period", sentence, _basis(results, "With 95% intervals"))
    yield Chart(_lines(results, series, axis, metric.write, width_mm=layout.FULL), caption)


def _outcomes(results: Results, words: Formatter) -> Iterator[Chart]:
    periods = results.periods
    series = [Series("Predicted", "model", [each.metrics.get("mean_prediction") for each in periods])]
    observed = Series("Observed", "observed", [each.metrics.get("mean_observed") for each in periods])
    if results.model.task == "multiclass" or not _estimates(series):
        return
    if tables.is_on_outcome_scale(results) and _estimates([observed]):
        series.insert(0, observed)
    write = words.predictions([each.value or 0.0 for each in _estimates(series)])
    axis = ValueAxis.of_predictions(_span(series), words, words.heading())
    sentence = (
        f"The mean prediction {extremes(periods, lambda each: value_of(each, 'mean_prediction'), write)}."
    )
    if found := changes(results, "bias"):
        sentence = told(words, found[0])
    elif len(series) > 1:
        sentence += (
            f" The observed mean {extremes(periods, lambda each: value_of(each, 'mean_observed'), write)}."
        )
    title = "Predicted against observed" if len(series) > 1 else "Mean prediction"
    caption = Caption(f"{title}, by period", sentence, _basis(results, "Means, with 95% intervals"))
    yield Chart(_lines(results, series, axis, write, width_mm=layout.FULL), caption)


def _rows(results: Results, words: Formatter) -> Iterator[Chart]:
    periods = results.periods
    rows = [period.rows for period in periods]
    texts = [f"{period.label}: {wording.count(period.rows)}" for period in periods]
    axis = ValueAxis.from_zero(max(rows), "Rows", "whole")
    span = extremes(periods, lambda each: each.rows, "{:,.0f}".format)
    caption = Caption("Rows by period", f"The number of rows {span}.", _basis(results, "Not weighted"))
    yield Chart(partial(draw_rows, calendar=_calendar(results), rows=rows, axis=axis, texts=texts), caption)


def _against(source: str | None) -> str:
    return f"PSI against the {'reference data' if source == 'reference' else 'first periods'}"


def _score_psi(period: Period) -> float | None:
    return period.score.psi.value if period.score else None


def _score_drift(results: Results, words: Formatter) -> Iterator[Chart]:
    periods, limits, write = results.periods, sentences.drift_limits(results), METRICS["psi"].write
    shifts = [period.score for period in periods]
    series = [Series("PSI", "model", [shift.psi if shift else None for shift in shifts])]
    if not _estimates(series):
        return
    assert results.timeline
    series.append(
        Series("Chance alone", "chance", [_bare(shift.noise if shift else None) for shift in shifts])
    )
    title = "PSI of the class that moved most" if results.model.task == "multiclass" else "PSI of the score"
    axis = ValueAxis.from_zero(max(_span(series)[1], 1.1 * limits[1]), title)
    if found := changes(results, "score_drift"):
        sentence = told(words, found[0])
    else:
        sentence = f"The PSI {extremes(periods, _score_psi, write)}."
        sentence += sentences.clear_score_shifts(results)
    caption = Caption("Drift of the score, by period", sentence, _against(results.timeline.scores_against))
    yield Chart(_lines(results, series, axis, write, guides=limits), caption)


def _input_drift(results: Results, words: Formatter) -> Iterator[Chart]:
    periods, limits = results.periods, sentences.drift_limits(results)
    measured = {name for period in periods for name in period.shifts}
    names = [
        name for name in dict.fromkeys([*results.importance_shares(), *sorted(measured)]) if name in measured
    ]
    if not names:
        return
    assert results.timeline
    clear = [
        (shift.psi.value or 0.0, name, period.label)
        for period in periods
        for name, shift in period.shifts.items()
        if sentences.size_of(shift, limits) in sentences.CLEAR
    ]
    # Periods in a row can show a shift that none of them shows alone.
    clear += [(each.peak.value, each.subject, each.peak.first) for each in changes(results, "input_drift")]
    shifted = {name for _, name, _ in clear}
    kept = [names[at] for at in selection.largest([name in shifted for name in names], MAP_ROWS)]
    inputs = wording.count(len(names), "input")
    sentence = f"No period shows a clear shift in the {inputs}."
    if clear:
        psi, name, label = max(clear)
        sentence = (
            f"Of the {inputs}, {len(shifted):,} clearly shifted at some time; the largest such "
            f"shift is in {words.label(name)}, in {label} (PSI {METRICS['psi'].write(psi)})."
        )
        if name not in kept:
            kept[-1] = name
    title = "Inputs, most important first"
    if len(kept) < len(names):
        title = f"{len(kept)} of {inputs}: those that shifted, then the most important"
    shifts = {name: [period.shifts.get(name) for period in periods] for name in kept}
    draw = partial(draw_drift_map, calendar=_calendar(results), shifts=shifts, limits=limits, title=title)
    basis = _basis(results, _against(results.timeline.inputs_against))
    yield Chart(draw, Caption("Drift of the inputs, by period", sentence, basis), features=kept)


def _disparities(results: Results, words: Formatter) -> Iterator[Chart]:
    def named(column: str, level: str) -> str:
        return level if any(map(str.isalpha, level)) else f"{words.label(column)} {level}"

    periods, write = results.periods, METRICS["disparity"].write
    found = [(at, each) for at, period in enumerate(periods) for each in period.disparities]
    found = [
        (at, each) for at, each in found if each.ratio.value is not None and each.level != each.reference
    ]
    labels_of = {each.columns[0]: each.labels[0] for each in results.groups}
    for column in list(dict.fromkeys(each.column for _, each in found))[:GROUP_COLUMNS]:
        own = sorted(
            (pair for pair in found if pair[1].column == column), key=lambda x: x[1].ratio.value or 0
        )
        ratios = {(each.level, at): each.ratio for at, each in own}
        levels = list(dict.fromkeys(each.level for _, each in own))
        series = [
            Series(named(column, level), "group", [ratios.get((level, at)) for at in range(len(periods))])
            for level in levels[:GROUP_LINES]
        ]
        at, lowest = own[0]
        title = f"Favourable rate, relative to {quoted(wording.shorten(named(column, lowest.reference), 20))}"
        axis = ValueAxis.around(span_of([*_span(series), 1.0]), title)
        sentence = (
            f"The ratio is lowest for {quoted(named(column, lowest.level))} in {periods[at].label}: "
            f"{labels.with_interval(lowest.ratio, write)}."
        )
        if lasting := [change for change in changes(results, "disparity") if change.subject == column]:
            sentence += f" {told(words, lasting[0])}"
        basis = selection.among(wording.count(len(levels), "group"), len(series), len(levels), "lowest")
        title = words.small_title("disparity by period", labels_of.get(column, column), None)
        caption = Caption(title, sentence, f"{basis} · with 95% intervals")
        yield Chart(_lines(results, series, axis, write, guides=[1.0]), caption, (column,))


def _page_one(results: Results, words: Formatter) -> Iterator[Chart]:
    """A small copy of the chart that shows what page one tells."""
    change = sentences.leading_change(results)
    own: dict[str, Callable[[Results, Formatter], Iterator[Chart]]] = {
        "bias": _outcomes,
        "score_drift": _score_drift,
    }
    kinds = [own.get(change.kind if change else "", _performance), _performance, _outcomes, _score_drift]
    if not any(period.status == "measured" for period in results.periods):
        kinds.insert(0, _score_drift)
    start = next((at for at, each in enumerate(results.periods) if each.status not in ("empty", "thin")), 0)
    with_figures = results.model_copy(update={"periods": results.periods[start:]})
    chart = next((chart for kind in kinds for chart in kind(with_figures, words)), None)
    if chart and len(results.periods) > 1:
        yield replace(chart, draw=partial(chart.draw, width_mm=layout.HALF, height=PAGE_ONE_HEIGHT))


def _other_changes(results: Results, words: Formatter) -> list[str]:
    """The lasting changes that no caption tells."""
    found = changes(results, "performance")[1:] + changes(results, "score_drift")[1:]
    found += changes(results, "bias")[1:]
    return [told(words, change) for change in found + changes(results, "input_drift")]


SECTION = Section(
    "Over time",
    applies=lambda results: results.periods,
    charts=[
        ChartKind("trend", _page_one, ""),
        ChartKind(
            "period_performance",
            _performance,
            "Where a model gives probabilities, a dashed line is the performance that they imply if they are "
            "right. If both lines move together, the inputs shifted. If they part, the "
            "probabilities no longer hold, which points to a changed relationship with the outcome.",
        ),
        ChartKind(
            "period_outcomes",
            _outcomes,
            "The prediction moves only when the inputs do. A gap that opens between the prediction and "
            "what was observed is a change that the model does not see.",
        ),
        ChartKind("period_rows", _rows, "A period with few rows has wide intervals, or no figures."),
        ChartKind(
            "period_score",
            _score_drift,
            "The population stability index (PSI) is 0 when a period matches the reference. The dashed lines "
            "are rules of thumb for a moderate and a large shift. Few rows raise it by chance.",
        ),
        ChartKind(
            "period_inputs",
            _input_drift,
            "A cell is one input’s PSI in one period. Grey is high, but with so few rows it may be chance. "
            "Several grey cells in a row can still add up to a clear shift. White has no figure.",
        ),
        ChartKind(
            "period_disparity",
            _disparities,
            "At 1 a group gets the favourable decision as often as the group that it is compared with. The "
            "lowest of many periods is often low by chance.",
        ),
        *moved_section.CHARTS,
    ],
    tables=[*tables.TABLES, *moved_section.TABLES],
    view={
        "coverage": sentences.coverage,
        "reference": sentences.reference,
        "other_changes": _other_changes,
        "listed": tables.listed,
        "columns": tables.columns,
        "note": tables.note,
    },
)
