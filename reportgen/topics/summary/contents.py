"""Page one: what goes on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.prose.statements import apart_from_keys, plain
from reportgen.prose.text import clip, day
from reportgen.results import Check, Finding
from reportgen.topics import Results
from reportgen.topics.challenger import sentences as challenger
from reportgen.topics.change import sentences as changes
from reportgen.topics.data import sentences as rows
from reportgen.topics.features import sentences as effects
from reportgen.topics.grades import sentences as grades
from reportgen.topics.periods import sentences as periods
from reportgen.topics.pricing import sentences as pricing
from reportgen.topics.stress import sentences as stress
from reportgen.topics.summary.fitting import SummarySize


@dataclass(frozen=True)
class Driver:
    label: str
    share: float
    course: str  # how the prediction moves with it


@dataclass(frozen=True)
class Summary:
    title: str
    description: str
    intended_use: str
    conclusion: str  # the reviewer's
    conclusion_is_cut: bool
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
    reviews: list[tuple[str, str]]  # a sentence on each of grades, pricing, challenger and scenarios
    trend: str
    has_trend_chart: bool
    change: str
    method_number: int | None  # of the section that lists what was not tested


def _heading_and_text(check: Check) -> tuple[str, str]:
    """Of a check that is not all clear. The text runs on from the heading."""
    if check.status == "error":
        return "Not evaluated.", check.named_detail
    if check.is_amber:
        return "Amber.", check.named_detail
    if check.status == "waived":
        until = f" to {day(check.waiver_expires)}" if check.waiver_expires else ""
        return f"Waived{until}.", check.named_detail
    if check.detail.startswith(f"{check.name} "):  # the name is not said twice
        return check.name, check.detail.removeprefix(check.name)
    return f"{check.name}.", check.detail


def _reviews(results: Results, words: Formatter, sections: Sequence[str]) -> Iterator[tuple[str, str]]:
    if "grades" in sections:
        yield "Grades", grades.in_brief(results)
    if "pricing" in sections and results.pricing:
        yield "Factors", pricing.in_brief(results.pricing)
    if "challenger" in sections and results.challenger:
        yield "Challenger", challenger.in_brief(results.challenger)
    if "stress" in sections:
        yield "Stress", stress.lead(results, words)


def summarise(
    results: Results, words: Formatter, sections: Sequence[str], size: SummarySize, conclusion: str = ""
) -> Summary:
    def cut(text: str, letters: int) -> str:
        return clip(text, round(letters * size.text))

    def said(text: str, letters: int) -> str:
        return cut(apart_from_keys(text)[0], letters)

    conclusion = plain(conclusion)
    checks = [check for check in results.checks if check.status in ("failed", "error")]
    checks += [check for check in results.checks if check.status == "waived"]
    checks += [check for check in results.checks if check.is_amber]
    failing = [
        (cut(heading, 90), said(text, 300)) for heading, text in map(_heading_and_text, checks[: size.checks])
    ]
    findings, doubts = results.findings[: size.findings], results.doubts[: size.doubts]
    steps = [apart_from_keys(each.next_step)[0] for each in findings]
    steps = ["" if step in steps[:at] or "`" in step else step for at, step in enumerate(steps)]
    shares = [(name, share) for name, share in results.importance_shares().items() if share > 0]
    more = {
        "more finding": len(results.findings) - len(findings),
        "more unsettled point": len(results.doubts) - len(doubts),
    }
    tested = {
        "performance": results.performance,
        "drift": results.drift or any(period.shifts for period in results.periods),
        "differences between groups": results.groups,
    }
    return Summary(
        title=cut(results.title, 120),
        description=cut(plain(results.declared.get("description", "")), 300),
        intended_use=cut(plain(results.declared.get("intended_use", "")), 300),
        conclusion=(shown := clip(conclusion, round(700 * max(size.text, 0.5)))),
        conclusion_is_cut=shown != conclusion,
        verdict=results.check_tally,
        failing=failing,
        more_failing=len(checks) - len(failing),
        limits=cut("; ".join(f"{check.name} {check.limit}" for check in results.checks) + ".", 200),
        left_out=rows.left_out(results),
        data_notes=cut(" ".join(rows.notes(results.data)), 330),
        findings=[
            (each, cut(each.title, 180), said(step, 220)) for each, step in zip(findings, steps, strict=True)
        ],
        doubts=[said(doubt.text, 330) for doubt in doubts],
        more_points=[wording.count(n, noun) for noun, n in more.items() if n],
        untested=[name for name, evidence in tested.items() if not evidence],
        drivers=[
            Driver(
                wording.shorten(words.full_label(name), 42),
                share,
                cut(effects.in_brief(results, words, name), 170),
            )
            for name, share in shares[: size.drivers]
        ],
        reviews=[(title, cut(text, 420)) for title, text in _reviews(results, words, sections)],
        trend=cut(periods.in_brief(results, words), 700) if "periods" in sections else "",
        has_trend_chart=size.trend_chart,
        change=cut(changes.in_brief(results.change), 340),
        method_number=sections.index("method") + 1 if "method" in sections else None,
    )
