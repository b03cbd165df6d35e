"""How groups and weak spots are measured and judged."""

from collections.abc import Iterator

from reportgen.audit.evidence import Evidence
from reportgen.audit.rules import Audit, FindingRule, Retest, Rule
from reportgen.common import wording
from reportgen.stats.intervals import ends
from reportgen.topics import Results
from reportgen.topics.groups import checks, findings, weak_spots
from reportgen.topics.groups.measure import GroupMeter
from reportgen.topics.groups.result import Group
from reportgen.topics.groups.sentences import FLAGS


def _groups(runs: Retest, results: Results) -> list[Group]:
    return [group for each in results.groups if each.subject == runs.finding.subject for group in each.groups]


def _compared_again(runs: Retest) -> bool:
    """The later run judged every group that was affected, and no such difference lingers in any."""
    own = {flag for flag, words in FLAGS.items() if words.code == runs.finding.code}
    groups = _groups(runs, runs.after)
    judged = [group.levels for group in groups if group.sufficient]
    affected = [group.levels for group in _groups(runs, runs.before) if own.intersection(group.flags)]
    lingers = any(own.intersection(group.flags + group.unconfirmed) for group in groups)
    return len(judged) > 1 and all(levels in judged for levels in affected) and not lingers


def _errors_compared(runs: Retest) -> bool:
    return runs.after.performance is not None and _compared_again(runs)


def _selection_compared(runs: Retest) -> bool:
    """A ratio just above the threshold may well be below it."""
    limit = runs.after.thresholds.get("disparity", 0.0)
    ratios = [group.disparity for group in _groups(runs, runs.after) if group.sufficient and group.disparity]
    is_near = any(ends(ratio)[1] < limit for ratio in ratios)
    return runs.after.outcome.favourable is not None and not is_near and _compared_again(runs)


def _searched_again(runs: Retest) -> bool:
    """Each search draws its own borders, so a spot on one of the same inputs may be the same spot."""
    if runs.before.weak_spots is None or runs.after.weak_spots is None:
        return False
    found = next(spot for spot in runs.before.weak_spots.spots if spot.subject == runs.finding.subject)
    return not any(spot.features & found.features for spot in runs.after.weak_spots.spots)


def _not_tested(evidence: Evidence) -> Iterator[str]:
    results = evidence.results
    if evidence.scored and results.weak_spots is None:
        yield (
            f"Weak spots were not searched for: that takes {weak_spots.FEWEST_ROWS} different rows with an "
            "observed outcome."
        )
    if not results.groups:
        yield "Groups were not compared: none is named. List their columns in `groups`."
    if results.outcome.favourable is None:
        options = "`high` or `low`" if results.model.task == "regression" else "the class that people want"
        what = "Disparity ratios and adverse reasons" if results.groups else "Adverse reasons"
        yield (
            f"{what} were not computed: no favourable outcome is declared. Set `outcome.favourable` to "
            f"{options}."
        )
    singles = results.single_groups()
    yield from findings.unjudged(results, most=4)
    for breakdown in singles:
        if breakdown.levels_left_out:
            yield (
                f"{wording.count(breakdown.levels_left_out, 'level')} of {breakdown.labels[0]} could only be "
                "judged together, as `other`: there are too many."
            )
    varied = sum(len(breakdown.groups) > 1 for breakdown in singles)
    if (crossed := len(results.groups) - len(singles)) < varied * (varied - 1) // 2:
        yield (
            f"Only the first group columns were crossed, in {wording.count(crossed, 'pair')}. Reorder "
            "`groups` to cross others."
        )


AUDIT = Audit(
    measure=GroupMeter,
    findings=(
        FindingRule("disparity", findings.disparity, retested=_selection_compared, rank=90),
        FindingRule("weak_spot", findings.weak_spot, retested=_searched_again, rank=140),
        FindingRule("group_weakness", findings.group_weakness, retested=_errors_compared, rank=150),
        FindingRule("group_bias", findings.group_bias, retested=_errors_compared, rank=160),
        FindingRule("error_rate_gap", findings.unequal_error_rates, retested=_errors_compared, rank=170),
    ),
    checks={"worst_group": checks.worst_group, "disparity": checks.disparity},
    not_tested=(Rule(_not_tested, rank=20),),
    doubts=(Rule(findings.unconfirmed_differences, rank=40), Rule(findings.unjudged_groups, rank=100)),
)
