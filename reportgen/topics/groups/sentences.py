"""Sentences on how the model treats groups of rows."""

from collections import Counter
from typing import NamedTuple

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Caption
from reportgen.prose.text import either, joined, point, quoted
from reportgen.stats.bin_labels import OTHER
from reportgen.topics import Results
from reportgen.topics.groups.result import Breakdown, Group


class FlagWords(NamedTuple):
    code: str  # of its finding
    note: str  # beside the group's name
    clause: str  # precedes "where ..."


FLAGS: dict[str, FlagWords] = {
    "disparity": FlagWords("disparity", "favoured less often", "The favourable outcome is rarer"),
    "weaker": FlagWords("group_weakness", "weaker performance", "The model's errors are larger"),
    "overpredicted": FlagWords("group_bias", "predicted too high", "Predictions run too high"),
    "underpredicted": FlagWords("group_bias", "predicted too low", "Predictions run too low"),
    "false_positives": FlagWords("error_rate_gap", "more false positives", "False positives are more common"),
    "false_negatives": FlagWords("error_rate_gap", "more false negatives", "False negatives are more common"),
}


def flags(group: Group) -> str:
    return ", ".join(FLAGS[flag].note for flag in group.flags)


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
        return f"Gaps that are both large and beyond chance: {joined(flagged, most=3)}."
    known = Counter(
        name
        for group in breakdown.groups
        for name, found in (group.metrics | {"disparity": group.disparity}).items()
        if found and found.value is not None
    )
    compared = {"disparity": known["disparity"], "higher errors": known["accuracy"] + known["mae"]}
    if breakdown.follows_score:
        compared = {"bias": known["bias"]}
    tested = {what: count for what, count in compared.items() if count > 1}
    which = "" if set(tested.values()) == {len(breakdown.groups)} else " that can be judged"
    return f"No group{which} is flagged for {' or '.join(tested)}." if tested else ""


def _unproven(results: Results, breakdown: Breakdown) -> str:
    """A large difference that is not flagged is no reassurance, so it is named."""
    limit = results.thresholds.get("disparity", 0)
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
        flag = FLAGS[doubted.unconfirmed[0]].note
        return f"A gap for {_named(breakdown, doubted)} ({flag}) is large, but may be chance."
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


def groups(results: Results, breakdown: Breakdown) -> Caption:
    drawn = breakdown.telling_metrics(results.model.task)
    ranges = [text for name in drawn if (text := _range(breakdown, name))][:3]
    sentence = "Fewer than two groups have figures to compare."
    if ranges:
        sentence = " ".join(filter(None, [_standing_out(breakdown), _unproven(results, breakdown), *ranges]))
    reasons = Counter(group.why_unknown() for group in breakdown.groups if not group.sufficient)
    if small := reasons["too few rows"]:
        sentence += f" There are too few rows to judge {wording.count(small, 'group')}."
    if unscored := reasons.total() - small:
        sentence += f" The model can score too few rows to judge {wording.count(unscored, 'group')}."
    rows = sum(group.rows for group in breakdown.groups)
    basis = f"By group, with 95% intervals · {wording.count(rows)}"
    return Caption(f"Results by {joined(map(wording.shorten, breakdown.labels))}", sentence, basis)
