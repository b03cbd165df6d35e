"""Which parts of the summary give way, and in what order, until it fits on its page."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from reportgen.topics import Results


@dataclass(frozen=True)
class SummarySize:
    """The most that it shows of each part. Later sections give everything in full."""

    checks: int = 5  # that did not pass
    findings: int = 5
    doubts: int = 3
    drivers: int = 8
    trend_chart: bool = True
    text: float = 1.0  # the share of each text's usual length


FULL = SummarySize()


def largest_fitting(results: Results, fits: Callable[[SummarySize], bool]) -> SummarySize:
    """The smallest size if none fits. Each call of `fits` is a layout, so the sizes are bisected."""
    if fits(FULL):
        return FULL
    high = sum(finding.severity == "high" for finding in results.findings[: FULL.findings])
    first_cuts = [
        *(("doubts", n) for n in (2, 1)),
        *(("findings", n) for n in (4, 3, 2, 1) if n >= high),
        ("text", 0.7),
    ]
    last_cuts = [
        ("trend_chart", False),
        ("text", 0.5),
        ("text", 0.3),
        *(("findings", n) for n in (4, 3, 2, 1) if n < high),
        *(("checks", n) for n in (4, 3, 2, 1)),
        ("text", 0.15),
    ]
    sizes = _after_each(FULL, [*(("drivers", n) for n in (7, 6, 5, 4, 3)), *first_cuts])
    if not fits(sizes[-1]):  # the table of drivers goes, which gives its room back to the rest
        sizes = _after_each(FULL, [("drivers", 0), *first_cuts, *last_cuts])
    return sizes[bisect_left(sizes[:-1], True, key=fits)]


def _after_each(size: SummarySize, cuts: Iterable[tuple[str, Any]]) -> list[SummarySize]:
    sizes = []
    for part, most in cuts:
        size = replace(size, **{part: most})
        sizes.append(size)
    return sizes
