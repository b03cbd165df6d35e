"""What needs attention. Each kind of finding is one function, listed here."""

from reportgen.audit.evidence import Case
from reportgen.audit.findings import data, groups, model
from reportgen.results import Finding

# Among findings of equal severity, this is the card's order.
RULES = (
    model.cross_check_failed,
    data.target_leak,
    data.reference_overlap,
    model.no_skill,
    model.performance_fell,
    groups.disparity,
    model.not_monotone,
    data.score_drift,
    data.input_drift,
    model.miscalibration,
    groups.weak_spot,
    groups.group_weakness,
    groups.group_bias,
    groups.error_rate_gap,
    data.unseen_categories,
    data.new_categories,
    data.new_gaps,
    data.rows_set_aside,
    model.library_version,
)
_SEVERITIES = ("high", "medium", "low")


def findings(case: Case) -> list[Finding]:
    found = [finding for rule in RULES for finding in rule(case)]
    return sorted(found, key=lambda finding: _SEVERITIES.index(finding.severity))
