"""The checks that every group must pass."""

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import IncompleteRows, Lacking
from reportgen.audit.readings import Reading, Unmeasurable, on_all_rows, why_absent, with_left_out
from reportgen.common import wording
from reportgen.common.metrics import outcome_metrics
from reportgen.common.names import fold
from reportgen.config import CheckConfig
from reportgen.prose.text import joined
from reportgen.stats.scored import FEWEST_CASES
from reportgen.topics import Results
from reportgen.topics.groups.result import Breakdown, Group


def worst_group(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if not any(check.metric in group.metrics for group in breakdowns[0].groups):
        raise Unmeasurable(why_absent(check.metric, evidence.results))
    return _by_group(check, breakdowns, evidence)


def disparity(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    breakdowns = _breakdowns(check, evidence.results)
    if evidence.results.outcome.favourable is None:
        raise Unmeasurable("no favourable outcome is declared. Set `outcome.favourable`")
    readings = _by_group(check, breakdowns, evidence)
    for breakdown in breakdowns:
        if sum(group.sufficient for group in breakdown.groups) < 2:
            reason = f"{breakdown.labels[0]} has fewer than two groups that are large enough to compare"
        elif all(group.disparity is None or group.disparity.value is None for group in breakdown.groups):
            reason = (
                f"the reference group of {breakdown.labels[0]} is too small, or never gets the favourable "
                "outcome"
            )
        else:
            continue
        readings.insert(0, Reading.unknown(reason))
    return readings


def _breakdowns(check: CheckConfig, results: Results) -> list[Breakdown]:
    """Single columns. Crossings nearly always hold a group that is too small, so they give findings only."""
    singles = results.single_groups()
    if not singles:
        raise Unmeasurable("there are no groups. Name their columns in `groups`")
    return [each for each in singles if check.group is None or fold(check.group) == fold(each.columns[0])]


def _by_group(check: CheckConfig, breakdowns: list[Breakdown], evidence: Evidence) -> list[Reading]:
    """A group that cannot be judged might be the worst, so by default it bars a pass."""
    readings, small, waiting = [], [], 0
    for breakdown in breakdowns:
        for group in breakdown.groups:
            estimate = group.disparity if check.metric == "disparity" else group.metrics[check.metric]
            where = f"where {breakdown.describe(group)}"
            if group.rows_pooled:
                small.append(f"for {wording.count(group.rows_pooled)} of those {where}")
            if estimate is not None and estimate.value is not None:
                reading = Reading(
                    estimate,
                    f" {where}",
                    subject=breakdown.columns[0],
                    group=breakdown.describe(group, named=False),
                )
                readings += _of_group(check, reading, breakdown, group, evidence.incomplete)
            elif (
                check.metric in outcome_metrics()
                and 0 < group.rows == group.rows_awaited
                and not (
                    evidence.incomplete
                    and evidence.incomplete.of_group(breakdown, group).lacking(check.metric)
                )
            ):
                waiting += 1
            elif check.metric in group.withheld:
                readings.append(
                    Reading.unknown(f"the figure {where} is withheld, since it would reveal a few rows")
                )
            elif lacking := _lacking_too_many(check, breakdown, group, evidence):
                remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
                readings.append(
                    Reading.unknown(f"the group {where} has {lacking}, and too few others. {remedy}")
                )
            else:
                small.append(f"{where} ({wording.count(group.rows + group.rows_unscored)})")
        if breakdown.levels_left_out:
            reason = (
                f"{breakdown.labels[0]} has too many levels, so {breakdown.levels_left_out:,} were pooled"
            )
            readings.append(Reading.unknown(f"{reason}. Use a coarser column"))
    if waiting:
        not_in = f", leaving out {wording.count(waiting, 'group')} whose outcomes are not in yet"
        readings = [reading.noting(not_in) for reading in readings]
    if not small:
        return readings
    if check.small_groups == "error" or not readings:
        remedy = ". Add rows, merge groups, or set `small_groups: ignore` on the check" if readings else ""
        return [*readings, Reading.unknown(f"there is insufficient data {joined(small, 3)}{remedy}")]
    left_out = f", leaving out {wording.count(len(small), 'group')} with insufficient data"
    return [reading.noting(left_out) for reading in readings]


def _lacking_too_many(
    check: CheckConfig, breakdown: Breakdown, group: Group, evidence: Evidence
) -> Lacking | None:
    """The group's incomplete rows, if it is they and not its size that keep it from being judged."""
    if evidence.incomplete is None or check.incomplete_rows == "ignore":
        return None
    lacking = evidence.incomplete.of_group(breakdown, group).lacking(check.metric)
    awaited = group.rows_awaited if check.metric in outcome_metrics() else 0
    rows, fewest = group.rows + group.rows_unscored - awaited, evidence.thresholds.group_rows
    would_do = rows >= fewest and (rows - len(lacking) < fewest or len(lacking) >= FEWEST_CASES)
    return lacking if would_do else None


def _of_group(
    check: CheckConfig, reading: Reading, breakdown: Breakdown, group: Group, rows: IncompleteRows | None
) -> list[Reading]:
    if check.metric != "disparity":
        return [on_all_rows(check, reading, rows.of_group(breakdown, group)) if rows else reading]
    is_reference = group.levels == breakdown.reference
    if rows and not (is_reference and breakdown.reference_declared):
        reading = with_left_out(check, reading, *rows.disparity(breakdown, group))
    # The reference's own ratio is 1, unless the rows without a score could make it another group's.
    return [] if is_reference and reading.left_out is None else [reading]
