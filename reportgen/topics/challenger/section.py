"""The section on the challenger."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from reportgen.charts.spec import span_of
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.topics import Results
from reportgen.topics.challenger import sentences
from reportgen.topics.challenger.charts.both import draw_both_calibrations, draw_both_curves, draw_both_rocs
from reportgen.topics.challenger.result import PairedMetric

SHOWN_CURVES = 2


def _roc(results: Results, words: Formatter) -> Iterator[Chart]:
    if (found := results.challenger) and len(found.roc) == 2:
        yield Chart(partial(draw_both_rocs, curves=found.roc), sentences.roc(found, words))


def _calibration(results: Results, words: Formatter) -> Iterator[Chart]:
    if (found := results.challenger) and sum(bool(each.bins) for each in found.calibration.values()) == 2:
        draw = partial(draw_both_calibrations, curves=found.calibration)
        yield Chart(draw, sentences.calibration(found, words))


def _curves(results: Results, words: Formatter) -> Iterator[Chart]:
    assert results.challenger
    curves = [curve for curve in results.challenger.curves if curve.disagreement][:SHOWN_CURVES]
    for curve in curves:
        span = span_of(value for each in curves for value in chain(each.champion, each.challenger))
        draw = partial(draw_both_curves, curve=curve, span=span)
        yield Chart(draw, sentences.curve(curve, words), (curve.feature,), curve.output)


def _metrics_table(results: Results) -> Iterator[Row]:
    def rows(metrics: dict[str, PairedMetric], column: str | None, group: str | None) -> Iterator[Row]:
        for name, metric in metrics.items():
            both = {"champion": metric.champion, "challenger": metric.challenger}
            yield (
                {"column": column, "group": group, "metric": name}
                | both
                | estimate_cells(metric.difference, "difference")
            )

    if found := results.challenger:
        yield from rows(found.metrics, None, None)
        for breakdown in found.groups:
            for group in breakdown.groups:
                yield from rows(group.metrics, breakdown.columns[0], group.levels[0])


def _swaps_table(results: Results) -> Iterator[Row]:
    for swap in results.challenger.swaps if results.challenger else ():
        outcomes = {key: getattr(swap, key) for key in ("observed", "champion_right", "challenger_right")}
        yield dict(swap) | {key: estimate and estimate.value for key, estimate in outcomes.items()}


def _drivers_table(results: Results) -> Iterator[Row]:
    for driver in results.challenger.drivers if results.challenger else ():
        yield driver.model_dump(exclude={"label"}) | {"difference": driver.difference}


def _curves_table(results: Results) -> Iterator[Row]:
    for curve in results.challenger.curves if results.challenger else ():
        for value, first, second in zip(curve.grid, curve.champion, curve.challenger, strict=True):
            place = {"feature": curve.feature, "class": curve.output, "value": value}
            yield place | {"champion": first, "challenger": second}


def _listed_metrics(results: Results) -> dict[str, PairedMetric]:
    """Those at a threshold that nobody chose are left to the CSV table."""
    assert results.challenger
    is_unchosen = results.model.threshold_is_default and results.challenger.model.threshold_is_default
    return {
        name: each
        for name, each in results.challenger.metrics.items()
        if not (is_unchosen and METRICS[name].needs_decisions)
    }


SECTION = Section(
    "Challenger",
    applies=lambda results: results.challenger,
    charts=[
        ChartKind(
            "challenger_roc", _roc, "The model whose curve lies nearer the top left corner ranks better."
        ),
        ChartKind("challenger_calibration", _calibration, "On the diagonal, predictions match outcomes."),
        ChartKind(
            "challenger_curve",
            _curves,
            "Each model’s average prediction as one input changes. Of the leading inputs that both read, "
            "these are where the two curves differ most in shape.",
        ),
    ],
    tables=[
        Table("challenger", _metrics_table),
        Table("challenger_decisions", _swaps_table),
        Table("challenger_drivers", _drivers_table),
        Table("challenger_curves", _curves_table),
    ],
    view={
        "listed_metrics": _listed_metrics,
        "in_brief": sentences.in_brief,
        "both": sentences.values,
        "difference": sentences.difference,
        "reading": sentences.reading,
        "decisions": sentences.decisions,
        "points": lambda share: f"{100 * share:+z.1f} points".replace("-", wording.MINUS),
    },
)
