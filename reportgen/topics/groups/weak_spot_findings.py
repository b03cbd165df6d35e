"""The finding that the model does worse in one segment."""

from collections.abc import Iterator

from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.stats.intervals import ends
from reportgen.topics.groups.findings import LOSS_NAMES


def weak_spot(evidence: Evidence) -> Iterator[Found]:
    told = set()
    for spot in evidence.results.weak_spots.spots if evidence.results.weak_spots else []:
        if spot.subject in told:
            continue
        told.add(spot.subject)
        where = " and ".join(
            f"{evidence.label(condition.feature)} {condition.text}" for condition in spot.conditions
        )
        rows = f"this {wording.percent(spot.share)} of rows"
        if spot.predicted is None:
            title = "The model does worse"
            detail = (
                f"{LOSS_NAMES[spot.metric]} is {phrases.with_interval(spot.metric, spot.inside)} for {rows}, "
                f"against {METRICS[spot.metric].write(ends(spot.outside)[0])} "
                "for the rest. Other rows with similar predictions have smaller errors."
            )
        else:
            rate = ends(spot.inside)[0]
            predicted, observed = evidence.amounts(spot.predicted, rate)
            title = f"Predictions run too {'high' if spot.predicted > rate else 'low'}"
            detail = (
                f"For {rows} the predicted {evidence.predicted(spot.output)} averages {predicted}, but "
                f"{observed} was observed."
            )
        yield Found(
            severity="medium" if spot.share >= 0.05 else "low",
            subject=spot.subject,
            title=f"{title} where {where}",
            detail=detail,
            next_step="Treat predictions for these rows with more caution, and look for missing inputs or "
            "thin training data there.",
        )
