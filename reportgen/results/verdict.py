"""Whether someone must act, and what changed since another run."""

from datetime import date, datetime
from typing import Literal

from reportgen.results.base import Estimate, Result, Value

Status = Literal["passed", "failed", "error", "waived", "skipped"]
Verdict = Literal["passed", "failed", "no_checks"]


class Check(Result):
    name: str
    status: Status
    metric: str
    limit: str
    """In words: "at least 0.750"."""
    measured: Estimate | None = None
    detail: str
    """A sentence: what was found, or why nothing could be."""
    is_close: bool = False
    """It passed, but the figure's interval reaches past the limit."""
    waiver_reason: str | None = None
    waiver_expires: date | None = None

    @property
    def named_detail(self) -> str:
        """The detail for a place where the name does not stand beside it."""
        return self.detail if self.detail.startswith(self.name) else f"{self.name}. {self.detail}"


class Finding(Result):
    code: str
    severity: Literal["high", "medium", "low"]
    subject: str
    """With `code`, it identifies the finding from run to run."""
    title: str
    detail: str
    next_step: str


class Doubt(Result):
    """A finding that the data can neither establish nor rule out."""

    code: str
    subject: str = ""
    text: str


class Difference(Result):
    part: Literal["model", "data", "reference", "config", "software"]
    what: str
    before: str | None
    after: str | None


class MetricChange(Result):
    metric: str
    before: Estimate
    after: Estimate
    clear: bool
    """Larger than sampling error explains."""


class DriverChange(Result):
    feature: str
    share_before: float | None
    share_after: float | None
    rank_before: int | None
    rank_after: int | None


class CurveChange(Result):
    """Two runs' dependence curves, where their grids overlap."""

    feature: str
    output: str | None
    ordered: bool
    grid: list[Value]
    before: list[float]
    after: list[float]
    largest: float


class Comparison(Result):
    before_run: str
    before_created: datetime
    not_comparable: str | None = None
    """Why the runs were not compared."""
    differences: list[Difference] = []
    metrics: list[MetricChange] = []
    drivers: list[DriverChange] = []
    curves: list[CurveChange] = []
    """Most changed first."""
    new_findings: list[Finding] = []
    resolved_findings: list[Finding] = []
    changed_checks: dict[str, tuple[Status | None, Status | None]] = {}
