"""Page one: what goes on it, cut to fit a single page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from reportgen.common import wording
from reportgen.common.wording import shorten, width
from reportgen.prose.statements import plain
from reportgen.prose.text import clip, day
from reportgen.prose.voice import Voice
from reportgen.results import Check, Finding
from reportgen.topics.change import sentences as changes
from reportgen.topics.data import sentences as rows
from reportgen.topics.features import sentences as effects

# Millimetres, as print.css sets them. A test fills every part to its limit on both page sizes.
_FREE_HEIGHT = {"A4": 110, "Letter": 92}  # beside the parts that every summary has
_LINE, _TITLE_LINE, _FINDING, _DRIVER, _BOX = 4.4, 8.5, 2.6, 2.2, 4
_DRIVER_TABLE = 20  # without its rows
_SHORT_FACT, _WRAPPED_FACTS = 20, 8  # letters on one line, and the height of two more
_LETTERS_PER_LINE, _DRIVER_LETTERS = 118, 25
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
    left_out: str
    data_notes: str
    findings: list[tuple[Finding, str, str]]  # with its title and next step, shortened
    doubts: list[str]
    more_points: list[str]  # counts of the findings and doubts that did not fit
    untested: list[str]
    drivers: list[Driver]
    change: str
    spare_mm: float


def _height(text: str, share_of_line: float = 1.0) -> float:
    return _LINE * math.ceil(width(text) / (_LETTERS_PER_LINE * share_of_line))


def _driver_label(label: str, brevity: float) -> str:
    """On two lines if it has words that can wrap, else on one."""
    wraps = max(map(width, label.split()), default=0) < _DRIVER_LETTERS / 2
    return shorten(label, max(round(1.7 * _DRIVER_LETTERS * brevity * wraps), _DRIVER_LETTERS))


def _taken(heights: Sequence[float], fewest: int, room: float) -> int:
    """How many items to show: the first `fewest`, which are paid for, and those that fit in `room`."""
    return fewest + sum(used <= room for used in accumulate(heights[fewest:]))


def _breach(check: Check) -> tuple[str, str]:
    """The heading and text of a check that did not pass."""
    if check.status == "error":
        return "Not evaluated", check.named_detail
    if check.status != "waived":
        return check.name, check.detail
    until = f" to {day(check.waiver_expires)}" if check.waiver_expires else ""
    return f"Waived{until}", check.named_detail


def _fitted(voice: Voice, room: float, brevity: float, most_drivers: int, fewest_findings: int) -> Summary:
    """The summary with its texts cut to `brevity` of their usual limit."""
    results = voice.results

    def cut(text: str, letters: int) -> str:
        return clip(text, round(letters * brevity))

    title = cut(results.title, 120)
    description, use = (
        cut(plain(results.declared.get(key, "")), 300) for key in ("description", "intended_use")
    )
    changed = cut(changes.in_brief(results.change), 340)
    checks = [check for check in results.checks if check.status in ("failed", "error")]
    checks += [check for check in results.checks if check.status == "waived"]
    failing = [
        (cut(name, 90), cut(detail, 300))
        for name, detail in map(_breach, checks[: round(_MOST_CHECKS * brevity)])
    ]
    more_failing = len(checks) - len(failing)
    doubts = [cut(doubt.text, 330) for doubt in results.doubts[:_MOST_DOUBTS]]
    left_out, data_notes = rows.left_out(results), cut(" ".join(rows.notes(results.data)), 330)
    limits = cut("; ".join(f"{check.name} {check.limit}" for check in results.checks), 200)
    findings = [
        (each, cut(each.title, 180), cut(each.next_step, 220)) for each in results.findings[:_MOST_FINDINGS]
    ]
    shares = [(name, share) for name, share in results.importance_shares().items() if share > 0]
    drivers = [
        Driver(_driver_label(voice.full_label(name), brevity), share, cut(effects.in_brief(voice, name), 170))
        for name, share in shares[:most_drivers]
    ]

    room += 0 if drivers else _DRIVER_TABLE
    room -= (
        _TITLE_LINE * (math.ceil(width(title) / 42) - 1)
        + sum(_height(_LABEL + text, 0.85) for text in (description, use) if text)
        + _height(changed)
        + (_BOX + _height(left_out, 0.8) + _height(data_notes) if left_out or data_notes else 0)
        + _LINE * bool(results.model.code)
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
    room -= sum(driver_heights[:_FEWEST_DRIVERS]) + sum(finding_heights[:fewest_findings] or [_LINE])
    findings = findings[: _taken(finding_heights, fewest_findings, room)]
    room -= sum(finding_heights[fewest_findings : len(findings)])
    doubts = doubts[: _taken(doubt_heights, 1, room)]
    room -= sum(doubt_heights[1 : len(doubts)])
    drivers = drivers[: _taken(driver_heights, _FEWEST_DRIVERS, room)]
    room -= sum(driver_heights[_FEWEST_DRIVERS : len(drivers)])
    more = {
        "more finding": len(results.findings) - len(findings),
        "more unsettled point": len(results.doubts) - len(doubts),
    }
    tested = {
        "performance": results.performance,
        "drift": results.drift,
        "gaps between groups": results.groups,
    }
    return Summary(
        title=title,
        description=description,
        intended_use=use,
        verdict=wording.check_tally(check.status for check in results.checks),
        failing=failing,
        more_failing=more_failing,
        limits=limits,
        left_out=left_out,
        data_notes=data_notes,
        findings=findings,
        doubts=doubts,
        more_points=[wording.count(n, noun) for noun, n in more.items() if n],
        untested=[name for name, evidence in tested.items() if not evidence],
        drivers=drivers,
        change=changed,
        spare_mm=room,
    )


def summarise(voice: Voice, page_size: str, notices: Sequence[str]) -> Summary:
    """Later sections give in full whatever is cut short here."""
    room = _FREE_HEIGHT[page_size] - sum(_height(notice, 0.9) + 4 for notice in notices)
    stated = (voice.results.declared.get(key, "") for key in ("owner", "version", "status", "next_review"))
    if max(map(width, stated)) <= _SHORT_FACT:
        room += _WRAPPED_FACTS
    high = sum(finding.severity == "high" for finding in voice.results.findings)
    # The drivers give way to a high finding, and otherwise only when nothing else will do.
    attempts = [
        *product([min(high, _MOST_FINDINGS)] if high > 1 else [], (_MOST_DRIVERS, 0), (1, 0.7)),
        *product([1], (_MOST_DRIVERS, 0), (1, 0.7, 0.5, 0.3)),
    ]
    for fewest_findings, most_drivers, brevity in attempts:
        summary = _fitted(voice, room, brevity, most_drivers, fewest_findings)
        if summary.spare_mm >= 0:
            break
    return summary
