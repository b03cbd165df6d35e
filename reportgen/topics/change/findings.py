"""Findings about what changed since earlier runs."""

from collections.abc import Iterator

from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common.metrics import METRICS
from reportgen.stats.intervals import difference, ends
from reportgen.stats.significance import ALPHA, p_beyond
from reportgen.topics.change.movement import moves
from reportgen.topics.change.records import lineage_of, record_of
from reportgen.topics.change.result import RunRecord
from reportgen.topics.change.shared_rows import overlap

FALL = 0.02  # in ROC AUC or accuracy
RISE = 0.1  # of a loss, as a share of it


def performance_fell(evidence: Evidence) -> Iterator[Found]:
    """Since the baseline, or since the model's first run: many small steps make a large fall too."""
    results = evidence.results
    if results.performance is None or not results.performance.headline:
        return
    metric, lineage, run = results.performance.headline[0], lineage_of(results), record_of(results)
    earlier = {lineage.first: "the model's first run", lineage.baseline: "the baseline"}
    falls = [
        (size, name, before)
        for run_id, name in earlier.items()
        if (before := lineage.record(run_id)) and (size := _fall(metric, before, run)) >= 1
    ]
    if not falls:
        return
    _, nearest, _ = falls[-1]
    yield Found(
        severity="high" if max(size for size, _, _ in falls) >= 2.5 else "medium",
        subject=metric,
        title=f"Performance is worse than in {nearest}",
        detail=" ".join(_sentence(metric, name, before, run) for _, name, before in reversed(falls)),
        next_step="See what changed in the model and the data since that run, then decide whether "
        "to retrain.",
    )


def _fall(metric: str, before: RunRecord, after: RunRecord) -> float:
    """As a multiple of the least that matters, or 0 if it may be chance.

    On shared rows the two metrics err together, so the test for separate samples errs towards chance.
    """
    if (move := moves(before, after).get(metric)) is None:
        return 0.0
    old = before.figures[metric]
    if not 2 * p_beyond(difference(after.figures[metric], old), 0.0) <= ALPHA:
        return 0.0
    return move / (RISE * ends(old)[0] or 1.0) if METRICS[metric].better == "lower" else -move / FALL


def _sentence(metric: str, name: str, before: RunRecord, after: RunRecord) -> str:
    since = f"{name}, for {before.period}" if before.period else name
    moved = "rose" if METRICS[metric].better == "lower" else "fell"
    chance = ", which is more than sampling explains" if overlap(before, after) == "separate" else ""
    return (
        f"Since {since}, {METRICS[metric].noun} {moved} from "
        f"{METRICS[metric].write(ends(before.figures[metric])[0])} to "
        f"{phrases.with_interval(metric, after.figures[metric])}{chance}."
    )
