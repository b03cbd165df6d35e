"""Sentences on groups of rows, and on how the data has moved."""

from reportgen import wording
from reportgen.core.drawing import FigureKey
from reportgen.render.pages.sentences.performance import TOO_LITTLE
from reportgen.render.pages.sentences.voice import Caption, Voice, of_key, quoted
from reportgen.render.pages.text import alike, capital, joined, point, shorten
from reportgen.results import Breakdown, Drift, Shift

_RANGED = {
    "selection_rate": "the selection rate",
    "mean_prediction": "the mean prediction",
    "false_positive_rate": "the false-positive rate",
    "accuracy": "accuracy",
    "rmse": "RMSE",
}
_SHIFTS = {
    "stable": "counts as stable",
    "moderate": "is a moderate shift",
    "large": "is a large shift",
    "insufficient": "rests on too few rows to judge",
    "not_judged": "is not judged, as the reference may be the model’s training data",
}


def _range(breakdown: Breakdown, name: str) -> str | None:
    measured = sorted(
        (value, quoted(", ".join(group.levels)))
        for group in breakdown.groups
        if group.sufficient and name in group.metrics and (value := group.metrics[name].value) is not None
    )
    if len(measured) < 2:
        return None
    (low, lowest), (high, highest) = measured[0], measured[-1]
    written = alike([low, high], percent=name in wording.SHARE_METRICS)
    if written(low) == written(high):
        return f"{_RANGED[name]} is {written(low)} in each group that can be judged"
    return f"{_RANGED[name]} ranges from {written(low)} for {lowest} to {written(high)} for {highest}"


def groups(voice: Voice, key: FigureKey) -> Caption:
    breakdown = next(each for each in voice.results.groups if tuple(each.columns) == key.subject)
    ranges = [text for name in _RANGED if (text := _range(breakdown, name))][:2]
    sentence = capital("; ".join(ranges)) + "." if ranges else "Too few groups have enough rows to compare."
    if small := sum(not group.sufficient for group in breakdown.groups):
        sentence += f" {wording.count(small, 'group is', 'groups are')} too small to judge."
    rows = sum(group.rows for group in breakdown.groups)
    basis = f"By group, with 95% intervals · {wording.count(rows)}"
    if breakdown.selected_class is not None:
        basis += f" · selection rate: share of rows decided as {quoted(breakdown.selected_class)}"
    return Caption(f"Results by {joined(map(shorten, breakdown.labels))}", sentence, basis)


def _drift(voice: Voice) -> Drift:
    assert voice.results.drift
    return voice.results.drift


def _against_reference(voice: Voice, method: str) -> str:
    data, reference = voice.results.data, voice.results.reference
    against = f" against {reference.rows:,} in the reference" if reference else ""
    return f"{method} · {wording.count(data.rows)}{against}"


def drift(voice: Voice, key: FigureKey) -> Caption:
    inputs = _drift(voice).inputs
    judged = [shift for shift in inputs if shift.status in ("stable", "moderate", "large")]
    moved = [shift for shift in judged if shift.status != "stable"]
    among = wording.count(len(judged), "input") + (
        " that could be judged" if len(judged) < len(inputs) else ""
    )
    if not judged:
        sentence = TOO_LITTLE
    elif not moved:
        sentence = f"No clear shift shows in the {among}."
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
    return (
        f"The share of rows changes most for {voice.bin(held)}: "
        f"from {wording.percent(before)} in the reference to {wording.percent(after)}."
    )


def shift(voice: Voice, key: FigureKey) -> Caption:
    found = _drift(voice)
    if key.subject:
        moved = next(each for each in found.inputs if (each.feature,) == key.subject)
        title = voice.label(key.subject[0])
    else:
        moved = of_key(key, found.scores)
        title = f"Predicted {voice.outcome(moved.output)}"
    sentence = _largest_move(voice, moved)
    if moved.psi.value is not None:
        sentence += f" The PSI of {point(moved.psi, 'psi')} {_SHIFTS[moved.status]}."
    return Caption(title, sentence, _against_reference(voice, wording.count(len(moved.bins), "bin")))
