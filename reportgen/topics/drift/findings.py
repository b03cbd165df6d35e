"""Findings and doubts about the data beside its reference."""

from collections.abc import Iterator

import numpy as np

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.bins import bin_names
from reportgen.prose.text import joined
from reportgen.results import Bin, Doubt, Severity
from reportgen.stats.bin_labels import OTHER_PARTS
from reportgen.stats.intervals import ends
from reportgen.topics import Results
from reportgen.topics.drift.result import Shift, Surge
from reportgen.topics.drift.surges import AFFECTED

MARGINAL = 0.01  # these two are shares of importance
RELIED_ON = 0.1
WIDESPREAD = 0.2  # the share of rows from which damage weighs as much as a large shift

# A title, what the rows do, and the next step.
_SURGES = {
    "stuck": (
        "Many more rows share one value of {}",
        "have the same value",
        "Check whether a default or a placeholder has taken the place of real values.",
    ),
    "dead": (
        "The values of {} have all but stopped varying",
        "differ from its commonest value",
        "Check whether this input is still being filled.",
    ),
    "outlying": (
        "Some values of {} lie far from those of the reference data",
        "lie far outside the usual range",
        "Check for a change of unit or a placeholder, and how the model treats these values.",
    ),
}


def reference_overlap(evidence: Evidence) -> Iterator[Found]:
    drift, data, reference = evidence.results.drift, evidence.results.data, evidence.results.reference
    if drift is None or reference is None:
        return
    rows = data.rows + data.rows_unscored
    share, chance = drift.overlapping_rows / rows, drift.chance_overlap
    # A hash is of the whole file, which two worksheets can share.
    is_same = (
        data.rows_sha256 == reference.rows_sha256 and share == 1 and data.rows_read == reference.rows_read
    )
    if is_same or (share - chance >= AFFECTED and drift.overlap_beyond_chance):
        unchanged = " They may be the same entities with unchanged inputs." if data.entity else ""
        by_chance = f"; coincidence would explain {wording.percent(chance)}" if chance else ""
        harm = (
            "Shared rows make drift look smaller than it is."
            if drift.reference_out_of_sample
            else "If the model was trained on them, performance looks better than it is."
        )
        if_trained_on: Severity = "high" if share - chance >= 0.1 else "medium"
        yield Found(
            severity="low" if drift.reference_out_of_sample else if_trained_on,
            title="Some evaluation rows also occur in the reference data",
            detail=f"{wording.count(drift.overlapping_rows)} ({wording.percent(share)}) match a reference "
            f"row in every input{by_chance}.{unchanged} {harm}",
            next_step="Remove the shared rows from the evaluation data and build the card again.",
        )


def input_drift(evidence: Evidence) -> Iterator[Found]:
    for shift in _inputs(evidence):
        label = evidence.label(shift.feature)
        surges = [surge for surge in shift.surges if surge.kind != "gaps"]
        told = [
            _surge(evidence, shift, surge) for surge in surges[:1]
        ]  # a stuck value is often an outlying one too
        if shift.has_shifted:
            title = f"The values of {label} have shifted from the reference data"
            told.insert(0, _movement(evidence, shift, "it"))
            next_step = (
                "Later data has later dates. Check that the model holds for dates that it has not seen."
                if evidence.results.feature(str(shift.feature)).kind == "date" and _is_later(shift)
                else "Find out whether the population changed or only the way this input is recorded."
            )
        elif surges:
            heading, _, next_step = _SURGES[surges[0].kind]
            title = heading.format(label)
        else:
            continue
        is_wide = shift.status == "large" or any(
            surge.kind == "dead" or _added(shift, surge) >= WIDESPREAD for surge in surges
        )
        is_marginal = shift.reliance is not None and shift.reliance < MARGINAL
        yield Found(
            severity="high" if is_wide and _is_relied_on(shift) else "low" if is_marginal else "medium",
            subject=str(shift.feature),
            title=title,
            detail=" ".join([*told, *_importance(shift)]),
            next_step=next_step,
        )


def _inputs(evidence: Evidence) -> list[Shift]:
    return evidence.results.drift.inputs if evidence.results.drift else []


def _is_relied_on(shift: Shift) -> bool:
    return shift.reliance is None or shift.reliance >= RELIED_ON


def _importance(shift: Shift) -> list[str]:
    now, then = shift.importance_share, shift.reference_importance_share
    if now is None:
        return []
    if then is None or wording.percent(then) == wording.percent(now):
        return [f"It holds {wording.percent(now)} of the model's importance."]
    return [
        f"It holds {wording.percent(then)} of the model's importance on the reference, and "
        f"{wording.percent(now)} on this data."
    ]


def _is_later(shift: Shift) -> bool:
    """Whether it is the last range of the column that has gained most."""
    gained = shift.bins[int(np.argmax(np.subtract(shift.shares, shift.reference_shares)))]
    return gained.kind == "range" and gained.high is None


def _rows(shift: Shift, rows: int) -> str:
    return f"{wording.count(rows)} ({wording.percent(rows / shift.psi.rows)})"


def _added(shift: Shift, surge: Surge) -> float:
    return surge.rows / shift.psi.rows - surge.reference_share


def _surge(evidence: Evidence, shift: Shift, surge: Surge) -> str:
    what = "have no value" if surge.kind == "gaps" else _SURGES[surge.kind][1]
    what = f"have the value {evidence.names.of_label(shift.feature, surge.value)}" if surge.value else what
    before = wording.percent(surge.reference_share)
    return f"{_rows(shift, surge.rows)} {what}, against {before} of the reference."


def score_drift(evidence: Evidence) -> Iterator[Found]:
    scores = evidence.results.drift.scores if evidence.results.drift else []
    if shifted := [shift for shift in scores if shift.has_shifted]:
        worst = max(shifted, key=lambda shift: shift.psi.value or 0.0)
        yield Found(
            severity="high" if worst.status == "large" else "medium",
            title="Predictions have shifted from the reference data",
            detail=_movement(
                evidence,
                worst,
                ("the score" if evidence.results.model.is_negated else "the prediction")
                + (f" for {evidence.names.of_class(worst.output)}" if len(scores) > 1 else ""),
            ),
            next_step="See which inputs moved, and check performance and any cut-offs on recent outcomes.",
        )


def unjudged_drift(evidence: Evidence) -> Iterator[Doubt]:
    drift = evidence.results.drift
    if drift is None:
        return
    if unclear := [evidence.label(shift.feature) for shift in drift.inputs if shift.status == "insufficient"]:
        text = f"There are too few rows to show or rule out drift in {joined(unclear, 3)}."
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
    is_probability = shift.feature is None and evidence.results.model.scale == "probability"
    label = bin_names(shift.bins, in_percent=is_probability)[most].label
    label = evidence.names.of_label(shift.feature, label)
    weighted = "weighted " if evidence.results.data.weight else ""
    return (
        f"The {weighted}share of rows where {what} {_holds(shift.bins[most], label)} went from "
        f"{wording.percent(shift.reference_shares[most])} to {wording.percent(shift.shares[most])}. "
        + (f"{wording.APPROXIMATE} " if shift.approximate else "")
        + f"The drift index (PSI) is {METRICS['psi'].write(shift.psi.value or 0.0)}, "
        f"past {evidence.threshold('large_drift' if shift.status == 'large' else 'drift')}."
    )


def _holds(bin: Bin, label: str) -> str:
    match bin.kind:
        case "missing":
            return "is missing"
        case "unseen":
            return "has a value that the reference lacks"
        case "other":
            return f"has one of the less common values {OTHER_PARTS.get(bin.label, '')}".rstrip()
        case "range" | "level":
            return f"is {label}"


def unknown_to_the_model(results: Results) -> set[str]:
    """Inputs with the finding that the model does not know some values, to which new values give way."""
    return {finding.subject for finding in results.findings if finding.code == "unseen_categories"}


def new_categories(evidence: Evidence) -> Iterator[Found]:
    told = unknown_to_the_model(evidence.results)
    for shift in _inputs(evidence):
        share = shift.new_level_rows / shift.psi.rows
        if "new_levels" in shift.flags and share >= AFFECTED and shift.feature not in told:
            new = [evidence.names.of_label(shift.feature, label) for label in shift.new_levels[:3]]
            examples = f", such as {joined(new)}" if new else ""
            yield Found(
                severity="high" if share >= WIDESPREAD and _is_relied_on(shift) else "medium",
                subject=str(shift.feature),
                title=f"The reference data lacks some values of {evidence.label(shift.feature)}",
                detail=f"{_rows(shift, shift.new_level_rows)} hold a new value{examples}.",
                next_step="Check for a change in spelling or coding, and how the model treats these values.",
            )


def newly_missing(evidence: Evidence) -> Iterator[Found]:
    for shift in _inputs(evidence):
        added = shift.new_gap_rows / shift.psi.rows
        if "new_gaps" in shift.flags and added >= AFFECTED:
            how = "always" if added == 1 else "sometimes"
            detail = (
                f"{_rows(shift, shift.new_gap_rows)} have no value. In the reference data every row has one."
            )
        elif surge := next((each for each in shift.surges if each.kind == "gaps"), None):
            how, detail, added = "more often", _surge(evidence, shift, surge), _added(shift, surge)
        else:
            continue
        yield Found(
            severity="high" if added >= WIDESPREAD and _is_relied_on(shift) else "medium",
            subject=str(shift.feature),
            title=f"Values of {evidence.label(shift.feature)} are now {how} missing",
            detail=detail,
            next_step="Check the source of this input, and how the model treats a gap in it.",
        )
