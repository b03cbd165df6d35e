"""Findings and doubts about inputs that know too much."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Evidence
from reportgen.audit.measures.leaks import Leak
from reportgen.audit.stats import metrics
from reportgen.results import Doubt, Finding

DOMINANT = 0.25
GIVEAWAY = {"binary": 0.985, "multiclass": 0.995, "regression": 0.975}  # the strength of one input
PERFECT = {"r2": 0.9999, "roc_auc": 0.9999}  # the score of the whole model
NEAR_PERFECT = {"r2": 0.99, "roc_auc": 0.999}
PERFECT_ROWS = 200  # with fewer, a flawless score may be luck


def target_leak(evidence: Evidence) -> Iterator[Finding]:
    leaks = [leak for leak in evidence.leaks if leak.strength >= GIVEAWAY[evidence.results.model.task]]
    for leak in leaks:
        yield Finding(
            code="target_leak",
            severity="high",
            subject=leak.feature,
            title=f"The outcome may leak into the model through {evidence.label(leak.feature)}",
            detail=f"{_alone(evidence, leak)}, on {wording.count(leak.rows)}. An input that "
            "predicts so well is often recorded after the outcome, or derived from it.",
            next_step="Confirm that it is known at the time of prediction. If it is not, retrain without it.",
        )
    if not leaks and (score := _score_beyond(evidence, PERFECT)):
        yield Finding(
            code="target_leak",
            severity="medium",
            subject="",
            title="The model is almost too good to be true",
            detail=score,
            next_step="Confirm that the model was not trained on these rows, and that the outcome cannot be "
            "worked out from its inputs.",
        )


def strong_input(evidence: Evidence) -> Iterator[Doubt]:
    """No figure can tell an input that knows too much from one that is merely good. Its author can."""
    results = evidence.results
    if any(finding.code == "target_leak" for finding in results.findings):
        return
    shares = results.importance_shares()
    if strong := [leak for leak in evidence.leaks if shares.get(leak.feature, 1.0) >= DOMINANT]:
        leak = max(strong, key=lambda leak: leak.strength)
        yield Doubt(
            code="target_leak",
            subject=leak.feature,
            text=f"{_alone(evidence, leak)}. Confirm that it is known at the time of prediction.",
        )
    elif (score := _score_beyond(evidence, NEAR_PERFECT)) is not None:
        yield Doubt(code="target_leak", text=f"{score} Confirm that its inputs do not give the outcome away.")


def _alone(evidence: Evidence, leak: Leak) -> str:
    if evidence.results.model.task == "regression":
        does = f"accounts for {wording.percent(leak.strength)} of how outcomes rank"
    else:
        does = f"separates the outcomes with a ROC AUC of {wording.metric('roc_auc', leak.strength)}"
    return f"By itself, {evidence.label(leak.feature)} {does}"


def _score_beyond(evidence: Evidence, marks: dict[str, float]) -> str | None:
    """A sentence, if the model's R² or ROC AUC reaches its mark."""
    scored, performance = evidence.scored, evidence.results.performance
    name = "r2" if evidence.results.model.task == "regression" else "roc_auc"
    if scored is None or performance is None or metrics.too_thin(scored, [name], PERFECT_ROWS):
        return None
    if (value := performance.metrics[name].value or 0.0) < marks[name]:
        return None
    rows = wording.count(performance.rows)
    return f"The model's {phrases.noun(name)} is {wording.metric(name, value)} on {rows}."
