"""Findings about the data."""

from collections.abc import Iterator

import numpy as np

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Case
from reportgen.audit.measures.leaks import GIVEAWAY
from reportgen.audit.stats.intervals import ALPHA, p_higher_share
from reportgen.results import Finding, Shift

AFFECTED = 0.01  # the least share of rows that new categories, new gaps or an overlap must touch
SET_ASIDE = 0.05
RELIED_ON = 0.1  # shares of importance
MARGINAL = 0.01
PERFECT = {"r2": 0.9999, "roc_auc": 0.9999}


def target_leak(case: Case) -> Iterator[Finding]:
    leaks = [leak for leak in case.leaks if leak.strength >= GIVEAWAY[leak.task]]
    for leak in leaks:
        label = case.label(leak.feature)
        yield Finding(
            code="target_leak",
            severity="high",
            subject=leak.feature,
            title=f"The outcome may leak into the model through {label}",
            detail=f"By itself, {label} {leak.words()}, on {wording.count(leak.rows)}. An input that "
            "predicts so well is often recorded after the outcome, or derived from it.",
            next_step="Confirm that it is known at the time of prediction. If it is not, retrain without it.",
        )
    if not leaks and (score := case.score_beyond(PERFECT)):
        yield Finding(
            code="target_leak",
            severity="medium",
            subject="",
            title="The model is almost too good to be true",
            detail=score,
            next_step="Confirm that the model was not trained on these rows, and that the outcome cannot be "
            "worked out from its inputs.",
        )


def reference_overlap(case: Case) -> Iterator[Finding]:
    drift, data, reference = case.results.drift, case.results.data, case.results.reference
    if drift is None or reference is None:
        return
    share, chance = drift.overlapping_rows / data.rows, drift.chance_overlap
    # Coincidences come in pairs, which halves the rows that they rest on.
    p_value = p_higher_share((share, data.rows / 2), (chance, reference.rows / 2))
    if data.sha256 == reference.sha256 or (share - chance >= AFFECTED and p_value <= ALPHA):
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


def input_drift(case: Case) -> Iterator[Finding]:
    for shift in case.results.drift.inputs if case.results.drift else []:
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
                title=f"The values of {case.label(shift.feature)} have shifted from the reference data",
                detail=_movement(case, shift, "it") + reliance,
                next_step="Find out whether the population changed or only the way this input is recorded.",
            )


def score_drift(case: Case) -> Iterator[Finding]:
    scores = case.results.drift.scores if case.results.drift else []
    if shifted := [shift for shift in scores if shift.status in ("moderate", "large")]:
        worst = max(shifted, key=lambda shift: shift.psi.value or 0.0)
        yield Finding(
            code="score_drift",
            severity="high" if worst.status == "large" else "medium",
            subject="",
            title="Predictions have shifted from the reference data",
            detail=_movement(
                case, worst, "the prediction" + (f" for {worst.output}" if len(scores) > 1 else "")
            ),
            next_step="See which inputs moved, and check performance and any cut-offs on recent outcomes.",
        )


def _movement(case: Case, shift: Shift, what: str) -> str:
    most = int(np.argmax(np.abs(np.subtract(shift.shares, shift.reference_shares))))
    moved = shift.bins[most]
    held = {"other": "has a rare value", "unseen": "has a value that the reference lacks"}.get(
        moved.kind, f"is {moved.label}"
    )
    return (
        f"The share of rows where {what} {held} went from {wording.percent(shift.reference_shares[most])} to "
        f"{wording.percent(shift.shares[most])}. The drift index (PSI) is "
        f"{wording.metric('psi', shift.psi.value or 0.0)}, "
        f"past {case.threshold('large_drift' if shift.status == 'large' else 'drift')}."
    )


def unseen_categories(case: Case) -> Iterator[Finding]:
    data = case.results.data
    notes = {
        n.column: n for n in data.notes if n.kind == "unseen_category" and n.rows >= AFFECTED * data.rows_read
    }
    for column, note in notes.items():
        yield Finding(
            code="unseen_categories",
            severity="medium" if note.rows >= SET_ASIDE * data.rows_read else "low",
            subject=column or "",
            title=f"The model does not know some values of {case.label(column)}",
            detail=note.text,
            next_step="Check for a change in spelling or coding. If the values are really new, retrain with "
            "them.",
        )


def new_categories(case: Case) -> Iterator[Finding]:
    told = {finding.subject for finding in unseen_categories(case)}
    for shift, rows in _novelties(case, "new_levels"):
        if shift.feature not in told:
            examples = f", such as {phrases.series(shift.new_levels[:3])}" if shift.new_levels else ""
            yield Finding(
                code="new_categories",
                severity="medium",
                subject=str(shift.feature),
                title=f"The reference data lacks some values of {case.label(shift.feature)}",
                detail=f"{rows} hold a new value{examples}.",
                next_step="Check for a change in spelling or coding, and how the model treats these values.",
            )


def new_gaps(case: Case) -> Iterator[Finding]:
    for shift, rows in _novelties(case, "new_gaps"):
        yield Finding(
            code="new_gaps",
            severity="medium",
            subject=str(shift.feature),
            title=f"Values of {case.label(shift.feature)} are now sometimes missing",
            detail=f"{rows} have no value. In the reference data every row has one.",
            next_step="Check the source of this input, and how the model treats a gap in it.",
        )


def _novelties(case: Case, flag: str) -> Iterator[tuple[Shift, str]]:
    for shift in case.results.drift.inputs if case.results.drift else []:
        rows = shift.new_gap_rows if flag == "new_gaps" else shift.new_level_rows
        if flag in shift.flags and (share := rows / case.results.data.rows) >= AFFECTED:
            yield shift, f"{wording.count(rows)} ({wording.percent(share)})"


def rows_set_aside(case: Case) -> Iterator[Finding]:
    data = case.results.data
    lost = data.rows_read - data.rows
    if lost and lost >= SET_ASIDE * data.rows_read:
        reasons = [note.text for note in data.notes if note.kind == "set_aside"][:3]
        yield Finding(
            code="rows_set_aside",
            severity="medium",
            subject="",
            title="Part of the data is not in any figure",
            detail=" ".join([f"{wording.count(lost)} of {data.rows_read:,} could not be used.", *reasons]),
            next_step="Check whether these rows differ from the rest, and what happens to them in "
            "production.",
        )
