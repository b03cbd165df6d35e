"""Sentences on how the model treats groups of rows."""

from collections import Counter

from reportgen.charts.drawing import FigureKey
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.text import either, joined, point
from reportgen.prose.voice import Caption, Voice, quoted
from reportgen.stats.bin_labels import OTHER
from reportgen.topics.groups.result import Breakdown, Group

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
    telling = breakdown.telling_metrics(voice.results.model.task)
    return [name for name in dict.fromkeys((*telling, *names)) if name in names]


def flags(group: Group) -> str:
    return ", ".join(_FLAGS[flag] for flag in group.flags)


def name_of(breakdown: Breakdown, group: Group) -> str:
    if group.levels == [OTHER] * 2:
        return "other combinations"
    return ", ".join(wording.group_levels(breakdown.labels, group.levels))


def _named(breakdown: Breakdown, group: Group) -> str:
    return quoted(name_of(breakdown, group))


def _range(breakdown: Breakdown, name: str) -> str | None:
    measured = [
        (found, _named(breakdown, group))
        for group in breakdown.groups
        if group.sufficient and (found := group.metrics.get(name)) and found.value is not None
    ]
    measured.sort(key=lambda pair: pair[0].value or 0)
    if len(measured) < 2:
        return None
    label, low, high = METRICS[name].label, measured[0][0], measured[-1][0]
    lowest, highest = (
        either([who for found, who in measured if found.value == end.value]) for end in (low, high)
    )
    start, end = point(low, name), point(high, name)
    if start == end:
        return f"{label} is {start} in each group that can be judged."
    return f"{label} ranges from {start} for {lowest} to {end} for {highest}."


def _standing_out(breakdown: Breakdown) -> str:
    flagged = [f"{_named(breakdown, group)} ({flags(group)})" for group in breakdown.groups if group.flags]
    if flagged:
        more = [f"{len(flagged) - 3:,} more"] if flagged[3:] else []
        return f"Gaps that are both large and beyond chance: {joined(flagged[:3] + more)}."
    known = Counter(
        name
        for group in breakdown.groups
        for name, figure in (group.metrics | {"disparity": group.disparity}).items()
        if figure and figure.value is not None
    )
    compared = {"disparity": known["disparity"], "higher errors": known["accuracy"] + known["mae"]}
    if breakdown.follows_score:
        compared = {"bias": known["bias"]}
    tested = {gap: count for gap, count in compared.items() if count > 1}
    which = "" if set(tested.values()) == {len(breakdown.groups)} else " that can be judged"
    return f"No group{which} is flagged for {' or '.join(tested)}." if tested else ""


def _unproven(voice: Voice, breakdown: Breakdown) -> str:
    """A large gap that is not flagged is no reassurance, so it is named."""
    limit = voice.results.thresholds.get("disparity", 0)
    low = [
        (ratio, _named(breakdown, group))
        for group in breakdown.groups
        if group.disparity and (ratio := group.disparity.value) is not None
        if round(ratio, 12) < limit and "disparity" not in group.flags and not breakdown.follows_score
    ]
    if not low:
        doubted = next((group for group in breakdown.groups if group.unconfirmed), None)
        if doubted is None:
            return ""
        gap = _FLAGS[doubted.unconfirmed[0]]
        return f"A gap for {_named(breakdown, doubted)} ({gap}) is large, but may be chance."
    ratio, name = min(low)
    return (
        f"The disparity ratio of {name} is {wording.below(ratio, limit)}, under "
        f"{wording.number(limit, 10)}; "
        "with these rows and this many comparisons, chance cannot be ruled out."
    )


def notes(breakdown: Breakdown) -> list[str]:
    """What a reader of the table needs to know."""
    said = []
    if breakdown.follows_score:
        said.append(
            "These are bands of the model’s own score, so selection and error rates differ by construction."
        )
    if breakdown.levels_left_out:
        levels = wording.count(breakdown.levels_left_out, "further level is", "further levels are")
        said.append(f"{levels} pooled as “other”.")
    if pooled := [_named(breakdown, group) for group in breakdown.groups if group.rows_pooled]:
        said.append(
            f"In {joined(pooled)}, a group too small to judge is pooled with a larger one. Otherwise the "
            "total minus the other groups would reveal it."
        )
    if any(group.withheld for group in breakdown.groups):
        said.append("Withheld figures would reveal a few rows, if other figures were subtracted from them.")
    return said


def groups(voice: Voice, key: FigureKey) -> Caption:
    breakdown = next(each for each in voice.results.groups if tuple(each.columns) == key.subject)
    drawn = breakdown.telling_metrics(voice.results.model.task)
    ranges = [text for name in drawn if (text := _range(breakdown, name))][:3]
    sentence = "Fewer than two groups have figures to compare."
    if ranges:
        sentence = " ".join(filter(None, [_standing_out(breakdown), _unproven(voice, breakdown), *ranges]))
    reasons = Counter(group.why_unknown() for group in breakdown.groups if not group.sufficient)
    if small := reasons["too few rows"]:
        sentence += f" There are too few rows to judge {wording.count(small, 'group')}."
    if unscored := reasons.total() - small:
        sentence += f" The model can score too few rows to judge {wording.count(unscored, 'group')}."
    rows = sum(group.rows for group in breakdown.groups)
    basis = f"By group, with 95% intervals · {wording.count(rows)}"
    return Caption(f"Results by {joined(map(wording.shorten, breakdown.labels))}", sentence, basis)
