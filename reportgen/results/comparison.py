"""What changed since another run."""

from datetime import datetime
from typing import Literal

from reportgen.results.base import Estimate, Result, Value
from reportgen.results.verdict import Finding, Status

Overlap = Literal["separate", "shared", "unknown"]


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
    """Larger than sampling error explains. It is judged only between separate rows."""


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
    before_period: str | None = None
    before_named: bool = False
    """The author named that run, with `baseline`."""
    not_comparable: str | None = None
    """Why the runs were not compared."""
    figures_only: bool = False
    """Only a record of the earlier run's metrics was left, so nothing else was compared."""
    rows: Overlap = "separate"
    """Whether the runs rest on the same rows, wholly or in good part."""
    differences: list[Difference] = []
    metrics: list[MetricChange] = []
    drivers: list[DriverChange] = []
    curves: list[CurveChange] = []
    """Most changed first."""
    new_findings: list[Finding] = []
    resolved_findings: list[Finding] = []
    changed_checks: dict[str, tuple[Status | None, Status | None]] = {}
