"""The section on what changed since an earlier run."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from reportgen.charts.spec import span_of
from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Section
from reportgen.topics import Results
from reportgen.topics.change import sentences
from reportgen.topics.change.charts.curve_change import draw_curve_change
from reportgen.topics.change.result import Comparison

CHANGED_CURVES = 4


def curve_changes(results: Results, words: Formatter, most: int = CHANGED_CURVES) -> Iterator[Chart]:
    comparison = results.change
    assert comparison
    curves = [curve for curve in comparison.curves if curve.largest > 0][:most]
    span = span_of(value for curve in curves for value in chain(curve.before, curve.after))
    for curve in curves:
        caption = sentences.curve_change(results, words, comparison, curve)
        yield Chart(
            partial(draw_curve_change, change=curve, span=span), caption, (curve.feature,), curve.output
        )


def _anything_moved(change: Comparison) -> bool:
    """Whether a metric or a driver differs from the earlier run's."""
    pairs = [(metric.before.value, metric.after.value) for metric in change.metrics]
    pairs += [(driver.share_before, driver.share_after) for driver in change.drivers]
    return any(sentences.differ(*pair) for pair in pairs)


SECTION = Section(
    "Change since an earlier run",
    applies=lambda results: results.change,
    charts=[
        ChartKind(
            "curve_change",
            curve_changes,
            "Grey is the earlier run’s average prediction; colour is the later run’s.",
        ),
    ],
    view={"anything_moved": _anything_moved, "judgement": sentences.judgement},
)
