"""The section on actual against expected."""

from collections.abc import Iterator
from functools import partial

from reportgen.common import wording
from reportgen.prose.formatter import Caption, Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.topics import Results
from reportgen.topics.pricing import sentences
from reportgen.topics.pricing.charts.lift import draw_lift
from reportgen.topics.pricing.result import Factor, Totals


def _lift(results: Results, words: Formatter) -> Iterator[Chart]:
    if results.pricing and results.performance and (bands := results.performance.gains[::-1]):
        actual, expected = [band.observed for band in bands], [band.predicted or 0.0 for band in bands]
        write = words.predictions([actual[0], actual[-1], expected[0], expected[-1]])
        sentence = (
            f"From the lowest band to the highest, the actual rate goes from {write(actual[0])} to "
            f"{write(actual[-1])}, and the expected from {write(expected[0])} to {write(expected[-1])}."
        )
        draw = partial(
            draw_lift, actual=actual, expected={"Expected": expected}, across="Band of the prediction"
        )
        basis = words.basis("Bins of the prediction", sum(band.rows for band in bands))
        yield Chart(draw, Caption("Lift", sentence, basis))


def _double_lift(results: Results, words: Formatter) -> Iterator[Chart]:
    if results.pricing and (bands := results.pricing.double_lift):
        draw = partial(
            draw_lift,
            actual=[band.actual / band.exposure for band in bands],
            expected={
                "Champion": [band.expected / band.exposure for band in bands],
                "Challenger": [band.challenger_expected / band.exposure for band in bands],
            },
            across="Band of challenger over champion",
        )
        basis = words.basis("Bins of the two predictions’ ratio", sum(band.rows for band in bands))
        yield Chart(draw, Caption("Double lift", sentences.double_lift(bands), basis))


def _by_importance(results: Results) -> list[Factor]:
    assert results.pricing
    shares = results.importance_shares()
    return sorted(results.pricing.factors, key=lambda factor: -shares.get(factor.feature, 0.0))


def _amounts(totals: Totals) -> wording.Format:
    return wording.alike([totals.actual / 10, totals.expected / 10])


def _cells(band: Totals) -> Row:
    ratio = {"actual_to_expected": band.ratio.value, "low": band.ratio.low, "high": band.ratio.high}
    return band.model_dump(exclude={"bin", "ratio"}) | ratio


def _factors_table(results: Results) -> Iterator[Row]:
    for factor in results.pricing.factors if results.pricing else ():
        yield from (
            {"factor": factor.feature, "band": band.bin.label} | _cells(band) for band in factor.bands
        )


def _double_lift_table(results: Results) -> Iterator[Row]:
    for number, band in enumerate(results.pricing.double_lift if results.pricing else (), 1):
        yield {"band": number} | _cells(band)


SECTION = Section(
    "Actual and expected",
    applies=lambda results: results.pricing,
    charts=[
        ChartKind("lift", _lift, "The steeper the dots, the better the model tells risks apart."),
        ChartKind(
            "double_lift",
            _double_lift,
            "The models differ most at either end. The better one follows the dots there.",
        ),
    ],
    tables=[Table("actual_to_expected", _factors_table), Table("double_lift", _double_lift_table)],
    view={"in_brief": sentences.in_brief, "by_importance": _by_importance, "amounts": _amounts},
)
