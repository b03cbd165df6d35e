"""What the data hints at, or is too thin to rule out. Page one names these, so that no finding is not
mistaken for all clear. They need no significance, so they are kept apart from the findings."""

from collections.abc import Iterator

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.evidence import Case
from reportgen.audit.findings.groups import FLAG_CODES
from reportgen.audit.findings.model import miscalibration, skill
from reportgen.audit.measures.group_gaps import HINT
from reportgen.audit.stats import metrics
from reportgen.audit.stats.intervals import ends
from reportgen.results import Breakdown, Doubt, Group

WEAK = "the evidence is too weak for a finding"
DOMINANT = 0.25  # of the importance
SELDOM = 0.1  # of the rows that belong to the class; without a target, of a tenth of all rows
NEAR_PERFECT = {"r2": 0.99, "roc_auc": 0.999}


def doubts(case: Case) -> list[Doubt]:
    """The most pressing first, without those that a finding has settled."""
    found = {(finding.code, finding.subject) for finding in case.results.findings}
    rules = (
        _unproven_skill,
        _unconfirmed_gaps,
        _close_checks,
        _unconfirmed_misfit,
        _one_decision,
        _strong_input,
        _unjudged_drift,
        _unjudged_groups,
    )
    return [doubt for rule in rules for doubt in rule(case) if (doubt.code, doubt.subject) not in found]


def _unproven_skill(case: Case) -> Iterator[Doubt]:
    scored, performance = case.scored, case.results.performance
    if scored is None or performance is None:
        return
    main = "rmse" if scored.task == "regression" else "roc_auc"
    if metrics.too_thin(scored, [main], case.thresholds.group_rows):
        few = "rows" if len(scored) < case.thresholds.group_rows or main == "rmse" else "rows of one class"
        yield Doubt(code="no_skill", text=f"There are too few {few} to judge how well the model works.")
    elif (shown := skill(case)) and ends(shown.gain)[1] <= 0:
        yield Doubt(code="no_skill", text="These rows do not show that the model is better than a guess.")


def _unconfirmed_gaps(case: Case) -> Iterator[Doubt]:
    """In single columns: among the many cells of a crossing, some gap is always large."""
    for code in dict.fromkeys(FLAG_CODES.values()):
        for breakdown in case.results.single_groups():
            hints = [
                (group, flag)
                for group in breakdown.groups
                for flag in group.unconfirmed
                if FLAG_CODES[flag] == code
            ]
            if code == "disparity":
                hints.sort(key=lambda hint: ends(hint[0].metrics["selection_rate"]))
            if hints:
                text = f"{_gap(case, breakdown, *hints[0])}, but {WEAK}."
                yield Doubt(code=code, subject=breakdown.columns[0], text=text)


def _gap(case: Case, breakdown: Breakdown, group: Group, flag: str) -> str:
    where = f"where {phrases.where(breakdown, group)}"
    if flag == "disparity":
        assert group.disparity is not None
        return (
            f"The disparity ratio is {phrases.figure('disparity', group.disparity)} {where}. "
            f"That is below {wording.number(case.thresholds.disparity, 10)}"
        )
    gaps = {
        "weaker": "The model's errors are larger",
        "overpredicted": "Predictions run too high",
        "underpredicted": "Predictions run too low",
        "false_positives": "False positives are more common",
        "false_negatives": "False negatives are more common",
    }
    return f"{gaps[flag]} {where}"


def _close_checks(case: Case) -> Iterator[Doubt]:
    if names := [check.name for check in case.results.checks if check.is_close]:
        text = f"Passed, but with an interval that reaches past the limit: {phrases.series(names, 3)}."
        yield Doubt(code="close_check", text=text)


def _unconfirmed_misfit(case: Case) -> Iterator[Doubt]:
    if not any(miscalibration(case)):
        for hint in miscalibration(case, lambda p_values: [p * len(p_values) <= 2 * HINT for p in p_values]):
            yield Doubt(code=hint.code, text=f"{hint.detail} That is a large gap, but {WEAK}.")


def _one_decision(case: Case) -> Iterator[Doubt]:
    """If nearly all rows get one decision, accuracy is high and every disparity ratio is near 1."""
    profile = case.results.profile
    if case.results.model.task != "binary" or profile is None or not profile.decision_shares:
        return
    label, share = min(profile.decision_shares.items(), key=lambda pair: pair[1])
    if share < SELDOM * profile.class_shares.get(label, SELDOM):
        how_many = f"only {wording.percent(share)} of rows" if share else "no row"
        yield Doubt(
            code="one_decision",
            text=f"The model classes {how_many} as {label}, so accuracy and selection rates say little. If "
            "another cut-off is used in practice, set `model.threshold`.",
        )


def _strong_input(case: Case) -> Iterator[Doubt]:
    """No figure can tell an input that knows too much from one that is merely good. Its author can."""
    results = case.results
    if any(finding.code == "target_leak" for finding in results.findings):
        return
    shares = results.importance_shares()
    if strong := [leak for leak in case.leaks if shares.get(leak.feature, 1.0) >= DOMINANT]:
        leak = max(strong, key=lambda leak: leak.strength)
        yield Doubt(
            code="target_leak",
            subject=leak.feature,
            text=f"By itself, {case.label(leak.feature)} {leak.words()}. Confirm that it is known at the "
            "time of prediction.",
        )
    elif (score := case.score_beyond(NEAR_PERFECT)) is not None:
        yield Doubt(code="target_leak", text=f"{score} Confirm that its inputs do not give the outcome away.")


def _unjudged_drift(case: Case) -> Iterator[Doubt]:
    drift = case.results.drift
    if drift is None:
        return
    if unclear := [case.label(shift.feature) for shift in drift.inputs if shift.status == "insufficient"]:
        text = f"There are too few rows to show or rule out drift in {phrases.series(unclear, 3)}."
        yield Doubt(code="input_drift", text=text)
    largest = max((ends(shift.psi)[1] for shift in drift.scores), default=0.0)
    if not drift.reference_out_of_sample and largest >= case.thresholds.large_drift:
        yield Doubt(
            code="score_drift",
            text="Predictions differ widely from those on the reference. That is drift, unless it comes "
            "from the model having been trained on the reference.",
        )


def _unjudged_groups(case: Case) -> Iterator[Doubt]:
    if case.results.groups and case.results.outcome.favourable is None:
        yield Doubt(code="disparity", text="Disparity was not judged: `outcome.favourable` is not declared.")
    if small := phrases.small_groups(case.results):
        text = f"There are too few rows to judge the model where {phrases.series(small, 2)}."
        yield Doubt(code="group_weakness", text=text)
