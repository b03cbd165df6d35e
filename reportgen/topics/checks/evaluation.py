"""The author's limits, held against the evidence."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from reportgen.audit.evidence import Evidence
from reportgen.audit.readings import NothingYet, Reader, Reading, Unmeasurable, needs_outcome
from reportgen.common import wording
from reportgen.common.limits import SMALLEST_SHOWN
from reportgen.common.metrics import outcome_metrics
from reportgen.config import CheckConfig
from reportgen.prose.text import joined
from reportgen.results import Check, Estimate, Status, WaiverTerms
from reportgen.topics import load
from reportgen.topics.checks import waivers
from reportgen.topics.checks.limits import Limits

MOST_NAMED = 30  # of the further inputs, groups or periods that broke a limit


@dataclass(frozen=True)
class _Decision:
    status: Status
    measured: Estimate | None
    detail: str


def run_checks(evidence: Evidence) -> list[Check]:
    checks = evidence.config.checks
    readers = {key: reader for audit in load("audit").values() for key, reader in audit.checks.items()}
    names = _names(checks, evidence)
    return [_evaluate(check, name, readers, evidence) for check, name in zip(checks, names, strict=True)]


def _evaluate(check: CheckConfig, name: str, readers: dict[str, Reader], evidence: Evidence) -> Check:
    read = readers[check.scope if check.record.describes == "rows" or check.is_by_period else check.metric]
    limits, readings = Limits.of(check), []
    try:
        _wait_for_outcomes(check, evidence)
        readings = read(check, evidence)
        decision = _decide(readings, lambda _: limits)
    except Unmeasurable as reason:
        decision = _unmeasured(str(reason))
    except NothingYet as reason:
        decision = _Decision("skipped", None, str(reason))
    breaches = [each for each in readings if not limits.allow(each.estimate.value) and not each.bars_failure]
    waiver, terms = check.waiver, None
    if waiver:
        last_run = evidence.history.newest
        earlier = last_run.checks if last_run else []
        last = next((each for each in earlier if each.name == name), None)
        terms = waivers.terms_of(waiver, limits, breaches, last)
        if breaches and evidence.today <= waiver.expires:
            decision = _under_waiver(decision, readings, breaches, limits, terms, evidence)
        elif breaches:
            decision = _adding(decision, f"Its waiver expired on {waiver.expires.isoformat()}.")
        elif decision.status == "error":
            decision = _adding(decision, "A waiver covers only a measured failure.")
    clear = limits.clear_of_amber()
    amber = _amber(readings, limits, clear) if clear and decision.status == "passed" else None
    decision = amber or decision
    estimate = decision.measured if decision.status == "passed" and check.metric != "monotone" else None
    is_close = estimate is not None and not limits.allow(estimate.low, estimate.high)
    return Check(
        name=name,
        status=decision.status,
        metric=check.metric,
        limit=str(limits),
        measured=decision.measured,
        detail=decision.detail + (" The interval reaches past the limit." if is_close else ""),
        is_close=is_close,
        waiver_reason=waiver.reason if waiver and breaches else None,
        waiver_expires=waiver.expires if waiver and breaches else None,
        waiver_terms=terms,
        scope=check.scope,
        is_amber=amber is not None,
        amber_band=clear.outside() if clear else None,
    )


def _wait_for_outcomes(check: CheckConfig, evidence: Evidence) -> None:
    data = evidence.results.data
    if evidence.table.dataset.awaited.all() and needs_outcome(check.metric):
        if evidence.results.model.task in outcome_metrics()[check.metric].tasks:
            raise NothingYet(f"No outcome is in yet: all rows are from {data.awaited_from} on.")
        raise Unmeasurable(f"{check.record.noun} does not apply to a {evidence.results.model.task} model")


def _decide(readings: list[Reading], limits_of: Callable[[Reading], Limits]) -> _Decision:
    """A clear breach fails, whatever else is unknown. Short of that, anything unknown bars a pass."""
    known = sorted(
        (each for each in readings if each.estimate.value is not None),
        key=lambda each: (each.is_withheld, limits_of(each).room(each.estimate.value)),
    )
    doubts = [(each, _why_unsettled(each, limits_of(each))) for each in known]
    clear = [each for each, doubt in doubts if not doubt and not limits_of(each).allow(each.estimate.value)]
    if clear:
        worst, limits = clear[0], limits_of(clear[0])
        others = _others(clear[1:], limits, "also broke it")
        return _Decision("failed", worst.shown, f"{_sentence(worst, limits)}; the limit is {limits}.{others}")
    for reading, doubt in doubts:
        if doubt:
            return _Decision(
                "error", reading.shown, f"{_sentence(reading, limits_of(reading))}, but {doubt}."
            )
    if reasons := [each.bars_pass for each in readings if each.bars_pass]:
        return _unmeasured(reasons[0])
    if not known:
        return _unmeasured("there is nothing to measure")
    worst = known[0]
    nearest = ", the nearest to the limit" if len(known) > 1 and not worst.is_withheld else ""
    if known[-1].is_withheld:
        nearest += (
            " of those shown. What is withheld is within it too" if nearest else ", and within the limit"
        )
    safe = f" The {worst.left_out.rows} could not break the limit." if worst.left_out else ""
    return _Decision("passed", worst.shown, f"{_sentence(worst, limits_of(worst))}{nearest}.{safe}")


def _amber(readings: list[Reading], limits: Limits, clear: Limits) -> _Decision | None:
    """For a check that passed. Rows that are left out must not be what keeps it clear of the band."""
    known = sorted(
        (each for each in readings if each.estimate.value is not None),
        key=lambda each: (each.is_withheld, clear.room(each.estimate.value)),
    )
    band = f"the amber band ({clear.outside()})"
    if inside := [each for each in known if not clear.allow(each.estimate.value)]:
        others = _others(inside[1:], clear, f"{'is' if len(inside) == 2 else 'are'} in it too")
        detail = f"{_sentence(inside[0], clear)}, which is in {band}; the limit is {limits}.{others}"
        return _Decision("passed", inside[0].shown, detail)
    for each in known:
        if each.left_out and not clear.allow(*each.extremes()):
            detail = f"{_sentence(each, clear)}, but with the {each.left_out.rows} it could lie in {band}"
            return _Decision("passed", each.shown, f"{detail}; the limit is {limits}.")
    return None


def _others(readings: list[Reading], limits: Limits, what: str) -> str:
    """The worst first. An input or group is named once, so that its periods crowd out no other."""
    if not readings:
        return ""
    alike: dict[tuple[str, str], list[Reading]] = {}
    for each in readings:
        alike.setdefault(
            (each.subject, each.group if each.period and each.subject else each.place), []
        ).append(each)
    named = []
    for worst, *more in alike.values():
        figure = "withheld" if worst.is_withheld else _figure(worst, limits)
        periods = f", and in {wording.count(len(more), 'other period')}" if more else ""
        named.append(f"{worst.place.strip()} ({figure}{periods})".strip())
    return f" {wording.count(len(readings), 'other')} {what}: {joined(named, MOST_NAMED)}."


def _why_unsettled(reading: Reading, limits: Limits) -> str | None:
    passes, extremes = limits.allow(reading.estimate.value), reading.extremes()
    reason = reading.bars_pass if passes else reading.bars_failure
    if reason:
        return reason
    if reading.left_out is None or (limits.allow(*extremes) if passes else not limits.allow_some(*extremes)):
        return None
    where = "could lie on either side of the limit"
    # A range of amounts, or one that rests on a few rows, would give away those rows' outcomes.
    is_safe = limits.check.record.bounds == (0, 1) or limits.check.metric == "disparity"
    is_safe &= not reading.is_withheld and limits.check.metric != "jeffreys_p"
    if is_safe and len(reading.left_out.rows) >= SMALLEST_SHOWN and all(map(math.isfinite, extremes)):
        low, high = (limits.write(end, 3) for end in extremes)
        where = f"would be {low}" if low == high else f"could lie anywhere from {low} to {high}"
    return (
        f"with the {reading.left_out.rows} it {where}; the limit is {limits}. Complete those rows, or set "
        "`incomplete_rows: ignore` on the check"
    )


def _under_waiver(
    failure: _Decision,
    readings: list[Reading],
    breaches: list[Reading],
    limits: Limits,
    terms: WaiverTerms,
    evidence: Evidence,
) -> _Decision:
    """Decide again with the waiver's limits, so that it hides neither another breach nor an error."""
    if not terms.covers:
        broken = ", ".join(dict.fromkeys(breach.subject for breach in breaches))
        ask = (
            f"Its waiver does not say what it covers. To accept all of these, add `covers: [{broken}]` to it."
        )
        return _adding(failure, ask)
    wider = waivers.widened(limits, terms, breaches[0].start)
    again = _decide(readings, lambda each: wider if waivers.is_covered(each, terms) else limits)
    subjects = [evidence.label(subject) for subject in terms.covers if subject]
    scope = f"for {joined(subjects, 4)} " if subjects else ""
    named = {
        each.describe(group, named=False): each.describe(group)
        for each in evidence.results.groups
        for group in each.groups
    }
    scope = f"where {joined((named.get(pin, pin) for pin in terms.groups), 4)}, " if terms.groups else scope
    scope += f"in {joined(terms.periods, 4)}, " if terms.periods else ""
    scope += "while the figure is"
    if again.status == "passed":
        return _adding(replace(failure, status="waived"), f"The waiver holds {scope} {wider}.")
    return _adding(again, f"The waiver does not cover this: it holds {scope} {wider}.")


def _unmeasured(reason: str) -> _Decision:
    return _Decision("error", None, f"Could not be evaluated: {reason}.")


def _adding(decision: _Decision, sentence: str) -> _Decision:
    return replace(decision, detail=f"{decision.detail} {sentence}")


def _sentence(reading: Reading, limits: Limits) -> str:
    check, metric, estimate = limits.check, limits.check.record, reading.estimate
    shown, place = _figure(reading, limits), reading.place + reading.note
    if reading.is_withheld:
        return f"{metric.label} is withheld for privacy{place}"
    if check.scope == "change":
        return f"{metric.label} changed by {shown}{place}"
    if check.scope == "challenger":
        write = partial(limits.write, digits=2, signed=True)
        interval = wording.interval_in_brackets(estimate.low, estimate.high, write)
        return f"The challenger’s {metric.noun} minus this model’s is {shown}{interval}{place}"
    if check.metric == "monotone":
        return f"{shown} of {wording.count(estimate.rows)} go against the declared direction{place}"
    interval = wording.interval_in_brackets(estimate.low, estimate.high, metric.write)
    return f"{metric.label} is {shown}{interval}{place}"


def _figure(reading: Reading, limits: Limits) -> str:
    """With more digits where it is beyond a limit that it would round to."""
    check, value = limits.check, reading.estimate.value
    assert value is not None
    is_change = check.is_difference
    write = partial(limits.write, digits=3, signed=True) if is_change else check.record.write
    rounded_limits = [write(bound) for bound in (limits.low, limits.high) if bound is not None]
    if write(value) in rounded_limits and not limits.allow(value):
        return limits.write(value, 7, signed=is_change)
    return write(value)


def _names(checks: list[CheckConfig], evidence: Evidence) -> list[str]:
    """Names identify checks from run to run, so a limit enters one only to tell it from another."""
    plain = [check.name or _default_name(check, evidence) for check in checks]
    names: list[str] = []
    for check, name in zip(checks, plain, strict=True):
        base = f"{name}, {Limits.of(check)}" if plain.count(name) > 1 and not check.name else name
        unique, number = base, 1
        while unique in names:
            number += 1
            unique = f"{base} ({number})"
        names.append(unique)
    return names


def _default_name(check: CheckConfig, evidence: Evidence) -> str:
    name = check.record.label
    group = check.group and evidence.label(check.group)
    if check.scope == "change":
        return f"Change in {check.record.noun}"
    if check.scope == "challenger":
        return f"{name}, challenger minus champion"
    if check.scope == "worst_group":
        return f"{name} in the worst group" + (f" by {group}" if group else "")
    when = f" in the {check.scope.replace('_', ' ')}" if check.is_by_period else ""
    if check.scenario:
        return f"{name}: {check.scenario}"
    if check.feature:
        return f"{name}{when}: {evidence.results.feature(check.feature).label}"
    return f"{name} by {group}{when}" if group else name + when
