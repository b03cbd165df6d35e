"""The check on how much the model relies on one input."""

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import Reading, Unmeasurable
from reportgen.audit.rules import Audit
from reportgen.config import CheckConfig
from reportgen.results import Estimate


def _importance(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results = evidence.results
    if not results.shap:
        raise Unmeasurable("there are no SHAP values")
    return [
        Reading(
            Estimate(value=share, rows=results.shap[0].rows),
            f" for {results.feature(name).label}",
            subject=name,
        )
        for name, share in results.importance_shares().items()
        if check.feature in (None, name)
    ]


AUDIT = Audit(checks={"importance_share": _importance})
