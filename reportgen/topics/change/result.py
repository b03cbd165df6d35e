"""What changed since another run, and what a run keeps of earlier ones so that their folders may go."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from reportgen.common.period import Period, period_key
from reportgen.results import (
    Estimate,
    Finding,
    Result,
    Scale,
    ShownStatus,
    Task,
    Value,
)

Part = Literal["model", "data", "reference", "config", "software"]
Overlap = Literal["separate", "shared", "unknown"]

Position = tuple[Period, tuple[datetime, str] | tuple[()]]


class Difference(Result):
    part: Part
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
    changed_checks: dict[str, tuple[ShownStatus | None, ShownStatus | None]] = {}


class DatedRun(Result):
    run_id: str
    created: datetime
    period: str | None = None

    @property
    def made(self) -> tuple[datetime, str]:
        return self.created, self.run_id


class RowSketch(Result):
    """Enough to tell whether two runs share many rows, and too little to tell whether one holds a row."""

    inputs: str
    """A hash of the inputs' names. Sketches of other inputs cannot be compared."""
    sums: str
    """In hexadecimal, a signed byte for each bucket of rows: the rounded sum of their random signs."""


class RunRecord(DatedRun):
    """What it takes to judge another run against this one."""

    model: str
    """The model's hashes, or its class if it has no file."""
    target: str | None
    task: Task
    outputs: list[str | None]
    selection: str | None
    scale: Scale | None = None
    power: float | None = None
    """The Tweedie power of its deviance. Like `scale`, it is None where the record does not say."""
    data_sha256: str
    sketch: RowSketch | None = None
    figures: dict[str, Estimate]
    is_waiting: bool = False
    """None of its outcomes were in yet."""
    incomplete_share: float = 0.0
    """Of its rows, those without a score or an outcome."""
    class_shares: list[float] = []
    waived: list[str] = []
    """The metrics whose failed `change` checks were waived."""
    named_baseline: str | None = None
    """The run that `baseline` named."""


class Failure(DatedRun):
    """A limit on change that a run did not keep, and that nobody waived."""

    check: str
    status: Literal["failed", "error"]
    metric: str
    min: float | None
    max: float | None
    against: str | None
    """The id of the baseline, if there was one."""


class Lineage(Result):
    """A run's place in its history. Runs are named by their ids, and described in `records`."""

    sketch: RowSketch | None = None
    baseline: str | None = None
    baseline_lost: bool = False
    """An earlier run failed, and nothing is left of the baseline that it failed against."""
    first: str | None = None
    """The same model's first run, unless it is this one."""
    oldest: str | None = None
    """The earliest accepted run: the baseline of a late period, if the runs between are gone."""
    replaces: str | None = None
    """The run before it for the same period."""
    waived: list[str] = []
    failures: list[Failure] = []
    """Its own, and those of other runs that a later run may have to answer for."""
    records: list[RunRecord] = []

    def record(self, run_id: str | None) -> RunRecord | None:
        return next((record for record in self.records if record.run_id == run_id), None)


def positions(runs: Iterable[DatedRun]) -> dict[str, Position]:
    """Each run's place in time, by its id. Runs for one period share a place.

    A run without a period follows all that were made before it.
    """
    places: dict[str, Position] = {}
    latest: Period = ()
    for run in sorted(runs, key=lambda run: run.made):
        latest = max(latest, period := period_key(run.period))
        places[run.run_id] = (period, ()) if period else (latest, run.made)
    return places


class Fields(Result):
    change: Comparison | None = None
    lineage: Lineage | None = None
