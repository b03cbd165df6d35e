"""The section on how far the data has moved from the reference."""

from collections.abc import Iterator
from functools import partial

from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.sections.classes import detailed_classes
from reportgen.topics import Results
from reportgen.topics.drift import sentences
from reportgen.topics.drift.charts.drift import draw_drift
from reportgen.topics.drift.charts.shift import draw_shift
from reportgen.topics.drift.result import Drift, Shift

DRIFT_ROWS = 15
SHIFTED_INPUTS = 5


def _has_shifted(shift: Shift) -> bool:
    return shift.status in ("moderate", "large")


def _scores(results: Results, drift: Drift) -> list[Shift]:
    detailed = detailed_classes(results)
    return [shift for shift in drift.scores if shift.output in detailed]


def _overview(results: Results, words: Formatter) -> Iterator[Chart]:
    drift = results.drift
    assert drift
    shifted_first = sorted(drift.inputs, key=lambda shift: not _has_shifted(shift))
    kept = [str(shift.feature) for shift in shifted_first[:DRIFT_ROWS]]
    if shifts := _scores(results, drift) + [shift for shift in drift.inputs if shift.feature in kept]:
        guides = results.thresholds["drift"], results.thresholds["large_drift"]
        draw = partial(draw_drift, shifts=shifts, left_out=len(drift.inputs) - len(kept), guides=guides)
        yield Chart(draw, sentences.drift(results, words, drift.inputs), features=kept)


def _shifts(results: Results, words: Formatter) -> Iterator[Chart]:
    drift = results.drift
    assert drift
    for shift in _scores(results, drift) + list(filter(_has_shifted, drift.inputs))[:SHIFTED_INPUTS]:
        if shift.bins:
            subject = () if shift.feature is None else (shift.feature,)
            caption = sentences.shift(results, words, shift)
            yield Chart(partial(draw_shift, shift=shift), caption, subject, shift.output)


def _notable(inputs: list[Shift]) -> list[Shift]:
    return [
        shift
        for shift in inputs
        if _has_shifted(shift) or shift.new_level_rows or shift.new_gap_rows or shift.surges
    ]


def _drift_table(results: Results) -> Iterator[Row]:
    for shift in (*results.drift.scores, *results.drift.inputs) if results.drift else ():
        more = shift.model_dump(
            include={"noise", "status", "importance_share", "new_level_rows", "new_gap_rows"}
        )
        yield {
            "feature": shift.feature or "(score)",
            "output": shift.output,
            **estimate_cells(shift.psi, "psi"),
            **more,
        }


SECTION = Section(
    "Drift",
    applies=lambda results: results.drift,
    charts=[
        ChartKind(
            "drift",
            _overview,
            "The population stability index (PSI) is 0 when two distributions match. The dashed lines are "
            "rules of thumb for a moderate and a large shift; the grey bar is what sampling alone would "
            "give. Drift does not prove that performance is worse.",
        ),
        ChartKind(
            "shift",
            _shifts,
            "Grey is the share of reference rows in each bin; colour is the share in this data.",
            thinned="second",
        ),
    ],
    tables=[Table("drift", _drift_table)],
    view={"notable": _notable},
)
