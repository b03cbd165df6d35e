"""Runs in brief, for the pages that list many of them."""

from datetime import datetime
from typing import Self

from reportgen.results.base import Estimate, Result
from reportgen.results.card import Results
from reportgen.results.verdict import Finding, Verdict


class RunSummary(Result):
    id: str
    title: str
    run_id: str
    created: datetime
    target: str | None
    outputs: list[str | None]
    rows: int
    model_sha256: str | None
    verdict: Verdict
    waived: int = 0
    """Checks that failed under a waiver, which the verdict counts as passed."""
    metrics: dict[str, Estimate]
    """The headline metrics, the main one first."""
    findings: list[Finding]

    @classmethod
    def of(cls, results: Results) -> Self:
        performance = results.performance
        return cls(
            id=results.id,
            title=results.title,
            run_id=results.provenance.run_id,
            created=results.provenance.created,
            target=results.data.target,
            outputs=results.model.outputs,
            rows=results.data.rows,
            model_sha256=results.model.sha256,
            verdict=results.verdict,
            waived=sum(check.status == "waived" for check in results.checks),
            metrics={name: performance.metrics[name] for name in performance.headline} if performance else {},
            findings=results.findings,
        )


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
