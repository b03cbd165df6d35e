"""The section on how the model treats groups of rows."""

from collections.abc import Iterator
from functools import partial

from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table, estimate_cells
from reportgen.topics import Results
from reportgen.topics.groups import sentences
from reportgen.topics.groups.charts.groups import draw_groups
from reportgen.topics.groups.result import Breakdown, Group

_SMALL_GROUPS_LISTED = 3  # in print; more are summed up in a note


def _charts(results: Results, words: Formatter) -> Iterator[Chart]:
    for breakdown in results.groups:
        if any(group.sufficient for group in breakdown.groups):
            draw = partial(draw_groups, breakdown=breakdown, positive=words.positive)
            yield Chart(draw, sentences.groups(results, breakdown), tuple(breakdown.columns))


def _columns(results: Results, breakdown: Breakdown, most_columns: int) -> list[str]:
    """The most telling metrics, and all that a check names, even if that makes more than `most_columns`."""
    measured = dict.fromkeys(name for group in breakdown.groups for name in group.metrics)
    telling = breakdown.telling_metrics(results.model.task)
    names = [name for name in dict.fromkeys((*telling, *measured)) if name in measured]
    if any(group.disparity for group in breakdown.groups):
        # A disparity ratio comes with the selection rate that it is made from.
        pair = ["disparity", "selection_rate"]
        names = list(dict.fromkeys([*names[:3], *pair, *names] if breakdown.follows_score else pair + names))
    checked = {*breakdown.checked, *(c.metric for c in results.checks if c.metric == "disparity")}
    spare = [name for name in names if name not in checked]
    kept = checked.union(spare[: max(most_columns - len(checked.intersection(names)), 0)])
    return [name for name in names if name in kept]


def _folded(breakdown: Breakdown) -> list[Group]:
    """The groups that are too small to judge, if they are too many to list in print."""
    small = [group for group in breakdown.groups if not group.sufficient and not group.rows_unscored]
    return (
        small if not breakdown.ordered and _SMALL_GROUPS_LISTED < len(small) < len(breakdown.groups) else []
    )


def _groups_table(results: Results) -> Iterator[Row]:
    for breakdown in results.groups:
        for group in breakdown.groups:
            who = {"columns": " × ".join(breakdown.columns), "group": " × ".join(group.levels)}
            apart = {"group_unscored": group.rows_unscored, "group_unlabelled": group.rows_unlabelled}
            if results.data.rows_awaited:
                apart["group_awaited"] = group.rows_awaited
            for name, estimate in (group.metrics | {"disparity": group.disparity}).items():
                yield who | {"group_rows": group.rows, "metric": name, **estimate_cells(estimate), **apart}


SECTION = Section(
    "Groups and weak spots",
    applies=lambda results: results.groups or results.weak_spots,
    charts=[
        ChartKind(
            "groups",
            _charts,
            "A dot is a group’s figure and the line its 95% interval. A flag needs a gap that is both "
            "large and beyond chance, allowing for the number of comparisons. A gap does not say why "
            "groups differ.",
        ),
    ],
    tables=[Table("groups", _groups_table)],
    view={
        "columns": _columns,
        "folded": _folded,
        "name": sentences.name_of,
        "flags": sentences.flags,
        "notes": sentences.notes,
    },
)
