"""Sentences on how far the data has moved from the reference."""

from reportgen.common import wording
from reportgen.prose.bins import bin_names
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import TOO_LITTLE, point, quoted
from reportgen.stats.bin_labels import OTHER_PARTS
from reportgen.topics import Results
from reportgen.topics.drift.result import Shift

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


def drift(results: Results, words: Formatter, inputs: list[Shift]) -> Caption:
    judged = [shift for shift in inputs if shift.status in ("stable", "moderate", "large")]
    moved = [shift for shift in judged if shift.status != "stable"]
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
            f"Of the {among}, {wording.count(len(moved), 'has', 'have')} clearly shifted; the "
            "largest such shift "
            f"is in {words.label(str(top.feature))} (PSI {point(top.psi, 'psi')})."
        )
    return Caption("Drift of the inputs", sentence, _against_reference(results, "Population stability index"))


def _largest_move(results: Results, words: Formatter, moved: Shift) -> str:
    at = max(range(len(moved.bins)), key=lambda at: abs(moved.shares[at] - moved.reference_shares[at]))
    before, after, held = moved.reference_shares[at], moved.shares[at], moved.bins[at]
    if wording.percent(before) == wording.percent(after):
        return "Every bin holds about the same share of rows as in the reference."
    is_chance = moved.feature is None and words.in_percent
    where = bin_names(moved.bins, words.unit(moved.feature or ""), in_percent=is_chance)[at].phrase
    if moved.feature is None and held.kind == "missing":
        where = "those without a score"
    elif held.kind == "other" and held.label in OTHER_PARTS:
        where = f"the pooled values {OTHER_PARTS[held.label]}"
    return (
        f"The {'weighted ' if results.data.weight else ''}share of rows changes most for {where}: "
        f"from {wording.percent(before)} in the reference to {wording.percent(after)}."
    )


def shift(results: Results, words: Formatter, moved: Shift) -> Caption:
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
