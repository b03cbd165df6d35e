"""Sentences on how the model treats groups of rows."""

from reportgen import wording
from reportgen.core.drawing import FigureKey
from reportgen.render.pages.sentences.voice import Caption, Voice, quoted
from reportgen.render.pages.text import joined, point
from reportgen.results import Breakdown, Group

_FLAGS = {
    "disparity": "favoured less often",
    "weaker": "weaker performance",
    "false_positives": "more false positives",
    "false_negatives": "more false negatives",
    "overpredicted": "predicted too high",
    "underpredicted": "predicted too low",
}


def group_metrics(voice: Voice, breakdown: Breakdown) -> list[str]:
    """The metrics that the groups have, the most telling first."""
    names = dict.fromkeys(name for group in breakdown.groups for name in group.metrics)
    return [
        name
        for name in dict.fromkeys((*wording.GROUP_METRICS[voice.results.model.task], *names))
        if name in names
    ]


def flags(group: Group) -> str:
    return ", ".join(_FLAGS[flag] for flag in group.flags)


def _named(breakdown: Breakdown, group: Group) -> str:
    return quoted(", ".join(wording.group_levels(breakdown.labels, group.levels)))


def _range(breakdown: Breakdown, name: str) -> str | None:
    measured = [
        (found, _named(breakdown, group))
        for group in breakdown.groups
        if group.sufficient and (found := group.metrics.get(name)) and found.value is not None
    ]
    measured.sort(key=lambda pair: pair[0].value or 0)
    if len(measured) < 2:
        return None
    label, (low, lowest), (high, highest) = wording.METRIC_LABELS[name], measured[0], measured[-1]
    start, end = point(low, name), point(high, name)
    if start == end:
        return f"{label} is {start} in each group that can be judged."
    return f"{label} ranges from {start} for {lowest} to {end} for {highest}."


def _standing_out(voice: Voice, breakdown: Breakdown) -> str:
    flagged = [f"{_named(breakdown, group)} ({flags(group)})" for group in breakdown.groups if group.flags]
    if flagged:
        more = [f"{len(flagged) - 3:,} more"] if flagged[3:] else []
        return f"Gaps that are both large and beyond chance: {joined(flagged[:3] + more)}."
    tested = ["disparity"] * bool(breakdown.reference) + ["higher errors"] * bool(voice.results.performance)
    return f"No group is flagged for {' or '.join(tested)}." if tested else ""


def _unproven(voice: Voice, breakdown: Breakdown) -> str:
    """A large gap that is not flagged is no reassurance, so it is named."""
    limit = voice.results.thresholds.get("disparity", 0)
    low = [
        (ratio, _named(breakdown, group))
        for group in breakdown.groups
        if group.disparity and (ratio := group.disparity.value) is not None
        if ratio < limit and "disparity" not in group.flags
    ]
    if not low:
        doubted = next((group for group in breakdown.groups if group.unconfirmed), None)
        if doubted is None:
            return ""
        gap = _FLAGS[doubted.unconfirmed[0]]
        return f"A gap for {_named(breakdown, doubted)} ({gap}) is large, but may be chance."
    ratio, name = min(low)
    return (
        f"The disparity ratio of {name} is {wording.metric('disparity', ratio)}, under "
        f"{wording.number(limit)}; "
        "with these rows and this many comparisons, chance cannot be ruled out."
    )


def groups(voice: Voice, key: FigureKey) -> Caption:
    breakdown = next(each for each in voice.results.groups if tuple(each.columns) == key.subject)
    drawn = wording.GROUP_METRICS[voice.results.model.task]
    ranges = [text for name in drawn if (text := _range(breakdown, name))][:3]
    sentence = "Too few groups have enough rows to compare."
    if ranges:
        sentence = " ".join(
            filter(None, [_standing_out(voice, breakdown), _unproven(voice, breakdown), *ranges])
        )
    if small := sum(not group.sufficient for group in breakdown.groups):
        sentence += f" There are too few rows to judge {wording.count(small, 'group')}."
    rows = sum(group.rows for group in breakdown.groups)
    basis = f"By group, with 95% intervals · {wording.count(rows)}"
    return Caption(f"Results by {joined(map(wording.shorten, breakdown.labels))}", sentence, basis)
