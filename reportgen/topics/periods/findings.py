"""In which period each lasting change began. There is at most one finding of each kind, or group column."""

from collections.abc import Callable, Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Found
from reportgen.common.metrics import METRICS
from reportgen.common.names import fold
from reportgen.prose.text import joined
from reportgen.results import Severity
from reportgen.topics.periods.changes import BIAS, FALL, LOSS_RISE, SEVERE, lapses
from reportgen.topics.periods.drift import odd_first_periods
from reportgen.topics.periods.result import ChangeKind, LastingChange, Stretch

MOST = 3  # changes that one finding spells out
MARGINAL = 0.01  # a share of the importance, or of rows

Write = Callable[[float], str]
_PSI = METRICS["psi"].write
_CAUSES = {
    "inputs": "The model's own probabilities imply much the same, which points to a change in the inputs.",
    "relationship": "The model's own probabilities imply no such change, which points to a changed "
    "relationship between the inputs and the outcome.",
    "both": "The model's own probabilities imply part of it, which points to a change both in the inputs and "
    "in their relationship with the outcome.",
}


def _changes(evidence: Evidence, kind: ChangeKind) -> list[LastingChange]:
    """The largest first."""
    timeline = evidence.results.timeline
    return [change for change in timeline.changes if change.kind == kind] if timeline else []


def _when(stretch: Stretch) -> str:
    return (
        f"in {stretch.first}" if stretch.first == stretch.last else f"from {stretch.first} to {stretch.last}"
    )


def _course(change: LastingChange, write: Write) -> str:
    """Follows "averaged"."""
    before, during, peak, after = change.before, change.during, change.peak, change.after
    text = f"{write(before.value)} {_when(before)}, then " if before else ""
    text += f"{write(during.value)} {_when(during)} ({write(peak.value)} at worst, in {peak.first})"
    return text + (f", then {write(after.value)} {_when(after)}" if after else "")


def _since(change: LastingChange) -> str:
    return _when(change.during) if change.after else f"since {change.during.first}"


def _differed(change: LastingChange) -> str:
    return f"{'' if change.after else 'have '}differed from the reference {_since(change)}"


def _severity(changes: list[LastingChange], is_severe: Callable[[LastingChange], bool]) -> Severity:
    return "high" if any(is_severe(change) and not _is_over(change) for change in changes) else "medium"


def _is_over(change: LastingChange) -> bool:
    """One better period does not show that."""
    return change.after is not None and change.after.first != change.after.last


def _by_chance(evidence: Evidence, change: LastingChange) -> list[str]:
    noise = change.during.noise or 0.0
    is_much = noise >= evidence.thresholds.drift / 4
    return [f"Sampling alone would give about {_PSI(noise)} in those periods."] if is_much else []


def _others(changes: list[LastingChange]) -> list[str]:
    spans = sorted(changes[1:], key=lambda change: change.during.first)
    return [f"It also happened {joined([_since(change) for change in spans], MOST)}."] if spans else []


def performance(evidence: Evidence) -> Iterator[Found]:
    if not (changes := _changes(evidence, "performance")):
        return
    main = changes[0]
    metric = METRICS[main.subject]

    def is_severe(change: LastingChange) -> bool:
        assert change.before is not None
        least = FALL if metric.better == "higher" else LOSS_RISE * change.before.value
        return abs(change.during.value - change.before.value) >= SEVERE * least

    cause = [_CAUSES[main.cause]] if main.cause else []
    yield Found(
        severity=_severity(changes, is_severe),
        title=f"Performance {'was' if main.after else 'has been'} worse {_since(main)}",
        detail=" ".join(
            [f"{metric.label} averaged {_course(main, metric.write)}.", *cause, *_others(changes)]
        ),
        next_step=f"Find out what changed in {main.during.first}, and whether the model needs refitting.",
    )


def bias(evidence: Evidence) -> Iterator[Found]:
    if not (changes := _changes(evidence, "bias")):
        return
    main = changes[0]
    assert main.before is not None

    def pair(stretch: Stretch) -> str:
        observed, predicted = evidence.amounts(stretch.observed or 0.0, stretch.predicted or 0.0)
        return f"{observed} against {predicted}"

    def is_severe(change: LastingChange) -> bool:
        assert evidence.scored is not None
        return abs(change.during.value) >= SEVERE * BIAS * evidence.scored.outcome_spread()

    observed, predicted = evidence.amounts(main.during.observed or 0.0, main.during.predicted or 0.0)
    told = [
        f"The outcome averaged {observed} {_when(main.during)}, where the model predicted {predicted}.",
        f"Before, {_when(main.before)}, it was {pair(main.before)}.",
        f"The gap was widest in {main.peak.first}: {pair(main.peak)}.",
        *([f"Afterwards, {_when(main.after)}, it was {pair(main.after)}."] if main.after else []),
    ]
    told += [
        f"Predictions were also too {_side(other)} {_when(other.during)}: {pair(other.during)}."
        for other in changes[1:MOST]
    ]
    yield Found(
        severity=_severity(changes, is_severe),
        title=f"Predictions {'were' if main.after else 'have been'} too {_side(main)} {_since(main)}",
        detail=" ".join(told),
        next_step=f"Find out what changed in {main.during.first}, and whether the model needs recalibrating.",
    )


def _side(change: LastingChange) -> str:
    return "high" if change.during.value > 0 else "low"


def _level(evidence: Evidence, change: LastingChange) -> str:
    return evidence.names.of_label(change.column, str(change.level))


def _reference(evidence: Evidence, *, scores: bool) -> str:
    timeline = evidence.results.timeline
    assert timeline is not None
    if (timeline.scores_against if scores else timeline.inputs_against) == "reference":
        return "the reference data"
    first, last = timeline.first_periods[0], timeline.first_periods[-1]
    return first if first == last else f"{first} to {last}"


def _disagreement(evidence: Evidence, names: list[str | None]) -> Found | None:
    """Among the first periods, in these inputs. None stands for the score."""
    shares = evidence.results.importance_shares()
    odd = {name: found for name in names if (found := odd_first_periods(evidence, name))}
    if not odd:
        return None
    order = sorted(odd, key=lambda name: -shares.get(name or "", 1.0))
    labels = ["the predictions" if name is None else evidence.label(name) for name in order]
    main = order[0]
    period, psi = max(odd[main].items(), key=lambda each: each[1])
    return Found(
        severity="medium" if shares.get(main or "", 1.0) >= MARGINAL else "low",
        title=f"The first periods disagree among themselves in {joined(labels, MOST)}",
        detail=f"The periods {_reference(evidence, scores=main is None)} serve as the reference, but the PSI "
        f"of {labels[0]} in {period} is {_PSI(psi)} against the others of them. Later periods are held "
        "against a blend, so their drift may look smaller or larger than it is.",
        next_step="Name a reference in `data.reference`"
        + (", with `out_of_sample: true`." if main is None else "."),
    )


def _also(blend: Found | None) -> list[str]:
    return [f"{blend.title}."] if blend else []


def score_drift(evidence: Evidence) -> Iterator[Found]:
    blend = _disagreement(evidence, [None])
    if not (changes := _changes(evidence, "score_drift")):
        yield from [blend] if blend else []
        return
    main = changes[0]
    own = [change for change in changes if change.subject == main.subject]
    lacks_scores = any(period.rows_unscored > MARGINAL * period.rows for period in evidence.results.periods)
    unscored = ["A change in the share of rows without a score counts too."] if lacks_scores else []
    whose = (
        f"the probability of {evidence.names.of_class(main.subject)}" if main.subject else "the predictions"
    )
    told = f"Against {_reference(evidence, scores=True)}, the PSI of {whose} averaged {_course(main, _PSI)}."
    unseen = [period.label for period in evidence.results.periods if period.status == "no_outcomes"]

    def is_severe(change: LastingChange) -> bool:
        """Where outcomes are in, they show whether the shift did harm."""
        excess = change.during.value - (change.during.noise or 0.0)
        return excess >= evidence.thresholds.large_drift and change.during.last in unseen

    yield Found(
        severity=_severity(own, is_severe),
        title=f"The predictions {_differed(main)}",
        detail=" ".join([told, *_by_chance(evidence, main), *unscored, *_others(own), *_also(blend)]),
        next_step=f"Look at which inputs moved in {main.during.first}.",
    )


def input_drift(evidence: Evidence) -> Iterator[Found]:
    shares = evidence.results.importance_shares()
    largest = {change.subject: change for change in reversed(_changes(evidence, "input_drift"))}
    # What the model hardly uses comes last, however far it moved.
    changes = sorted(
        largest.values(), key=lambda each: -shares.get(each.subject, 1.0) * min(each.during.value, 1)
    )
    date = fold(evidence.results.data.date or "")  # it differs from period to period by construction
    blend = _disagreement(
        evidence, [each.name for each in evidence.results.features if fold(each.name) != date]
    )
    if not changes:
        yield from [blend] if blend else []
        return
    main, labels = changes[0], [evidence.label(change.subject) for change in changes]
    against = _reference(evidence, scores=False)
    told = [f"Against {against}, the PSI of {labels[0]} averaged {_course(main, _PSI)}."]
    told += _by_chance(evidence, main)
    if others := [
        f"{label} {_since(change)} (PSI {_PSI(change.during.value)})"
        for label, change in zip(labels[1:], changes[1:], strict=True)
    ]:
        told.append(f"Others that differed: {joined(others, MOST)}.")
    matters = any(not _is_over(each) and shares.get(each.subject, 1.0) >= MARGINAL for each in changes)
    yield Found(
        severity="medium" if matters else blend.severity if blend else "low",
        title=f"The values of {labels[0]} {_differed(main)}",
        detail=" ".join([*told, *_also(blend)]),
        next_step="Find out whether the population changed then, or only the way the inputs are recorded.",
    )


def disparity(evidence: Evidence) -> Iterator[Found]:
    changes = _changes(evidence, "disparity")
    for breakdown in evidence.results.single_groups():
        if not (own := [change for change in changes if change.subject == breakdown.subject]):
            continue
        main, label = own[0], breakdown.labels[0]
        reference = evidence.names.of_label(breakdown.columns[0], (breakdown.reference or [""])[0])
        told = [
            f"Where {label} is {_level(evidence, change)}, the rate of the favourable outcome over that of "
            f"{reference} averaged {_course(change, METRICS['disparity'].write)}."
            for change in own[:MOST]
        ]
        yield Found(
            severity=_severity(own, lambda _: True),
            subject=breakdown.subject,
            title=f"A disparity by {label} {'was' if main.after else 'has been'} wider {_since(main)}",
            detail=" ".join([*told, f"That is below {evidence.threshold('disparity')}."]),
            next_step=f"Find out what changed for this group in {main.during.first}.",
        )


def in_latest_period(evidence: Evidence, change: LastingChange) -> str:
    """A doubt's text."""
    name = {"performance": change.subject, "input_drift": "psi", "score_drift": "score_psi"}.get(
        change.kind, change.kind
    )
    write = evidence.amount if name == "bias" else METRICS[name].write
    whose = {
        "input_drift": f" of {evidence.label(change.subject)}",
        "disparity": f" where {evidence.label(change.subject)} is {_level(evidence, change)}",
    }.get(change.kind, "")
    before = f", against {write(change.before.value)} before" if change.before else ""
    return (
        f"{METRICS[name].label}{whose} was {write(change.during.value)} in {change.during.first}{before}. "
        "That is beyond chance, but one period does not show whether it will last."
    )


def in_single_periods(evidence: Evidence, latest: list[LastingChange]) -> Iterator[str]:
    """A doubt's text, if performance lapsed in periods that no change tells."""
    timeline = evidence.results.timeline
    if timeline is None or timeline.metric is None:
        return
    told = [change for change in (*timeline.changes, *latest) if change.kind == "performance"]
    found, usual = lapses(evidence.results.periods, timeline.metric, told)
    if found:
        metric = METRICS[timeline.metric]
        each = [f"{metric.write(value)} in {label}" for label, value in found.items()]
        yield (
            f"{metric.label} was {joined(each, 2 * MOST)}, against a usual {metric.write(usual)}. "
            "That is far beyond chance, though it did not last. Find out what happened then."
        )
