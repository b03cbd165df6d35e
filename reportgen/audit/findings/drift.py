"""Findings and doubts about the data beside its reference."""

from collections.abc import Iterator

import numpy as np

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.findings.data import AFFECTED, unseen_categories
from reportgen.audit.stats.intervals import ends
from reportgen.audit.stats.significance import ALPHA, p_higher_share
from reportgen.results import Doubt, Finding, Shift

MARGINAL = 0.01  # these three are shares of importance
RELIED_ON = 0.1


def reference_overlap(evidence: Evidence) -> Iterator[Finding]:
    drift, data, reference = evidence.results.drift, evidence.results.data, evidence.results.reference
    if drift is None or reference is None:
        return
    share, chance = drift.overlapping_rows / data.rows, drift.chance_overlap
    # Coincidences come in pairs, which halves the rows that they rest on.
    p_value = p_higher_share((share, data.rows / 2), (chance, reference.rows / 2))
    # A hash is of the whole file, which two worksheets can share.
    is_same = data.sha256 == reference.sha256 and drift.overlapping_rows == data.rows == reference.rows
    if is_same or (share - chance >= AFFECTED and p_value <= ALPHA):
        by_chance = f"; coincidence would explain {wording.percent(chance)}" if chance else ""
        harm = (
            "Shared rows make drift look smaller than it is."
            if drift.reference_out_of_sample
            else "If the model was trained on them, performance looks better than it is."
        )
        yield Finding(
            code="reference_overlap",
            severity="low"
            if drift.reference_out_of_sample
            else "high"
            if share - chance >= 0.1
            else "medium",
            subject="",
            title="Some evaluation rows also occur in the reference data",
            detail=f"{wording.count(drift.overlapping_rows)} ({wording.percent(share)}) match a reference "
            f"row in every input{by_chance}. {harm}",
            next_step="Remove the shared rows from the evaluation data and build the card again.",
        )


def input_drift(evidence: Evidence) -> Iterator[Finding]:
    for shift in evidence.results.drift.inputs if evidence.results.drift else []:
        if shift.status in ("moderate", "large"):
            importance = RELIED_ON if shift.importance_share is None else shift.importance_share
            is_grave = shift.status == "large" and importance >= RELIED_ON
            reliance = (
                ""
                if shift.importance_share is None
                else f" It holds {wording.percent(importance)} of the model's importance."
            )
            yield Finding(
                code="input_drift",
                severity="high" if is_grave else "low" if importance < MARGINAL else "medium",
                subject=str(shift.feature),
                title=f"The values of {evidence.label(shift.feature)} have shifted from the reference data",
                detail=_movement(evidence, shift, "it") + reliance,
                next_step="Find out whether the population changed or only the way this input is recorded.",
            )


def score_drift(evidence: Evidence) -> Iterator[Finding]:
    scores = evidence.results.drift.scores if evidence.results.drift else []
    if shifted := [shift for shift in scores if shift.status in ("moderate", "large")]:
        worst = max(shifted, key=lambda shift: shift.psi.value or 0.0)
        yield Finding(
            code="score_drift",
            severity="high" if worst.status == "large" else "medium",
            subject="",
            title="Predictions have shifted from the reference data",
            detail=_movement(
                evidence, worst, "the prediction" + (f" for {worst.output}" if len(scores) > 1 else "")
            ),
            next_step="See which inputs moved, and check performance and any cut-offs on recent outcomes.",
        )


def unjudged_drift(evidence: Evidence) -> Iterator[Doubt]:
    drift = evidence.results.drift
    if drift is None:
        return
    if unclear := [evidence.label(shift.feature) for shift in drift.inputs if shift.status == "insufficient"]:
        text = f"There are too few rows to show or rule out drift in {phrases.series(unclear, 3)}."
        yield Doubt(code="input_drift", text=text)
    largest = max((ends(shift.psi)[1] for shift in drift.scores), default=0.0)
    if not drift.reference_out_of_sample and largest >= evidence.thresholds.large_drift:
        yield Doubt(
            code="score_drift",
            text="Predictions differ widely from those on the reference. That is drift, unless it comes "
            "from the model having been trained on the reference.",
        )


def _movement(evidence: Evidence, shift: Shift, what: str) -> str:
    most = int(np.argmax(np.abs(np.subtract(shift.shares, shift.reference_shares))))
    moved = shift.bins[most]
    is_chance = shift.feature is None and evidence.results.model.scale == "probability"
    held = {"other": "has a rare value", "unseen": "has a value that the reference lacks"}.get(
        moved.kind, f"is {wording.in_percent(moved.label) if is_chance else moved.label}"
    )
    return (
        f"The share of rows where {what} {held} went from {wording.percent(shift.reference_shares[most])} to "
        f"{wording.percent(shift.shares[most])}. The drift index (PSI) is "
        f"{wording.metric('psi', shift.psi.value or 0.0)}, "
        f"past {evidence.threshold('large_drift' if shift.status == 'large' else 'drift')}."
    )


def new_categories(evidence: Evidence) -> Iterator[Finding]:
    told = {finding.subject for finding in unseen_categories(evidence)}
    for shift, rows in _novelties(evidence, "new_levels"):
        if shift.feature not in told:
            examples = f", such as {phrases.series(shift.new_levels[:3])}" if shift.new_levels else ""
            yield Finding(
                code="new_categories",
                severity="medium",
                subject=str(shift.feature),
                title=f"The reference data lacks some values of {evidence.label(shift.feature)}",
                detail=f"{rows} hold a new value{examples}.",
                next_step="Check for a change in spelling or coding, and how the model treats these values.",
            )


def new_gaps(evidence: Evidence) -> Iterator[Finding]:
    for shift, rows in _novelties(evidence, "new_gaps"):
        yield Finding(
            code="new_gaps",
            severity="medium",
            subject=str(shift.feature),
            title=f"Values of {evidence.label(shift.feature)} are now sometimes missing",
            detail=f"{rows} have no value. In the reference data every row has one.",
            next_step="Check the source of this input, and how the model treats a gap in it.",
        )


def _novelties(evidence: Evidence, flag: str) -> Iterator[tuple[Shift, str]]:
    for shift in evidence.results.drift.inputs if evidence.results.drift else []:
        rows = shift.new_gap_rows if flag == "new_gaps" else shift.new_level_rows
        if flag in shift.flags and (share := rows / evidence.results.data.rows) >= AFFECTED:
            yield shift, f"{wording.count(rows)} ({wording.percent(share)})"
