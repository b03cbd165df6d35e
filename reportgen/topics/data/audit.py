"""How the data is profiled and judged."""

from reportgen.audit.rules import Audit, FindingRule, Rule, always
from reportgen.results import Finding
from reportgen.topics import Results
from reportgen.topics.data import findings, repeats
from reportgen.topics.data.profile import ProfileMeter


def _with_target(finding: Finding, before: Results, after: Results) -> bool:
    return after.data.target is not None


AUDIT = Audit(
    measure=ProfileMeter,
    findings=(
        FindingRule("repeated_identifier", repeats.repeated_identifier, retested=always, rank=20),
        FindingRule("duplicate_rows", repeats.duplicate_rows, retested=always, rank=30),
        FindingRule("unseen_categories", findings.unseen_categories, retested=always, rank=180),
        FindingRule("rows_set_aside", findings.rows_set_aside, retested=always, rank=210),
        FindingRule("missing_outcomes", findings.missing_outcomes, retested=_with_target, rank=220),
    ),
    doubts=(Rule(repeats.unproven_independence, rank=20),),
)
