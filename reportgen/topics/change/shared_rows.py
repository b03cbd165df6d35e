"""Whether two runs rest on the same rows, although neither stores any."""

import hashlib
import math

import numpy as np

from reportgen.common.period import period_key
from reportgen.core.table import Table
from reportgen.stats.binning import count_distinct
from reportgen.topics.change.result import Overlap, RowSketch, RunRecord

BUCKET_ROWS = 16  # at least, on average, so that no row shows in its bucket's sum
FEWEST_BUCKETS, MOST_BUCKETS = 16, 512
DISTINCT = 0.9  # with fewer distinct rows than this share, separate samples match by chance
STEPS = 4  # a sum is rounded to a quarter of its standard deviation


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
