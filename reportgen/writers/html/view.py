"""The results, arranged as the sections lay them out."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.voice import Voice
from reportgen.results import Check
from reportgen.topics import Results
from reportgen.topics.change import sentences as changes
from reportgen.topics.data.result import ColumnProfile
from reportgen.topics.drift.result import Shift
from reportgen.topics.drivers import sentences as attributions
from reportgen.topics.features import sentences as effects
from reportgen.topics.features.result import Effect, Monotonicity
from reportgen.topics.frameworks import coverage as frameworks
from reportgen.topics.groups import sentences as groups
from reportgen.topics.groups.result import Breakdown, Group
from reportgen.topics.interactions import surfaces
from reportgen.topics.interactions.result import Interaction
from reportgen.topics.method import sentences as method
from reportgen.topics.performance import sentences as performance
from reportgen.topics.samples.result import POOLED, Sample

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")
_ByClass = TypeVar("_ByClass", Effect, Interaction, Sample)
_SMALL_GROUPS_LISTED = 3  # in print; more are summed up in a note


def sections(results: Results, chosen: Sequence[str]) -> list[str]:
    """The chosen sections that have something to say. The summary brings the checks' full table with it."""
    content = {
        "drivers": results.shap,
        "features": results.effects,
        "interactions": results.interactions or results.pair_ranking,
        "samples": results.samples,
        "groups": results.groups or results.weak_spots,
        "drift": results.drift,
        "change": results.change,
        "frameworks": results.frameworks,
    }
    names = [name for name in dict.fromkeys(chosen) if content.get(name, True)]
    if "summary" in names and (results.checks or results.findings or results.doubts):
        names.insert(names.index("summary") + 1, "checks")
    return names


def number_columns(headings: Sequence[str], width: float) -> list[tuple[str, float, str]]:
    """Columns for parts/ui.html's table, which share `width` percent."""
    return [(heading, width / len(headings), "n") for heading in headings]


def metric_columns(names: Sequence[str], width: float) -> list[tuple[str, float, str]]:
    return number_columns([METRICS[name].label for name in names], width)


def _grouped(pairs: Iterable[tuple[_Key, _Item]]) -> dict[_Key, list[_Item]]:
    by_key = defaultdict(list)
    for key, item in pairs:
        by_key[key].append(item)
    return dict(by_key)


@dataclass(frozen=True)
class ContributionTable:
    """One prediction's table: the largest contributions, then the rest as one line."""

    rows: list[tuple[str, str, str, str]]  # label, value, contribution, standard error
    sums: list[tuple[str, str]]  # the rest if there is any, the baseline, and the total


@dataclass(frozen=True)
class GroupTable:
    metrics: list[str]
    listed: list[Group]
    folded: list[Group]  # too small to judge, and too many to list


class View:
    """Lists by class have the class that matters most first: the PDF shows that one."""

    def __init__(self, voice: Voice, shown_sections: Sequence[str]) -> None:
        self._voice, self._results, self._sections = voice, voice.results, shown_sections

    def checks(self) -> list[Check]:
        """Those that fail the card come first."""
        return sorted(self._results.checks, key=lambda check: check.status not in ("failed", "error"))

    def effects(self) -> dict[str, list[Effect]]:
        found = _grouped((curve.feature, curve) for curve in self._results.effects)
        return {name: sorted(curves, key=effects.height, reverse=True) for name, curves in found.items()}

    def interactions(self) -> dict[tuple[str, str], list[Interaction]]:
        def height(surface: Interaction) -> float:
            return max(map(max, surface.mean)) - min(map(min, surface.mean))

        found = _grouped((surface.features, surface) for surface in self._results.interactions)
        return {pair: sorted(each, key=height, reverse=True) for pair, each in found.items()}

    def cases(self) -> dict[int | str, list[Sample]]:
        found = _grouped((sample.row, sample) for sample in self._results.samples)
        return {row: sorted(each, key=lambda sample: -sample.prediction) for row, each in found.items()}

    def contributions(self, sample: Sample, most: int) -> ContributionTable:
        signed = wording.amounts(sample.contributions.values(), sample.scale, signed=True)
        level = wording.levels(sample.base_value, sample.contributions.values(), sample.scale)
        names = list(sample.contributions)
        named = {*names[:most], *(sample.adverse or ()), *([POOLED] if sample.pooled else [])}
        if len(named) == len(names) - 1:  # "1 other input" would hide a name to save no room
            named = set(names)
        shown = [name for name in names if name in named]
        errors = sample.standard_errors or {}
        rows = [
            (
                self._voice.full_label(name),
                self._voice.value(name, sample.values[name]) if name in sample.values else "redacted",
                signed(sample.contributions[name]),
                attributions.standard_error(errors[name], sample.scale) if name in errors else "",
            )
            for name in shown
        ]
        rest = [sample.contributions[name] for name in names if name not in named]
        sums = [(wording.count(len(rest), "other input"), signed(sum(rest)))] if rest else []
        sums += [("Baseline", level(sample.base_value)), ("Total", level(attributions.total(sample)))]
        return ContributionTable(rows, sums)

    def in_brief(self, name: str) -> str:
        return effects.in_brief(self._voice, name)

    def without_curve(self) -> list[tuple[str, float]]:
        """The inputs that have no section, with their shares of importance, largest first."""
        shown = {curve.feature for curve in self._results.effects}
        return [
            (name, share) for name, share in self._results.importance_shares().items() if name not in shown
        ]

    def pivot(self, surface: Interaction, most_rows: int, most_columns: int) -> surfaces.Pivot:
        return surfaces.pivot(self._voice, surface, most_rows, most_columns)

    def scene(self, surface: Interaction) -> dict[str, Any] | None:
        return surfaces.scene(self._voice, surface)

    def coverage(self) -> frameworks.Coverage:
        return frameworks.coverage(self._results, self._sections)

    def group_table(self, breakdown: Breakdown, most_columns: int, *, paged: bool) -> GroupTable:
        """It has every metric that a check names, even if that makes more than `most_columns`."""
        names = groups.group_metrics(self._voice, breakdown)
        if any(group.disparity for group in breakdown.groups):
            # A disparity ratio comes with the selection rate that it is made from.
            pair = ["disparity", "selection_rate"]
            names = list(
                dict.fromkeys([*names[:3], *pair, *names] if breakdown.follows_score else pair + names)
            )
        checked = {*breakdown.checked, *(c.metric for c in self._results.checks if c.metric == "disparity")}
        spare = [name for name in names if name not in checked]
        kept = checked.union(spare[: max(most_columns - len(checked.intersection(names)), 0)])
        metrics = [name for name in names if name in kept]
        small = [group for group in breakdown.groups if not group.sufficient and not group.rows_unscored]
        if paged and not breakdown.ordered and _SMALL_GROUPS_LISTED < len(small) < len(breakdown.groups):
            return GroupTable(metrics, [group for group in breakdown.groups if group not in small], small)
        return GroupTable(metrics, breakdown.groups, [])

    group_name = staticmethod(groups.name_of)
    group_notes = staticmethod(groups.notes)

    def flags(self, group: Group) -> str:
        return groups.flags(group)

    def table_number(self, surface: Interaction) -> int:
        """As in the name of its CSV file."""
        return self._results.interactions.index(surface) + 1

    def profile(self) -> list[ColumnProfile]:
        shares = self._results.importance_shares()
        columns = self._results.profile.columns if self._results.profile else []
        return sorted(columns, key=lambda column: -shares.get(column.feature, 0))

    def notable_shifts(self) -> list[Shift]:
        inputs = self._results.drift.inputs if self._results.drift else []
        return [
            shift
            for shift in inputs
            if shift.status in ("moderate", "large")
            or shift.new_level_rows
            or shift.new_gap_rows
            or shift.surges
        ]

    def anything_moved(self) -> bool:
        """Whether a metric or a driver differs from the earlier run's."""
        change = self._results.change
        return change is not None and (
            any(changes.differ(metric.before.value, metric.after.value) for metric in change.metrics)
            or any(changes.differ(driver.share_before, driver.share_after) for driver in change.drivers)
        )

    def methods(self) -> list[tuple[str, str]]:
        return [
            ("Check of this route", method.route_check(self._results)),
            ("Predictions", method.predictions(self._results)),
            ("Partial dependence", method.dependence(self._results)),
            ("SHAP", method.shap(self._results)),
            ("Encoded inputs", method.encoded_inputs(self._results)),
            ("Thresholds", method.thresholds(self._results)),
        ]

    def shap_error(self) -> str:
        return method.shap_error(self._results)

    def monotone(self, tested: Monotonicity) -> str:
        return effects.monotone(self._voice, tested)

    @staticmethod
    def switchable(by_class: list[_ByClass], drawn: list[str]) -> list[_ByClass]:
        """Those of the classes that were drawn: tables for a hundred classes would swamp the page."""
        return [each for each in by_class if each.output in drawn] or by_class[:1]

    judgement = staticmethod(changes.judgement)
    lacks_skill = staticmethod(performance.lacks_skill)
    number_columns = staticmethod(number_columns)
    metric_columns = staticmethod(metric_columns)
