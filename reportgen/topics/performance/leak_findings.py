"""Findings and doubts about inputs that know too much."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.text import joined
from reportgen.results import Doubt
from reportgen.stats import metrics
from reportgen.topics.performance.leaks import Leak
from reportgen.topics.performance.measure import PerformanceMeter
from reportgen.topics.performance.missingness import Missingness

DOMINANT = 0.25
GIVEAWAY = {"binary": 0.985, "multiclass": 0.995, "regression": 0.975}  # the strength of one input
STRONG = {"binary": 0.95, "multiclass": 0.985, "regression": 0.96}  # more than sound inputs often reach
INFORMATIVE = 0.7  # the ROC AUC of being missing
PERFECT = {"r2": 0.9999, "roc_auc": 0.9999}  # the score of the whole model
NEAR_PERFECT = {"r2": 0.99, "roc_auc": 0.999}
PERFECT_ROWS = 200  # with fewer, a flawless score may be luck


def target_leak(evidence: Evidence) -> Iterator[Found]:
    giveaway = GIVEAWAY[evidence.results.model.task]
    leaks = [leak for leak in evidence.once(PerformanceMeter).leaks if leak.strength >= giveaway]
    for leak in leaks:
        yield Found(
            severity="high",
            subject=leak.feature,
            title=f"The outcome may leak into the model through {evidence.label(leak.feature)}",
            detail=f"{_alone(evidence, leak)}, on {wording.count(leak.rows)}. An input that "
            "predicts so well is often recorded after the outcome, or derived from it.",
            next_step="Confirm that it is known at the time of prediction. If it is not, retrain without it.",
        )
    if not leaks and (score := _score_beyond(evidence, PERFECT)):
        yield Found(
            severity="medium",
            title="The model is almost too good to be true",
            detail=score,
            next_step="Confirm that the model was not trained on these rows, and that the outcome cannot be "
            "worked out from its inputs.",
        )


def strong_input(evidence: Evidence) -> Iterator[Doubt]:
    """No number can tell an input that knows too much from one that is merely good. Its author can."""
    results, meter = evidence.results, evidence.once(PerformanceMeter)
    if any(finding.code == "target_leak" for finding in results.findings):
        return
    shares, missing = results.importance_shares(), {each.feature for each in meter.missingness.confirmed()}
    strong = [
        leak
        for leak in meter.leaks
        if shares.get(leak.feature, 1.0) >= DOMINANT
        and (leak.strength >= STRONG[results.model.task] or (leak.settles and leak.feature not in missing))
    ]
    if strong:
        leak = max(strong, key=lambda leak: leak.strength)
        settles = f", and all but settles the outcome for {wording.percent(leak.settles, 0)} of rows"
        yield Doubt(
            code="target_leak",
            subject=leak.feature,
            text=f"{_alone(evidence, leak)}{settles if leak.settles else ''}. Confirm that it is known at "
            "the time of prediction.",
        )
    elif (score := _score_beyond(evidence, NEAR_PERFECT)) is not None:
        yield Doubt(code="target_leak", text=f"{score} Confirm that its inputs do not give the outcome away.")


def informative_missing(evidence: Evidence) -> Iterator[Found]:
    for missing in _informative(evidence):
        yield Found(
            severity="medium",
            subject=missing.feature,
            title=f"A missing value of {evidence.label(missing.feature)} goes with the outcome",
            detail=missing.text,
            next_step="Find out why it is missing. If that follows from the outcome, or will differ in use, "
            "these figures mislead.",
        )


def less_informative_missing(evidence: Evidence) -> Iterator[Doubt]:
    if weaker := evidence.once(PerformanceMeter).missingness.confirmed()[len(_informative(evidence)) :]:
        others = [evidence.label(each.feature) for each in weaker[1:]]
        also = f" A missing value goes with the outcome for {joined(others, 3)} too." if others else ""
        text = f"{weaker[0].text}{also} Confirm that the outcome is not the cause."
        yield Doubt(code="informative_missing", subject=weaker[0].feature, text=text)


def _informative(evidence: Evidence) -> list[Missingness]:
    """The first few: inputs are often missing together."""
    strongest = evidence.once(PerformanceMeter).missingness.confirmed()[:2]
    return [each for each in strongest if each.strength >= INFORMATIVE]


def _alone(evidence: Evidence, leak: Leak) -> str:
    if evidence.results.model.task == "regression":
        does = f"accounts for {wording.percent(leak.strength)} of how outcomes rank"
    else:
        does = f"separates the outcomes with a ROC AUC of {METRICS['roc_auc'].write(leak.strength)}"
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
    return f"The model's {METRICS[name].noun} is {METRICS[name].write(value)} on {rows}."
