"""The verdict, and the doubt that a close pass leaves."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, Rule, Update
from reportgen.prose.text import joined
from reportgen.results import Doubt
from reportgen.topics.checks.evaluation import run_checks


def _judge(evidence: Evidence) -> Update:
    thresholds = {key: float(value) for key, value in evidence.thresholds}
    return {"thresholds": thresholds, "checks": run_checks(evidence)}


def close_checks(evidence: Evidence) -> Iterator[Doubt]:
    if names := [check.name for check in evidence.results.checks if check.is_close]:
        text = f"Passed, but with an interval that reaches past the limit: {joined(names, 3)}."
        yield Doubt(code="close_check", text=text)


AUDIT = Audit(judge=_judge, doubts=(Rule(close_checks, rank=50),))
