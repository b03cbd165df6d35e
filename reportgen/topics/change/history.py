"""Which earlier run a new one is held against: one that someone accepted.

A run is accepted unless a `Failure` bears its id. It gets one for each `change` check that fails or is an
error, and for each limit that a run since the last accepted one broke and that it still breaks. So it does
not help to remove or loosen the check for a while.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from reportgen.common.errors import ConfigError
from reportgen.common.period import are_alike
from reportgen.config import CheckConfig
from reportgen.config.checks import room_within
from reportgen.topics import Results
from reportgen.topics.change.comparison import compare, compare_records
from reportgen.topics.change.movement import measures_the_same, moves
from reportgen.topics.change.records import lineage_of, record_of
from reportgen.topics.change.result import DatedRun, Failure, Lineage, RowSketch, RunRecord, positions


class _Past(NamedTuple):
    """A history as one run sees it."""

    accepted: list[RunRecord]  # of earlier periods, in order, without those that were replaced
    oldest: RunRecord | None  # accepted, of any period
    unanswered: list[Failure]  # since the last of those, up to the run's own period
    to_carry: list[Failure]
    replaced: str | None


class History:
    def __init__(
        self,
        previous: Results | None = None,
        *,
        stored: Iterable[tuple[RunRecord, Lineage]] = (),
        open_run: Callable[[str], Results | None] = lambda _: None,
        named: Results | None = None,
    ) -> None:
        """The runs of one card: `previous` in memory, or those `stored`, which `open_run` reads by id."""
        self._at_hand = {run.provenance.run_id: run for run in (previous, named) if run}
        self._open_run = open_run
        self._named = record_of(named) if named else None
        self._records: dict[str, RunRecord] = {}  # all that are known
        self._runs: dict[str, RunRecord] = {}  # those that belong to this history
        self._failures: dict[Failure, None] = {}  # a set that keeps its order
        self._newest = self._named
        if named:
            self._records = {each.run_id: each for each in (*lineage_of(named).records, record_of(named))}
        runs = [*stored, *([(record_of(previous), lineage_of(previous))] if previous else [])]
        for run, lineage in sorted(runs, key=lambda each: each[0].made):
            self._learn(run, lineage)

    def _learn(self, run: RunRecord, lineage: Lineage) -> None:
        for carried in lineage.records:
            self._records.setdefault(carried.run_id, carried)
        for run_id in filter(None, [lineage.oldest, None if run.named_baseline else lineage.baseline]):
            self._runs.setdefault(run_id, self._records[run_id])
        self._failures |= dict.fromkeys(lineage.failures)
        if self._failures:  # it may have been made without knowing of them
            self._failures |= dict.fromkeys(self._inherited(run, self._past(run)))
        self._records[run.run_id] = self._runs[run.run_id] = self._newest = run

    @property
    def newest(self) -> Results | None:
        """The run that was made last, whatever its period and verdict; else the named baseline."""
        return self._open(self._newest) if self._newest else None

    def check_period(self, period: str | None) -> None:
        """Refuse one that cannot be put in order, since it might find no baseline and skip its checks."""
        made = sorted(self._runs.values(), key=lambda run: run.made)
        last = next((run.period for run in reversed(made) if run.period), None)
        if period and last and not self._named and not are_alike(period, last):
            raise ConfigError(
                f"`period` is {period!r}, but the last run's is {last!r}, and only numbers put periods in "
                "order. Write both in one form, such as 2026-03. To change the form, name `baseline` once."
            )

    def placed(self, results: Results, sketch: RowSketch | None) -> Results:
        """Measured results with their comparison, and their lineage as far as it rests on no check."""
        run = record_of(results.model_copy(update={"lineage": Lineage(sketch=sketch), "change": None}))
        past = self._past(run)
        baseline = self._named or self._baseline(run, past)
        main = results.performance.headline[:1] if results.performance else []
        first = self._first(run.model, run, main)
        carried = [baseline, first, past.oldest, self._first(baseline.model, run, main) if baseline else None]
        if first:
            place = positions([*self._records.values(), _made_last(run)])
            first = first if place[first.run_id] < place[run.run_id] else None
        lineage = Lineage(
            sketch=sketch,
            baseline=baseline.run_id if baseline else None,
            baseline_lost=not baseline and any(each.status == "failed" for each in past.unanswered),
            first=first.run_id if first else None,
            oldest=past.oldest.run_id if past.oldest else None,
            replaces=past.replaced,
            records=list({each.run_id: each for each in carried if each}.values()),
        )
        return self._compared(results, lineage)

    def recorded(self, results: Results, configs: Sequence[CheckConfig]) -> Results:
        """Placed and judged results, with all that a later run must know if only this one is kept."""
        lineage = lineage_of(results)
        checks = [pair for pair in zip(results.checks, configs, strict=True) if pair[1].scope == "change"]
        waived = [check.metric for check, _ in checks if check.status == "waived"]
        run = record_of(results).model_copy(update={"waived": waived})
        own = [
            Failure(
                **_identity(run),
                check=check.name,
                status=check.status,
                metric=check.metric,
                min=config.min,
                max=config.max,
                against=lineage.baseline,
            )
            for check, config in checks
            if check.status in ("failed", "error")
        ]
        past = self._past(run)
        failures = list(dict.fromkeys([*past.to_carry, *own, *self._inherited(run, past)]))
        records = {each.run_id: each for each in lineage.records}
        records |= {each.against: self._records[each.against] for each in failures if each.against}
        lineage = lineage.model_copy(
            update={"waived": waived, "failures": failures, "records": list(records.values())}
        )
        # Again, now that there are findings and checks to compare.
        return self._compared(results, lineage)

    def _past(self, run: RunRecord) -> _Past:
        failures = [each for each in self._failures if each.run_id != run.run_id]
        known = [each for each in (*self._runs.values(), *failures) if each.run_id != run.run_id]
        place = positions([*known, _made_last(run)])
        here, failed = place[run.run_id], {each.run_id for each in failures}
        standing = {place[each.run_id]: each.run_id for each in sorted(known, key=lambda each: each.made)}
        all_accepted = [self._runs[run_id] for _, run_id in sorted(standing.items()) if run_id not in failed]
        # A run without outcomes has passed no check on them, so it neither sets the bar nor closes a failure.
        measured = [each for each in all_accepted if not each.is_waiting]
        all_accepted = measured if measured or not run.is_waiting else all_accepted
        accepted = [each for each in all_accepted if place[each.run_id] < here]

        def since_last_of(runs: list[RunRecord]) -> list[Failure]:
            return [each for each in failures if not runs or place[each.run_id] > place[runs[-1].run_id]]

        # Any period may be run again or arrive late, so only a run without one closes a failure for good.
        still_open = since_last_of([each for each in accepted if not each.period])
        return _Past(
            accepted,
            oldest=all_accepted[0] if all_accepted else None,
            unanswered=[each for each in since_last_of(accepted) if place[each.run_id] <= here],
            to_carry=[*(each for each in failures if each.period), *still_open],
            replaced=standing.get(here),
        )

    def _baseline(self, run: RunRecord, past: _Past) -> RunRecord | None:
        newest = past.accepted[-1] if past.accepted else None
        for failure in reversed(past.unanswered):
            # A late or corrected period may be a lower bar. It must not let the same fall pass.
            before = self._records.get(failure.against or "")
            if before and _breaks(failure, before, run) and not (newest and _breaks(failure, newest, run)):
                return before
        if past.unanswered:
            against = (self._records[each.against] for each in reversed(past.unanswered) if each.against)
            return newest or next(against, None)
        return next((each for each in reversed(past.accepted) if not _is_rerun(run, each)), newest)

    def _inherited(self, run: RunRecord, past: _Past) -> Iterator[Failure]:
        """The failures of earlier runs that this one repeats, whether or not it has their checks."""
        for failure in past.unanswered:
            if failure.metric in run.waived or run.named_baseline not in (None, failure.against):
                continue
            before = self._records.get(failure.against or "") or next(reversed(past.accepted), None)
            if _breaks(failure, before, run) if before else failure.status == "failed":
                yield failure.model_copy(update=_identity(run))

    def _first(self, model: str, run: RunRecord, metrics: list[str]) -> RunRecord | None:
        """A model's run for its earliest period, among those that measured one of the metrics."""
        alike = [
            each
            for each in self._records.values()
            if each.model == model and (not metrics or moves(each, run).keys() & set(metrics))
        ]
        place = positions(self._records.values())
        newest_first = sorted(alike, key=lambda each: each.made, reverse=True)
        return min(newest_first, key=lambda each: place[each.run_id], default=None)

    def _compared(self, results: Results, lineage: Lineage) -> Results:
        results = results.model_copy(update={"lineage": lineage})
        if (baseline := lineage.record(lineage.baseline)) is None:
            return results.model_copy(update={"change": None})
        whole = self._open(baseline)
        change = compare(whole, results) if whole else compare_records(baseline, record_of(results))
        change = change.model_copy(update={"before_named": self._named is not None})
        return results.model_copy(update={"change": change})

    def _open(self, run: RunRecord) -> Results | None:
        if run.run_id not in self._at_hand and (results := self._open_run(run.run_id)):
            self._at_hand[run.run_id] = results
        return self._at_hand.get(run.run_id)


def _breaks(limit: Failure, before: RunRecord, run: RunRecord) -> bool:
    """A metric that the baseline has and the run lacks may be beyond the limit, so it counts."""
    if (move := moves(before, run).get(limit.metric)) is None:
        return limit.metric in before.figures and before.figures[limit.metric].value is not None
    return room_within(move, limit.min, limit.max) < 0


def _is_rerun(run: RunRecord, earlier: RunRecord) -> bool:
    """Without periods, metrics tell it. Hashes cannot: a file that is saved again gets another."""
    return (
        not (run.period and earlier.period) and not earlier.named_baseline and measures_the_same(earlier, run)
    )


def _made_last(run: DatedRun) -> DatedRun:
    """Another machine's clock may be ahead of ours."""
    return DatedRun(run_id=run.run_id, created=datetime.max.replace(tzinfo=UTC), period=run.period)


def _identity(run: DatedRun) -> dict[str, Any]:
    return {"run_id": run.run_id, "created": run.created, "period": run.period}
