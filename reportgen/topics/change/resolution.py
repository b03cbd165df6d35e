"""When a finding that a later run lacks counts as resolved. Each finding's code has a line in `RETESTS`."""

from collections.abc import Callable

from reportgen.audit import phrases
from reportgen.results import Finding
from reportgen.stats.intervals import ends
from reportgen.topics import Results
from reportgen.topics.groups.findings import FLAG_CODES
from reportgen.topics.groups.result import Group


def is_resolved(finding: Finding, before: Results, after: Results) -> bool:
    """Not by a run that did not look for it, or that could not rule it out."""
    doubted = {(doubt.code, doubt.subject) for doubt in after.doubts}
    judged = [group.levels for group in _groups(finding, after) if group.sufficient]
    affected = [
        group for group in _groups(finding, before) if finding.code in map(FLAG_CODES.get, group.flags)
    ]
    return (
        RETESTS[finding.code](finding, after)
        and (finding.code, finding.subject) not in doubted
        and all(group.levels in judged for group in affected)
    )


def _groups(finding: Finding, results: Results) -> list[Group]:
    return [
        group for each in results.groups if phrases.subject(each) == finding.subject for group in each.groups
    ]


def _always(finding: Finding, after: Results) -> bool:
    return True


def _with_outcomes(finding: Finding, after: Results) -> bool:
    return after.performance is not None


def _with_reference(finding: Finding, after: Results) -> bool:
    return after.drift is not None


def _input_drift(finding: Finding, after: Results) -> bool:
    return after.drift is not None and all(
        shift.status != "insufficient" for shift in after.drift.inputs if shift.feature == finding.subject
    )


def _score_drift(finding: Finding, after: Results) -> bool:
    return after.drift is not None and all(shift.status == "stable" for shift in after.drift.scores)


def _new_categories(finding: Finding, after: Results) -> bool:
    """It gives way to the finding that the model does not know them either."""
    found = {(each.code, each.subject) for each in after.findings}
    return after.drift is not None and ("unseen_categories", finding.subject) not in found


def _group_gap(finding: Finding, after: Results) -> bool:
    code = finding.code
    looked = after.outcome.favourable if code == "disparity" else after.performance
    groups = _groups(finding, after)
    lingers = any(FLAG_CODES[gap] == code for group in groups for gap in (*group.flags, *group.unconfirmed))
    if code == "disparity":  # a ratio just above the threshold may well be below it
        limit = after.thresholds.get("disparity", 0.0)
        lingers |= any(g.sufficient and g.disparity and ends(g.disparity)[1] < limit for g in groups)
    return looked is not None and sum(group.sufficient for group in groups) > 1 and not lingers


def _calibration(finding: Finding, after: Results) -> bool:
    """Bias and miscalibration give way to each other."""
    codes = {each.code for each in after.findings} | {each.code for each in after.doubts}
    was_measured = bool(after.performance and after.performance.calibration)
    return was_measured and not codes & {"bias", "miscalibration", "no_skill"}


def _weak_spot(finding: Finding, after: Results) -> bool:
    """Each search draws its own borders, so a spot on one of the same inputs may be the same spot."""
    search = after.weak_spots
    return search is not None and not any(
        condition.feature in finding.subject for spot in search.spots for condition in spot.conditions
    )


# Whether the later run looked for the finding again. A code stays listed while stored runs may hold it.
RETESTS: dict[str, Callable[[Finding, Results], bool]] = {
    "bias": _calibration,
    "cross_check_failed": lambda finding, after: any(
        check.analysis == finding.subject and check.rows for check in after.cross_checks
    ),
    "disparity": _group_gap,
    "duplicate_rows": _always,
    "error_rate_gap": _group_gap,
    "group_bias": _group_gap,
    "group_weakness": _group_gap,
    "informative_missing": lambda _, after: (
        after.leaks_searched and all(each.code != "informative_missing" for each in after.doubts)
    ),
    "input_drift": _input_drift,
    "library_version": _always,
    "miscalibration": _calibration,
    "missing_outcomes": lambda _, after: after.data.target is not None,
    "new_categories": _new_categories,
    "new_gaps": _with_reference,
    "no_skill": _with_outcomes,
    "not_monotone": lambda finding, after: any(
        each.feature == finding.subject for each in after.monotonicity
    ),
    "performance_fell": lambda *_: False,  # to fall no further is not to recover
    "reference_overlap": _with_reference,
    "repeated_identifier": _always,
    "rows_set_aside": _always,
    "score_drift": _score_drift,
    "target_leak": lambda _, after: after.leaks_searched,
    "unseen_categories": _always,
    "weak_spot": _weak_spot,
}
