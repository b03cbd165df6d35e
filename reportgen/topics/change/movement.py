"""How the metrics moved between two runs' records, and whether they rest on the same rows."""

import hashlib
import math
from collections.abc import Iterator

import numpy as np

from reportgen.common import names
from reportgen.common.period import period_key
from reportgen.core.table import Table
from reportgen.stats.bins import count_distinct
from reportgen.stats.intervals import difference
from reportgen.topics.change.result import MetricChange, Overlap, RowSketch, RunRecord

BUCKET_ROWS = 16  # at least, on average, so that no row shows in its bucket's sum
FEWEST_BUCKETS, MOST_BUCKETS = 16, 512
DISTINCT = 0.9  # with fewer distinct rows than this share, separate samples match by chance
STEPS = 4  # a sum is rounded to a quarter of its standard deviation


def obstacle(before: RunRecord, after: RunRecord) -> str | None:
    """Why the runs cannot be compared. It completes "The runs were not compared: ..."."""
    # A run whose outcomes are not yet known has no target, and is still a run of the same model.
    if before.target and after.target and names.fold(before.target) != names.fold(after.target):
        return f"they have different targets, {before.target} and {after.target}"
    if before.task != after.task:
        return f"one is of a {before.task} model and the other of a {after.task} model"
    if set(before.outputs) == set(after.outputs):
        return None
    if before.task == "binary":
        return f"they report different positive classes, {before.outputs[0]} and {after.outputs[0]}"
    return "their models have different classes"


def moves(before: RunRecord, after: RunRecord) -> dict[str, float]:
    """The later metric minus the earlier one, for each metric that means the same in both."""
    if obstacle(before, after):
        return {}
    unlike = set(_unlike(before, after))
    return {
        name: new.value - old.value
        for name, new in after.figures.items()
        if (old := before.figures.get(name)) and old.value is not None and new.value is not None
        if name not in unlike
    }


def _unlike(before: RunRecord, after: RunRecord) -> Iterator[str]:
    """The metrics that share a name in both runs, but not a definition."""
    if before.selection != after.selection:
        yield "selection_rate"
    if len({before.scale, after.scale} - {None}) > 1:
        yield "mean_prediction"
    if len({before.power, after.power} - {None}) > 1:
        yield from ("tweedie_deviance", "deviance_explained")


def metric_changes(before: RunRecord, after: RunRecord) -> list[MetricChange]:
    are_separate = overlap(before, after) == "separate"
    changes = []
    for name in moves(before, after):
        old, new = before.figures[name], after.figures[name]
        change = difference(new, old)
        is_clear = change.low is not None and change.high is not None and (change.low > 0 or change.high < 0)
        changes.append(MetricChange(metric=name, before=old, after=new, clear=is_clear and are_separate))
    return changes


def measures_the_same(before: RunRecord, after: RunRecord) -> bool:
    """Every metric that both runs have is equal, but for rounding."""
    moved = moves(before, after)
    return bool(moved) and all(
        math.isclose(before.figures[name].value or 0, after.figures[name].value or 0, abs_tol=1e-12)
        for name in moved
    )


def sketch_rows(table: Table) -> RowSketch | None:
    """A count sketch of the rows' inputs. Two of them correlate as far as their rows are shared."""
    hashes = table.fingerprints
    rows = len(hashes)
    if rows < FEWEST_BUCKETS * BUCKET_ROWS or count_distinct(np.sort(hashes)) < DISTINCT * rows:
        return None
    buckets = min(2 ** int(math.log2(rows / BUCKET_ROWS)), MOST_BUCKETS)
    # The lowest bit is a row's sign, and the next ones its bucket.
    counts = np.bincount((hashes & np.uint64(2 * buckets - 1)).astype(np.intp), minlength=2 * buckets)
    sums = (counts[0::2] - counts[1::2]) * STEPS / math.sqrt(rows / buckets)
    names = "\0".join(feature.name for feature in table.features)
    return RowSketch(
        inputs=hashlib.sha256(names.encode(errors="replace")).hexdigest()[:16],
        sums=sums.round().clip(-127, 127).astype(np.int8).tobytes().hex(),
    )


def overlap(before: RunRecord, after: RunRecord) -> Overlap:
    if before.sketch and after.sketch and before.sketch.inputs == after.sketch.inputs:
        sums = [np.frombuffer(bytes.fromhex(each.sums), np.int8) for each in (before.sketch, after.sketch)]
        buckets = min(map(len, sums))
        old, new = (each.reshape(-1, buckets).sum(axis=0, dtype=float) for each in sums)
        # Three standard errors of the correlation of separate samples.
        is_shared = old @ new > 3 / math.sqrt(buckets) * math.sqrt((old @ old) * (new @ new))
        return "shared" if is_shared else "separate"
    if before.data_sha256 == after.data_sha256:
        return "shared"
    periods = {period_key(before.period), period_key(after.period)}
    return "separate" if len(periods) == 2 and all(periods) else "unknown"
