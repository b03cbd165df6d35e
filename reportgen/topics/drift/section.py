"""The section on how far the data has moved from the reference."""

from collections.abc import Iterator
from functools import partial

from reportgen.common import wording
from reportgen.prose.bins import bin_names
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import TOO_LITTLE, point, quoted
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.sections.classes import detailed_classes
from reportgen.stats.bin_labels import OTHER_PARTS
from reportgen.topics import Results
from reportgen.topics.drift.charts.drift import draw_drift
from reportgen.topics.drift.charts.shift import draw_shift
from reportgen.topics.drift.result import Drift, Shift

DRIFT_ROWS = 15
SHIFTED_INPUTS = 5


_SHIFTS = {
    "stable": "counts as stable",
    "moderate": "is a moderate shift",
    "large": "is a large shift",
    "insufficient": "rests on too few rows to judge",
    "not_judged": "is not judged, as the reference may be the model’s training data",
}


def _against_reference(results: Results, method: str) -> str:
    data, reference = results.data, results.reference
    against = f" against {reference.rows + reference.rows_unscored:,} in the reference" if reference else ""
    return f"{method} · {wording.count(data.rows + data.rows_unscored)}{against}"


def _overview_caption(results: Results, words: Formatter, inputs: list[Shift]) -> Caption:
    judged = [shift for shift in inputs if shift.status in ("stable", "moderate", "large")]
    moved = [shift for shift in judged if shift.has_shifted]
    among = wording.count(len(judged), "input") + (
        " that could be judged" if len(judged) < len(inputs) else ""
    )
    if not judged:
        sentence = TOO_LITTLE
    elif not moved and any(shift.surges for shift in inputs):
        sentence = (
            f"The index shows no clear shift in the {among}, but the table names changes that it misses."
        )
    elif not moved:
        sentence = f"There is no clear shift in the {among}."
    else:
        top = max(moved, key=lambda shift: shift.psi.value or 0)
        sentence = (
            f"Of the {among}, {wording.count(len(moved), 'has', 'have')} clearly shifted; "
            f"the largest such shift is in {words.label(str(top.feature))} (PSI {point(top.psi, 'psi')})."
        )
    return Caption("Drift of the inputs", sentence, _against_reference(results, "Population stability index"))


def _largest_move(results: Results, words: Formatter, moved: Shift) -> str:
    at = max(range(len(moved.bins)), key=lambda at: abs(moved.shares[at] - moved.reference_shares[at]))
    before, after, held = moved.reference_shares[at], moved.shares[at], moved.bins[at]
    if wording.percent(before) == wording.percent(after):
        return "Every bin holds about the same share of rows as in the reference."
    is_probability = moved.feature is None and words.in_percent
    where = bin_names(moved.bins, words.unit(moved.feature or ""), in_percent=is_probability)[at].phrase
    if moved.feature is None and held.kind == "missing":
        where = "those without a score"
    elif held.kind == "other" and held.label in OTHER_PARTS:
        where = f"the pooled values {OTHER_PARTS[held.label]}"
    return (
        f"The {'weighted ' if results.data.weight else ''}share of rows changes most for {where}: "
        f"from {wording.percent(before)} in the reference to {wording.percent(after)}."
    )


def _shift_caption(results: Results, words: Formatter, moved: Shift) -> Caption:
    if moved.feature is not None:
        title = words.small_title("shift in its values", moved.feature, moved.output)
    else:
        output = words.named_class(moved.output)
        title = "Shift in the predictions" + (f" for {quoted(output)}" if output else "")
    sentence = _largest_move(results, words, moved)
    if moved.psi.value is not None:
        sentence += f" The PSI of {point(moved.psi, 'psi')} {_SHIFTS[moved.status]}."
    if moved.approximate:
        sentence += f" {wording.APPROXIMATE}"
    return Caption(title, sentence, _against_reference(results, wording.count(len(moved.bins), "bin")))


def _scores(results: Results, drift: Drift) -> list[Shift]:
    detailed = detailed_classes(results)
    return [shift for shift in drift.scores if shift.output in detailed]


def _overview(results: Results, words: Formatter) -> Iterator[Chart]:
    drift = results.drift
    assert drift
    shifted_first = sorted(drift.inputs, key=lambda shift: not shift.has_shifted)
    kept = [str(shift.feature) for shift in shifted_first[:DRIFT_ROWS]]
    if shifts := _scores(results, drift) + [shift for shift in drift.inputs if shift.feature in kept]:
        guides = results.thresholds["drift"], results.thresholds["large_drift"]
        draw = partial(draw_drift, shifts=shifts, left_out=len(drift.inputs) - len(kept), guides=guides)
        yield Chart(draw, _overview_caption(results, words, drift.inputs), features=kept)


def _shifts(results: Results, words: Formatter) -> Iterator[Chart]:
    drift = results.drift
    assert drift
    shifted = [shift for shift in drift.inputs if shift.has_shifted]
    for shift in _scores(results, drift) + shifted[:SHIFTED_INPUTS]:
        if shift.bins:
            subject = () if shift.feature is None else (shift.feature,)
            caption = _shift_caption(results, words, shift)
            draw = partial(draw_shift, shift=shift, is_negated=results.model.is_negated)
            yield Chart(draw, caption, subject, shift.output)


def _notable(inputs: list[Shift]) -> list[Shift]:
    return [
        each for each in inputs if each.has_shifted or each.new_level_rows or each.new_gap_rows or each.surges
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


def _bins_table(results: Results) -> Iterator[Row]:
    for shift in (*results.drift.scores, *results.drift.inputs) if results.drift else ():
        for held, before, now in zip(shift.bins, shift.reference_shares, shift.shares, strict=False):
            place = {"feature": shift.feature or "(score)", "output": shift.output, "bin": held.label}
            yield place | {"reference_share": before, "share": now}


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
    tables=[Table("drift", _drift_table), Table("drift_bins", _bins_table)],
    view={"notable": _notable},
)
