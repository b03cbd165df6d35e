"""Runs in brief, for the pages that list many of them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, Self

from reportgen.results import Estimate, Finding, Result, Verdict
from reportgen.topics import Results
from reportgen.topics.change.records import lineage_of, record_of
from reportgen.topics.change.result import DatedRun, Lineage, RunRecord, positions


class RunSummary(DatedRun):
    id: str
    title: str
    target: str | None
    outputs: list[str | None]
    rows: int
    model_sha256: str | None
    verdict: Verdict
    failed: tuple[str, ...] = ()
    """The names of the checks that failed, or could not be evaluated."""
    waived: int = 0
    """Checks that failed under a waiver, which the verdict counts as passed."""
    amber: int = 0
    """Checks that passed in their amber band."""
    metrics: dict[str, Estimate]
    """The headline metrics, the main one first."""
    findings: list[Finding]
    record: RunRecord | None = None
    lineage: Lineage | None = None
    """With `record`, it spares a new run from reading every card.json. Release 0.2.0 wrote neither."""

    @property
    def shown_verdict(self) -> Verdict | Literal["amber"]:
        return "amber" if self.verdict == "passed" and self.amber else self.verdict

    @classmethod
    def of(cls, results: Results) -> Self:
        performance = results.performance
        return cls(
            id=results.id,
            title=results.title,
            run_id=results.provenance.run_id,
            created=results.provenance.created,
            period=results.provenance.period,
            target=results.data.target,
            outputs=results.model.stored_outputs,
            rows=results.data.rows,
            model_sha256=results.model.sha256,
            verdict=results.verdict,
            failed=tuple(check.name for check in results.checks if check.status in ("failed", "error")),
            waived=sum(check.status == "waived" for check in results.checks),
            amber=results.amber,
            metrics={name: performance.metrics[name] for name in performance.headline} if performance else {},
            findings=results.findings,
            record=record_of(results),
            lineage=lineage_of(results),
        )


def in_order(runs: Sequence[RunSummary]) -> list[list[RunSummary]]:
    """One card's runs, period by period. The last run of each period replaces the others."""
    place = positions(runs)
    ordered = sorted(runs, key=lambda run: (place[run.run_id], run.made))
    return [list(same) for _, same in groupby(ordered, lambda run: place[run.run_id])]


def latest_run(runs: Sequence[RunSummary]) -> RunSummary:
    """The run for the last period of the card that was made last."""
    card_id = max(runs, key=lambda run: run.made).id
    return in_order([run for run in runs if run.id == card_id])[-1][-1]


class OverviewEntry(Result):
    """One config of a portfolio: its run, or why it has none."""

    id: str
    run: RunSummary | None = None
    unchanged: bool = False
    """The run is an earlier one that still holds."""
    error: str | None = None

    @property
    def exit_code(self) -> int:
        return 2 if self.run is None else int(self.run.verdict == "failed")
