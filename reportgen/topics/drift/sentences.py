"""Sentences on how far the data has moved from the reference."""

from reportgen.charts.drawing import FigureKey
from reportgen.common import wording
from reportgen.prose.text import point
from reportgen.prose.voice import Caption, Voice, of_key, quoted
from reportgen.stats.bin_labels import OTHER_PARTS
from reportgen.topics.drift.result import Drift, Shift
from reportgen.topics.performance.sentences import TOO_LITTLE

_SHIFTS = {
    "stable": "counts as stable",
    "moderate": "is a moderate shift",
    "large": "is a large shift",
    "insufficient": "rests on too few rows to judge",
    "not_judged": "is not judged, as the reference may be the model’s training data",
}


def _drift(voice: Voice) -> Drift:
    assert voice.results.drift
    return voice.results.drift


def _against_reference(voice: Voice, method: str) -> str:
    data, reference = voice.results.data, voice.results.reference
    against = f" against {reference.rows + reference.rows_unscored:,} in the reference" if reference else ""
    return f"{method} · {wording.count(data.rows + data.rows_unscored)}{against}"


def drift(voice: Voice, key: FigureKey) -> Caption:
    inputs = _drift(voice).inputs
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
            f"is in {voice.label(str(top.feature))} (PSI {point(top.psi, 'psi')})."
        )
    return Caption("Drift of the inputs", sentence, _against_reference(voice, "Population stability index"))


def _largest_move(voice: Voice, moved: Shift) -> str:
    pairs = list(zip(moved.reference_shares, moved.shares, moved.bins, strict=True))
    before, after, held = max(pairs, key=lambda pair: abs(pair[1] - pair[0]))
    if wording.percent(before) == wording.percent(after):
        return "Every bin holds about the same share of rows as in the reference."
    where = voice.bin(moved.feature or "", held)
    if moved.feature is None and voice.results.model.scale == "probability":
        where = wording.in_percent(where)
    if moved.feature is None and held.kind == "missing":
        where = "those without a score"
    elif held.kind == "other" and held.label in OTHER_PARTS:
        where = f"the pooled values {OTHER_PARTS[held.label]}"
    return (
        f"The {'weighted ' if voice.results.data.weight else ''}share of rows changes most for {where}: "
        f"from {wording.percent(before)} in the reference to {wording.percent(after)}."
    )


def shift(voice: Voice, key: FigureKey) -> Caption:
    found = _drift(voice)
    if key.subject:
        moved = next(each for each in found.inputs if (each.feature,) == key.subject)
        title = voice.small_title("shift in its values", key)
    else:
        moved = of_key(key, found.scores)
        title = "Shift in the predictions" + (f" for {quoted(key.output)}" if key.output else "")
    sentence = _largest_move(voice, moved)
    if moved.psi.value is not None:
        sentence += f" The PSI of {point(moved.psi, 'psi')} {_SHIFTS[moved.status]}."
    if moved.approximate:
        sentence += f" {wording.APPROXIMATE}"
    return Caption(title, sentence, _against_reference(voice, wording.count(len(moved.bins), "bin")))
