"""How drift is measured and judged."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Meter, Rule
from reportgen.common import wording
from reportgen.results import Finding
from reportgen.topics import Results
from reportgen.topics.drift import checks, findings
from reportgen.topics.drift.measure import DriftMeter


def _meter(evidence: Evidence) -> Meter:
    return DriftMeter(evidence, evidence.reference) if evidence.reference else Meter(evidence)


def _with_reference(finding: Finding, before: Results, after: Results) -> bool:
    return after.drift is not None


def _input_judged(finding: Finding, before: Results, after: Results) -> bool:
    return after.drift is not None and all(
        shift.status != "insufficient" for shift in after.drift.inputs if shift.feature == finding.subject
    )


def _scores_stable(finding: Finding, before: Results, after: Results) -> bool:
    return after.drift is not None and all(shift.status == "stable" for shift in after.drift.scores)


def _levels_known(finding: Finding, before: Results, after: Results) -> bool:
    return after.drift is not None and finding.subject not in findings.unknown_to_the_model(after)


def _not_tested(evidence: Evidence) -> Iterator[str]:
    drift = evidence.results.drift
    if drift is None:
        yield "Drift was not tested: there is no reference data. Set `data.reference`."
        return
    if not drift.reference_out_of_sample:
        yield (
            "Drift of the predictions was not judged: a model scores its own training rows differently. "
            "If it was not trained on the reference, set `data.reference.out_of_sample`."
        )
    if unclear := sum(shift.status == "insufficient" for shift in drift.inputs):
        yield f"Drift could not be ruled out for {wording.count(unclear, 'input')}: there are too few rows."


AUDIT = Audit(
    measure=_meter,
    findings=(
        FindingRule("reference_overlap", findings.reference_overlap, retested=_with_reference, rank=60),
        FindingRule("score_drift", findings.score_drift, retested=_scores_stable, rank=110),
        FindingRule("input_drift", findings.input_drift, retested=_input_judged, rank=120),
        FindingRule("new_categories", findings.new_categories, retested=_levels_known, rank=190),
        FindingRule("new_gaps", findings.newly_missing, retested=_with_reference, rank=200),
    ),
    checks={"psi": checks.input_drift, "score_psi": checks.score_drift},
    not_tested=(Rule(_not_tested, rank=30),),
    doubts=(Rule(findings.unjudged_drift, rank=90),),
)
