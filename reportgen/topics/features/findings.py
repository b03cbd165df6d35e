"""The finding that a declared direction is broken."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording


def not_monotone(evidence: Evidence) -> Iterator[Found]:
    """Needs no test of significance: one row that goes the other way disproves the declaration."""
    for found in evidence.results.monotonicity:
        share, label = found.violating.value, evidence.label(found.feature)
        if not share:
            continue
        should, does = ("fall", "falls") if found.direction == "increasing" else ("rise", "rises")
        is_probability = evidence.results.model.scale == "probability"
        largest = (
            f"{wording.number(100 * found.largest)} points"
            if is_probability
            else evidence.amount(found.largest)
        )
        yield Found(
            severity="low" if share < 0.01 else "medium",
            subject=found.feature,
            title=f"Predictions do not always follow the declared direction of {label}",
            detail=f"The prediction should never {should} as {label} rises. It {does} somewhere for "
            f"{wording.percent(share)} of {wording.count(found.violating.rows)}, by up to {largest}. "
            + (
                "The average curve that is drawn hides this."
                if found.mean_curve_holds
                else "So does the average curve."
            ),
            next_step="Retrain with a monotone constraint on this input, or record why the reversals are "
            "acceptable.",
        )
