"""What needs attention. Each kind of finding or doubt is one function, listed here.

A doubt is what the data hints at, or is too thin to rule out. Page one names doubts, so that no finding is
not mistaken for all clear.
"""

from reportgen.audit.evidence import Evidence
from reportgen.results import Doubt, Finding
from reportgen.topics.change import findings as change
from reportgen.topics.data import findings as data
from reportgen.topics.data import repeat_findings as repeats
from reportgen.topics.drift import findings as drift
from reportgen.topics.features import findings as monotone
from reportgen.topics.groups import findings as groups
from reportgen.topics.groups import weak_spot_findings as weak_spots
from reportgen.topics.method import findings as software
from reportgen.topics.performance import findings as model
from reportgen.topics.performance import leak_findings as leaks

# Among findings of equal severity, this is the card's order.
FINDINGS = (
    software.cross_check_failed,
    repeats.repeated_identifier,
    repeats.duplicate_rows,
    leaks.target_leak,
    leaks.telling_blank,
    drift.reference_overlap,
    model.no_skill,
    change.performance_fell,
    groups.disparity,
    monotone.not_monotone,
    drift.score_drift,
    drift.input_drift,
    model.miscalibration,
    weak_spots.weak_spot,
    groups.group_weakness,
    groups.group_bias,
    groups.error_rate_gap,
    data.unseen_categories,
    drift.new_categories,
    drift.new_gaps,
    data.rows_set_aside,
    data.missing_outcomes,
    software.library_version,
)
# The most pressing first. They may read the findings and the checks.
DOUBTS = (
    model.unproven_skill,
    repeats.unproven_independence,
    leaks.other_blanks,
    groups.unconfirmed_gaps,
    model.close_checks,
    model.unconfirmed_miscalibration,
    model.one_decision,
    leaks.strong_input,
    drift.unjudged_drift,
    groups.unjudged_groups,
)
_SEVERITIES = ("high", "medium", "low")


def findings(evidence: Evidence) -> list[Finding]:
    found = [finding for rule in FINDINGS for finding in rule(evidence)]
    return sorted(found, key=lambda finding: _SEVERITIES.index(finding.severity))


def doubts(evidence: Evidence) -> list[Doubt]:
    """Without those that a finding has settled."""
    found = {(finding.code, finding.subject) for finding in evidence.results.findings}
    return [doubt for rule in DOUBTS for doubt in rule(evidence) if (doubt.code, doubt.subject) not in found]
