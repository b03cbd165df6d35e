"""Sentences on what changed since an earlier run."""

import math

from reportgen import wording
from reportgen.render.pages.text import capital, joined, moment, point
from reportgen.results import Comparison


def differ(before: float | None, after: float | None) -> bool:
    """By more than the rounding of one machine against another."""
    return before != after and (
        before is None or after is None or not math.isclose(before, after, rel_tol=1e-7)
    )


def in_brief(comparison: Comparison | None) -> str:
    """What changed since an earlier run, in two or three sentences."""
    if comparison is None:
        return "There is no earlier run to compare with."
    earlier = f"the run of {moment(comparison.before_created)}"
    if comparison.not_comparable:
        return f"Not compared with {earlier}. {capital(comparison.not_comparable).rstrip('.')}."
    names = {"reference": "reference data", "config": "settings"}
    parts = [names.get(part, part) for part in dict.fromkeys(each.part for each in comparison.differences)]
    said = [
        f"Since {earlier}, the {joined(parts)} changed."
        if parts
        else f"No change shows in model, data or settings since {earlier}."
    ]
    clear = [metric for metric in comparison.metrics if metric.clear]
    if clear:
        first, label = clear[0], wording.METRIC_LABELS.get(clear[0].metric, clear[0].metric)
        more = f", and {wording.count(len(clear) - 1, 'other metric')} clearly moved" if clear[1:] else ""
        said.append(
            f"{label} went from {point(first.before, first.metric)} to "
            f"{point(first.after, first.metric)}{more}."
        )
    elif comparison.metrics:
        moved = any(differ(metric.before.value, metric.after.value) for metric in comparison.metrics)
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
    if name not in wording.HIGHER_IS_BETTER | wording.LOWER_IS_BETTER:
        return direction
    is_better = (after > before) == (name in wording.HIGHER_IS_BETTER)
    return f"{direction}, which is {'better' if is_better else 'worse'}"
