"""Sentences on groups of rows, and on how the data has moved."""

from reportgen import wording
from reportgen.core.drawing import FigureKey
from reportgen.render.pages.sentences.performance import TOO_LITTLE
from reportgen.render.pages.sentences.voice import Caption, Voice, of_key, quoted
from reportgen.render.pages.text import joined, point, shorten
from reportgen.results import Breakdown, Drift, Group, Shift

_TELLING = {
    "binary": ("selection_rate", "false_positive_rate", "false_negative_rate", "roc_auc", "accuracy"),
    "multiclass": ("selection_rate", "accuracy", "log_loss", "mean_prediction"),
    "regression": ("mean_prediction", "bias", "mae", "selection_rate", "rmse"),
}
_FLAGS = {
    "disparity": "favoured less often",
    "weaker": "weaker performance",
    "false_positives": "more false positives",
    "false_negatives": "more false negatives",
    "overpredicted": "predicted too high",
    "underpredicted": "predicted too low",
}
_SHIFTS = {
    "stable": "counts as stable",
    "moderate": "is a moderate shift",
    "large": "is a large shift",
    "insufficient": "rests on too few rows to judge",
    "not_judged": "is not judged, as the reference may be the model’s training data",
}


def group_metrics(voice: Voice, breakdown: Breakdown) -> list[str]:
    """The metrics that the groups have, the most telling first."""
    names = dict.fromkeys(name for group in breakdown.groups for name in group.metrics)
    return [name for name in dict.fromkeys((*_TELLING[voice.results.model.task], *names)) if name in names]


def flags(group: Group) -> str:
    return ", ".join(_FLAGS[flag] for flag in group.flags)


def _named(group: Group) -> str:
    return quoted(", ".join(group.levels))


def _range(breakdown: Breakdown, name: str) -> str | None:
    measured = sorted(
        (value, _named(group))
        for group in breakdown.groups
        if group.sufficient and name in group.metrics and (value := group.metrics[name].value) is not None
    )
    if len(measured) < 2:
        return None
    label, (low, lowest), (high, highest) = wording.METRIC_LABELS[name], measured[0], measured[-1]
    start, end = wording.metric(name, low), wording.metric(name, high)
    if start == end:
        return f"{label} is {start} in each group that can be judged."
    return f"{label} ranges from {start} for {lowest} to {end} for {highest}."


def _standing_out(voice: Voice, breakdown: Breakdown) -> str:
    flagged = [f"{_named(group)} ({flags(group)})" for group in breakdown.groups if group.flags]
    if flagged:
        more = [f"{len(flagged) - 3:,} more"] if flagged[3:] else []
        return f" Gaps that are both large and beyond chance: {joined(flagged[:3] + more)}."
    tested = ["disparity"] * bool(breakdown.reference) + ["higher errors"] * bool(voice.results.performance)
    return f" No group is flagged for {' or '.join(tested)}." if tested else ""


def _unproven_disparity(voice: Voice, breakdown: Breakdown) -> str:
    """A low ratio that is not flagged is no reassurance, so it is named."""
    limit = voice.results.thresholds.get("disparity", 0)
    low = [
        (ratio, _named(group))
        for group in breakdown.groups
        if group.disparity and (ratio := group.disparity.value) is not None
        if ratio < limit and "disparity" not in group.flags
    ]
    if not low:
        return ""
    ratio, name = min(low)
    return (
        f" The disparity ratio of {name} is {wording.metric('disparity', ratio)}, under "
        f"{wording.number(limit)}; "
        "with these rows and this many comparisons, chance cannot be ruled out."
    )


def groups(voice: Voice, key: FigureKey) -> Caption:
    breakdown = next(each for each in voice.results.groups if tuple(each.columns) == key.subject)
    ranges = [text for name in group_metrics(voice, breakdown)[:2] if (text := _range(breakdown, name))]
    sentence = "Too few groups have enough rows to compare."
    if ranges:
        sentence = " ".join(ranges) + _standing_out(voice, breakdown) + _unproven_disparity(voice, breakdown)
    if small := sum(not group.sufficient for group in breakdown.groups):
        sentence += f" {wording.count(small, 'group is', 'groups are')} too small to judge."
    rows = sum(group.rows for group in breakdown.groups)
    basis = f"By group, with 95% intervals · {wording.count(rows)}"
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
        title = voice.small_title("shift in its values", key)
    else:
        moved = of_key(key, found.scores)
        title = "Shift in the predictions" + (f" for {quoted(key.output)}" if key.output else "")
    sentence = _largest_move(voice, moved)
    if moved.psi.value is not None:
        sentence += f" The PSI of {point(moved.psi, 'psi')} {_SHIFTS[moved.status]}."
    return Caption(title, sentence, _against_reference(voice, wording.count(len(moved.bins), "bin")))
