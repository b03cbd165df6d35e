"""What a run keeps of earlier runs, so that their folders may be deleted, and the order of runs."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from reportgen.common.period import Period, period_key
from reportgen.results.base import Estimate, Result, Task

Position = tuple[Period, tuple[datetime, str] | tuple[()]]


class Run(Result):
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


class RunRecord(Run):
    """What it takes to judge another run against this one."""

    model: str
    """The model's hashes, or its class if it has no file."""
    target: str | None
    task: Task
    outputs: list[str | None]
    selection: str | None
    data_sha256: str
    sketch: RowSketch | None = None
    figures: dict[str, Estimate]
    waived: list[str] = []
    """The metrics whose failed `change` checks were waived."""
    named_baseline: str | None = None
    """The run that `baseline` named."""


class Failure(Run):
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


def positions(runs: Iterable[Run]) -> dict[str, Position]:
    """Each run's place in time, by its id. Runs for one period share a place.

    A run without a period follows all that were made before it.
    """
    places: dict[str, Position] = {}
    latest: Period = ()
    for run in sorted(runs, key=lambda run: run.made):
        latest = max(latest, period := period_key(run.period))
        places[run.run_id] = (period, ()) if period else (latest, run.made)
    return places
