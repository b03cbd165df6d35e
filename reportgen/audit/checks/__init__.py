"""The author's limits, held against the evidence."""

from collections.abc import Callable
from datetime import date

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.checks.readings import NothingYet, Reading, Unmeasurable, read
from reportgen.audit.evidence import Evidence
from reportgen.config import CheckConfig
from reportgen.results import Check, Estimate, Results, Status

_ROUNDING = 1e-12  # 0.7 - 0.75 must not break a limit of -0.05


def run_checks(checks: list[CheckConfig], evidence: Evidence, today: date) -> list[Check]:
    names = _names(checks, evidence.results)
    return [_evaluate(check, name, evidence, today) for check, name in zip(checks, names, strict=True)]


def _evaluate(check: CheckConfig, name: str, evidence: Evidence, today: date) -> Check:
    status: Status
    try:
        status, measured, detail = _decide(check, read(check, evidence))
    except Unmeasurable as reason:
        status, measured, detail = "error", None, f"Could not be evaluated: {reason}."
    except NothingYet as reason:
        status, measured, detail = "skipped", None, str(reason)
    is_close = status == "passed" and _reaches_past(check, measured)
    detail += " The interval reaches past the limit." if is_close else ""
    waiver = check.waiver if status == "failed" else None
    if waiver and today <= waiver.expires:
        status = "waived"
    elif waiver:
        detail += f" Its waiver expired on {waiver.expires.isoformat()}."
    elif check.waiver and status == "error":
        detail += " A waiver covers only a measured failure."
    return Check(
        name=name,
        status=status,
        metric=check.metric,
        limit=_limit(check),
        measured=measured,
        detail=detail,
        is_close=is_close,
        waiver_reason=waiver.reason if waiver else None,
        waiver_expires=waiver.expires if waiver else None,
    )


def _decide(check: CheckConfig, readings: list[Reading]) -> tuple[Status, Estimate | None, str]:
    """A clear breach fails, whatever else is unknown. Short of that, anything unknown bars a pass."""
    known = sorted(
        (each for each in readings if each.figure.value is not None),
        key=lambda each: _room(check, each.figure.value),
    )
    breaches = [each for each in known if _room(check, each.figure.value) < 0]
    if clear := [each for each in breaches if not each.bars_failure]:
        others = f" {wording.count(len(clear) - 1, 'other')} also broke it." if len(clear) > 1 else ""
        return (
            "failed",
            clear[0].figure,
            f"{_sentence(check, clear[0])}; the limit is {_limit(check)}.{others}",
        )
    doubts = [(each, each.bars_failure) for each in breaches]
    doubts += [(each, each.bars_pass) for each in (*known, *readings) if each.bars_pass]
    if doubts:
        reading, reason = doubts[0]
        if reading.figure.value is None:
            raise Unmeasurable(reason)
        return "error", reading.figure, f"{_sentence(check, reading)}, but {reason}."
    if not known:
        raise Unmeasurable("there is nothing to measure")
    worst = known[0]
    nearest = ", the nearest to the limit" if len(known) > 1 else ""
    return "passed", worst.figure, f"{_sentence(check, worst)}{nearest}."


def _reaches_past(check: CheckConfig, figure: Estimate | None) -> bool:
    if figure is None or check.metric == "monotone":
        return False
    return min(_room(check, figure.low), _room(check, figure.high)) < 0


def _bounds(check: CheckConfig) -> tuple[float | None, float | None]:
    return check.min, 0.0 if check.max is None and check.metric == "monotone" else check.max


def _room(check: CheckConfig, value: float | None) -> float:
    """The distance to the nearer limit; negative beyond it."""
    if value is None:
        return float("inf")
    low, high = _bounds(check)
    return min(
        sign * (value - limit) + _ROUNDING * abs(limit)
        for sign, limit in ((1, low), (-1, high))
        if limit is not None
    )


def _writer(check: CheckConfig) -> Callable[[float], str]:
    """Limits keep every digit that the author gave."""
    if check.metric in wording.SHARE_METRICS:
        return lambda value: wording.number(100 * value, 10) + (" points" if check.scope == "change" else "%")
    return lambda value: wording.number(value, 10)


def _limit(check: CheckConfig) -> str:
    low, high = (None if bound is None else _writer(check)(bound) for bound in _bounds(check))
    return f"between {low} and {high}" if low and high else f"at least {low}" if low else f"at most {high}"


def _sentence(check: CheckConfig, reading: Reading) -> str:
    label, value = wording.METRIC_LABELS[check.metric], reading.figure.value
    assert value is not None
    if check.scope == "change":
        is_share = check.metric in wording.SHARE_METRICS
        change = wording.number(100 * value if is_share else value, signed=True) + (
            " points" if is_share else ""
        )
        return f"{label} changed by {change}{reading.place}"
    if check.metric == "monotone":
        return (
            f"{wording.percent(value)} of {wording.count(reading.figure.rows)} go against the declared "
            f"direction{reading.place}"
        )
    text = phrases.figure(check.metric, reading.figure)
    shown = wording.metric(check.metric, value)
    if _room(check, value) < 0 and any(
        bound is not None and wording.metric(check.metric, bound) == shown for bound in _bounds(check)
    ):
        # Rounded, it would equal the limit.
        text = text.replace(shown, _writer(check)(float(f"{value:.7g}")), 1)
    return f"{label} is {text}{reading.place}"


def _names(checks: list[CheckConfig], results: Results) -> list[str]:
    """Names identify checks from run to run, so a limit enters one only to tell it from another."""
    plain = [check.name or _default_name(check, results) for check in checks]
    names: list[str] = []
    for check, name in zip(checks, plain, strict=True):
        base = f"{name}, {_limit(check)}" if plain.count(name) > 1 and not check.name else name
        unique, number = base, 1
        while unique in names:
            number += 1
            unique = f"{base} ({number})"
        names.append(unique)
    return names


def _default_name(check: CheckConfig, results: Results) -> str:
    name = wording.METRIC_LABELS[check.metric]
    labels = {b.columns[0]: b.labels[0] for b in results.groups}
    group = check.group and labels.get(check.group, check.group)
    if check.scope == "change":
        return f"Change in {phrases.noun(check.metric)}"
    if check.scope == "worst_group":
        return f"{name} in the worst group" + (f" by {group}" if group else "")
    if check.feature:
        return f"{name}: {results.feature(check.feature).label}"
    return f"{name} by {group}" if group else name
