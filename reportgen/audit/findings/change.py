"""Findings about what changed since earlier runs."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.stats.intervals import difference, ends
from reportgen.audit.stats.significance import ALPHA, p_beyond
from reportgen.results import Finding

FALL = 0.02  # in ROC AUC or accuracy
RISE = 0.1  # of a loss, as a share of it


def performance_fell(evidence: Evidence) -> Iterator[Finding]:
    change, performance = evidence.results.change, evidence.results.performance
    main = performance.headline[:1] if performance else []
    for moved in change.metrics if change else []:
        if moved.metric not in main:
            continue
        gap, before = difference(moved.after, moved.before), ends(moved.before)[0]
        is_loss = moved.metric in wording.LOWER_IS_BETTER
        worse_by = ends(gap)[0] / (RISE * before or 1.0) if is_loss else -ends(gap)[0] / FALL
        if worse_by >= 1 and 2 * p_beyond(gap, 0.0) <= ALPHA:
            yield Finding(
                code="performance_fell",
                severity="high" if worse_by >= 2.5 else "medium",
                subject=moved.metric,
                title="Performance is worse than in the earlier run",
                detail=f"{wording.METRIC_LABELS[moved.metric]} {'rose' if is_loss else 'fell'} from "
                f"{wording.metric(moved.metric, before)} to {phrases.figure(moved.metric, moved.after)}, "
                "which is more than sampling explains.",
                next_step="See what changed in the model and the data since that run, then decide whether "
                "to retrain.",
            )
