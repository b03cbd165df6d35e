"""Page one: what goes on it, cut to fit a single page."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen import wording
from reportgen.render.pages.sentences import attributions, effects
from reportgen.render.pages.sentences.voice import Voice, quoted
from reportgen.render.pages.statements import plain
from reportgen.render.pages.text import capital, clip, day, joined, point, width
from reportgen.results import Check, Comparison, Finding, Results

# Millimetres, as print.css sets them. A test fills every part to its limit on both page sizes.
_FREE_HEIGHT = {"A4": 112, "Letter": 94}  # beside the parts that every summary has
_LINE, _TITLE_LINE, _FINDING, _DRIVER = 4.4, 8.5, 2.6, 2.2
_LETTERS_PER_LINE = 118
_MOST_FINDINGS, _FEWEST_DRIVERS, _MOST_DRIVERS, _MOST_CHECKS = 5, 3, 8, 3


@dataclass(frozen=True)
class Driver:
    label: str
    share: float
    course: str


@dataclass(frozen=True)
class Summary:
    description: str
    verdict: str
    failing: list[tuple[str, str]]
    findings: list[tuple[Finding, str, str]]  # with its title and next step, shortened
    drivers: list[Driver]
    change: str


def verdict(checks: Sequence[Check]) -> str:
    """The checks' outcome in one line."""
    tally = Counter(check.status for check in checks)
    if not checks:
        return "No checks were set"
    if tally["passed"] == len(checks):
        return "The one check passed" if len(checks) == 1 else f"All {len(checks):,} checks passed"
    words = {
        "failed": "failed",
        "error": "could not be evaluated",
        "passed": "passed",
        "waived": "waived",
        "skipped": "skipped",
    }
    (first, times), *others = [(words[status], n) for status in words if (n := tally[status])]  # type: ignore[index]
    return ", ".join(
        [
            f"{times:,} of {wording.count(len(checks), 'check')} {first}",
            *(f"{n:,} {word}" for word, n in others),
        ]
    )


def _course(voice: Voice, name: str) -> str:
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
        extremes = attributions.extreme_bins(voice, points) if points else None
        if not extremes:
            return ""
        text, output = f"contribution highest for {extremes[0]}, lowest for {extremes[1]}", summary.output
    return f"{quoted(str(output))}: {text}" if multiclass else capital(text)


def change(comparison: Comparison | None) -> str:
    """What changed since an earlier run, in two or three sentences."""
    if comparison is None:
        return "There is no earlier run to compare with."
    earlier = f"the run of {day(comparison.before_created)}"
    if comparison.not_comparable:
        return f"Not compared with {earlier}. {capital(comparison.not_comparable).rstrip('.')}."
    names = {"reference": "reference data", "config": "settings"}
    parts = [names.get(part, part) for part in dict.fromkeys(each.part for each in comparison.differences)]
    said = [
        f"Since {earlier}, the {joined(parts)} changed."
        if parts
        else f"Model, data and settings are the same as in {earlier}."
    ]
    clear = [metric for metric in comparison.metrics if metric.clear]
    if clear:
        first, label = clear[0], wording.METRIC_LABELS.get(clear[0].metric, clear[0].metric)
        more = f", and {wording.count(len(clear) - 1, 'other metric')} clearly moved" if clear[1:] else ""
        said.append(
            f"{label} went from {point(first.before, first.metric)} to {point(first.after, first.metric)}{more}."
        )
    elif comparison.metrics:
        said.append("No metric moved by more than sampling error.")
    if comparison.new_findings or comparison.resolved_findings:
        said.append(
            f"Findings: {len(comparison.new_findings):,} new, {len(comparison.resolved_findings):,} resolved."
        )
    return " ".join(said)


def _height(text: str, share_of_line: float = 1.0) -> float:
    return _LINE * math.ceil(width(text) / (_LETTERS_PER_LINE * share_of_line))


def _failing(results: Results) -> list[tuple[str, str]]:
    checks = [check for check in results.checks if check.status in ("failed", "error")][:_MOST_CHECKS]
    return [(clip(check.name, 60), clip(check.detail, 150)) for check in checks]


def summarise(voice: Voice, page_size: str, notices: Sequence[str]) -> Summary:
    results = voice.results
    description = clip(plain(results.declared.get("description", "")), 300)
    failing, changed = _failing(results), clip(change(results.change), 320)
    room = _FREE_HEIGHT[page_size] - _TITLE_LINE * (math.ceil(width(clip(results.title, 110)) / 42) - 1)
    room -= (
        _height(description, 0.85) + _height(changed) + sum(_height(notice, 0.9) + 4 for notice in notices)
    )
    room -= sum(_height(f"{name}. {detail}", 0.9) for name, detail in failing)

    shares = [(name, share) for name, share in results.importance_shares().items() if share > 0]
    drivers = [
        Driver(voice.label(name), share, clip(_course(voice, name), 125))
        for name, share in shares[:_MOST_DRIVERS]
    ]
    heights = [_DRIVER + max(_height(each.label, 0.27), _height(each.course, 0.5)) for each in drivers]
    room -= sum(heights[:_FEWEST_DRIVERS])

    findings: list[tuple[Finding, str, str]] = []
    for finding in results.findings[:_MOST_FINDINGS]:
        title, step = clip(finding.title, 160), clip(finding.next_step, 200)
        needed = _FINDING + _height(title, 0.8) + _height(step, 0.86)
        if findings and needed > room:
            break
        findings.append((finding, title, step))
        room -= needed
    shown = _FEWEST_DRIVERS
    while shown < len(drivers) and heights[shown] <= room:
        room, shown = room - heights[shown], shown + 1
    return Summary(description, verdict(results.checks), failing, findings, drivers[:shown], changed)
