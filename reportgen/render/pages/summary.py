"""Page one: what goes on it, cut to fit a single page."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from reportgen import wording
from reportgen.render.pages.sentences import attributions, effects
from reportgen.render.pages.sentences.voice import Voice, quoted
from reportgen.render.pages.statements import plain
from reportgen.render.pages.text import capital, clip, joined, moment, point
from reportgen.results import Check, Comparison, Finding, Metric, Status
from reportgen.wording import shorten, width

# Millimetres, as print.css sets them. A test fills every part to its limit on both page sizes.
_FREE_HEIGHT = {"A4": 107, "Letter": 89}  # beside the parts that every summary has
_LINE, _TITLE_LINE, _FINDING, _DRIVER = 4.4, 8.5, 2.6, 2.2
_LETTERS_PER_LINE, _DRIVER_LETTERS = 118, 28
_BETTER = dict.fromkeys(
    ("roc_auc", "average_precision", "accuracy", "precision", "recall", "ks", "r2"), 1
) | dict.fromkeys(("log_loss", "brier", "rmse", "mae", "poisson_deviance"), -1)
_UNITS = {"probability": " (points)", "log_odds": " (log-odds)", "log": " (log)", "margin": " (raw score)"}
_LABEL = "AUTHOR’S STATEMENTS "
_MOST_FINDINGS, _FEWEST_DRIVERS, _MOST_DRIVERS, _MOST_CHECKS, _MOST_DOUBTS = 5, 3, 8, 5, 3


@dataclass(frozen=True)
class Driver:
    label: str
    share: float
    course: str


@dataclass(frozen=True)
class Summary:
    title: str
    description: str
    intended_use: str
    verdict: str
    failing: list[tuple[str, str]]
    more_failing: int
    limits: str
    findings: list[tuple[Finding, str, str]]  # with its title and next step, shortened
    doubts: list[str]
    drivers: list[Driver]
    change: str
    spare_mm: float


def verdict(checks: Sequence[Check]) -> str:
    """The checks' outcome in one line."""
    tally = Counter(check.status for check in checks)
    if not checks:
        return "No checks were set"
    if tally["passed"] == len(checks):
        return "The only check passed" if len(checks) == 1 else f"All {len(checks):,} checks passed"
    words: dict[Status, str] = {
        "failed": "failed",
        "error": "could not be evaluated",
        "passed": "passed",
        "waived": "waived",
        "skipped": "skipped",
    }
    (first, times), *others = [(words[status], n) for status in words if (n := tally[status])]
    return ", ".join(
        [
            f"{times:,} of {wording.count(len(checks), 'check')} {first}",
            *(f"{n:,} {word}" for word, n in others),
        ]
    )


def in_brief(voice: Voice, name: str) -> str:
    """How the prediction responds to an input: by its curve, or else by its SHAP values."""
    results = voice.results
    multiclass = results.model.task == "multiclass"
    if curves := [curve for curve in results.effects if curve.feature == name]:
        curve = max(curves, key=effects.height)
        course, output = effects.course(voice, curve), curve.output
        text = course.in_brief()
        if len(course.grid) < len(curve.grid):
            text += f"; {course.height(curve.mean[-1])} if missing"
    else:
        summary = max(results.shap, key=lambda summary: summary.importance.get(name, 0))
        points = next((points for points in summary.points if points.feature == name), None)
        if not points or not points.bins:
            return ""
        subject = "contribution" + _UNITS.get(summary.scale, "")
        text = f"{subject} {attributions.course(voice, points, summary.scale).in_brief()}"
        output = summary.output
    text = text.removeprefix("is ")
    return f"Class {quoted(str(output))}: {text}" if multiclass else capital(text)


def differ(before: float | None, after: float | None) -> bool:
    """By more than the rounding of one machine against another."""
    return before != after and (
        before is None or after is None or not math.isclose(before, after, rel_tol=1e-7)
    )


def change(comparison: Comparison | None) -> str:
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
    if name not in _BETTER:
        return direction
    return f"{direction}, which is {'better' if _BETTER[name] * (after - before) > 0 else 'worse'}"


def lacks_skill(name: str, metric: Metric) -> bool:
    """Whether a headline metric is no better than that of a model that ignores its inputs."""
    if metric.value is None or metric.baseline is None or name not in _BETTER:
        return False
    return _BETTER[name] * (metric.value - metric.baseline) <= 0


def _height(text: str, share_of_line: float = 1.0) -> float:
    return _LINE * math.ceil(width(text) / (_LETTERS_PER_LINE * share_of_line))


def _driver_label(label: str, brevity: float) -> str:
    """On two lines if it has words that can wrap, else on one."""
    wraps = max(map(width, label.split()), default=0) < _DRIVER_LETTERS / 2
    return shorten(label, max(round(1.7 * _DRIVER_LETTERS * brevity * wraps), _DRIVER_LETTERS))


def _taken(heights: Sequence[float], fewest: int, room: float) -> int:
    """How many items to show: the first `fewest`, which are paid for, and those that fit in `room`."""
    return fewest + sum(used <= room for used in accumulate(heights[fewest:]))


def _fitted(voice: Voice, room: float, brevity: float) -> Summary:
    """The summary with its texts cut to `brevity` of their usual limit."""
    results = voice.results

    def cut(text: str, letters: int) -> str:
        return clip(text, round(letters * brevity))

    title = cut(results.title, 120)
    description, use = (
        cut(plain(results.declared.get(key, "")), 300) for key in ("description", "intended_use")
    )
    changed = cut(change(results.change), 340)
    checks = [check for check in results.checks if check.status in ("failed", "error")]
    failing = [
        (cut(check.name, 90), cut(check.detail, 220)) for check in checks[: round(_MOST_CHECKS * brevity)]
    ]
    more_failing = len(checks) - len(failing)
    doubts = [cut(doubt.text, 330) for doubt in results.doubts[:_MOST_DOUBTS]]
    limits = cut("; ".join(f"{check.name} {check.limit}" for check in results.checks), 200)
    findings = [
        (each, cut(each.title, 180), cut(each.next_step, 220)) for each in results.findings[:_MOST_FINDINGS]
    ]
    shares = [(name, share) for name, share in results.importance_shares().items() if share > 0]
    drivers = [
        Driver(_driver_label(voice.full_label(name), brevity), share, cut(in_brief(voice, name), 170))
        for name, share in shares[:_MOST_DRIVERS]
    ]

    room -= (
        _TITLE_LINE * (math.ceil(width(title) / 42) - 1)
        + sum(_height(_LABEL + text, 0.85) for text in (description, use) if text)
        + _height(changed)
    )
    room -= sum(_height(f"{name}. {detail}", 0.9) for name, detail in failing) or _height(
        _LABEL + limits, 0.9
    )
    driver_heights = [
        _DRIVER + max(_height(each.label, 0.24), _height(each.course, 0.53)) for each in drivers
    ]
    finding_heights = [
        _FINDING + _height(heading, 0.78) + _height(step, 0.84) for _, heading, step in findings
    ]
    doubt_heights = [_FINDING + _height(text, 0.84) for text in doubts]
    room -= _LINE * bool(more_failing) + sum(doubt_heights[:1])
    room -= sum(driver_heights[:_FEWEST_DRIVERS]) + sum(finding_heights[:1] or [_LINE])
    findings = findings[: _taken(finding_heights, 1, room)]
    room -= sum(finding_heights[1 : len(findings)])
    doubts = doubts[: _taken(doubt_heights, 1, room)]
    room -= sum(doubt_heights[1 : len(doubts)])
    drivers = drivers[: _taken(driver_heights, _FEWEST_DRIVERS, room)]
    room -= sum(driver_heights[_FEWEST_DRIVERS : len(drivers)])
    return Summary(
        title,
        description,
        use,
        verdict(results.checks),
        failing,
        more_failing,
        limits,
        findings,
        doubts,
        drivers,
        changed,
        room,
    )


def summarise(voice: Voice, page_size: str, notices: Sequence[str]) -> Summary:
    """Later sections give in full whatever is cut short here."""
    room = _FREE_HEIGHT[page_size] - sum(_height(notice, 0.9) + 4 for notice in notices)
    for brevity in (1, 0.7, 0.5, 0.3):
        summary = _fitted(voice, room, brevity)
        if summary.spare_mm >= 0:
            break
    return summary
