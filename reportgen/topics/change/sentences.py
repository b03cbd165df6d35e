"""Sentences on what changed since an earlier run."""

import math

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import capital, joined, moment, point
from reportgen.topics import Results
from reportgen.topics.change.result import Comparison, CurveChange, MetricChange


def differ(before: float | None, after: float | None) -> bool:
    """By more than the rounding of one machine against another."""
    return before != after and (
        before is None or after is None or not math.isclose(before, after, rel_tol=1e-7)
    )


def _is_worse(name: str, before: float | None, after: float | None) -> bool:
    if before is None or after is None:
        return False
    return METRICS[name].better == ("lower" if after > before else "higher")


def _move(change: MetricChange) -> str:
    name = change.metric
    label = METRICS[name].label
    return f"{label} went from {point(change.before, name)} to {point(change.after, name)}"


def in_brief(comparison: Comparison | None) -> str:
    """What changed since an earlier run, in a few sentences."""
    if comparison is None:
        return "There is no earlier run to compare with."
    period = comparison.before_period
    earlier = f"the run for {period}" if period else f"the run of {moment(comparison.before_created)}"
    if comparison.before_named:
        earlier += " (the named baseline)"
    if comparison.not_comparable:
        return f"Not compared with {earlier}. {capital(comparison.not_comparable).rstrip('.')}."
    names = {"reference": "reference data", "config": "settings"}
    parts = [names.get(part, part) for part in dict.fromkeys(each.part for each in comparison.differences)]
    if comparison.figures_only:
        said = [f"Compared with {earlier}, of which only the metrics are at hand."]
    elif parts:
        said = [f"Since {earlier}, the {joined(parts)} changed."]
    else:
        said = [f"No change shows in model, data or settings since {earlier}."]
    moved = [each for each in comparison.metrics if differ(each.before.value, each.after.value)]
    clear = [metric for metric in comparison.metrics if metric.clear]
    if clear:
        # A harmless move of the first metric must not stand for a fall in a later one.
        worse = [each for each in clear if _is_worse(each.metric, each.before.value, each.after.value)]
        moves = list(dict.fromkeys(map(_move, [clear[0], *worse[:1]])))
        others = len(clear) - len(moves)
        more = f", and {wording.count(others, 'other metric')} clearly moved" if others else ""
        said.append(f"{'. '.join(moves)}{more}.")
    elif moved and comparison.rows != "separate":
        said.append(f"{_move(moved[0])}. {wording.UNPAIRED[comparison.rows]}")
    elif comparison.metrics:
        said.append("No metric moved by more than sampling error." if moved else "No metric moved.")
    if comparison.new_findings or comparison.resolved_findings:
        said.append(
            f"Findings: {len(comparison.new_findings):,} new, {len(comparison.resolved_findings):,} resolved."
        )
    return " ".join(said)


def judgement(name: str, before: float, after: float) -> str:
    """
    >>> judgement("brier", 0.1, 0.2), judgement("bias", 2, 1)
    ('higher, which is worse', 'lower')
    """
    direction = "higher" if after > before else "lower"
    if METRICS[name].better is None:
        return direction
    return f"{direction}, which is {'worse' if _is_worse(name, before, after) else 'better'}"


def curve_change(results: Results, words: Formatter, comparison: Comparison, change: CurveChange) -> Caption:
    name = change.feature
    at = max(range(len(change.grid)), key=lambda at: abs(change.after[at] - change.before[at]))
    written = words.predictions([change.before[at], change.after[at]])
    before, after = written(change.before[at]), written(change.after[at])
    place = words.quoted_value(name, change.grid[at])
    sentence = (
        "The two curves are the same, to the digits shown."
        if before == after
        else f"The curves differ most where {words.label(name)} is {place}: "
        f"the average predicted {words.predicted(change.output)} went from {before} to {after}."
    )
    changed = {difference.part for difference in comparison.differences}
    if results.model.sha256 and "data" in changed and "model" not in changed:
        sentence += " The model is the same; the rows differ."
    rows = next((curve.rows for curve in results.effects if curve.feature == name), results.data.rows)
    basis = words.basis("Partial dependence", rows, scale=results.model.scale, output=change.output)
    return Caption(words.small_title("before and after", name, change.output), sentence, f"{basis} (after)")
