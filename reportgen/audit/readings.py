"""The values that a check holds against its limits. Each topic reads its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import IncompleteRows, Lacking
from reportgen.common.metrics import METRICS, outcome_metrics
from reportgen.config import CheckConfig
from reportgen.prose.text import joined
from reportgen.results import Estimate
from reportgen.stats import metrics
from reportgen.stats.intervals import unknown
from reportgen.stats.scored import FEWEST_CASES, Scored
from reportgen.stats.weighted import effective_rows
from reportgen.topics import Results
from reportgen.topics.performance.result import overall_metrics

NO_THRESHOLD = "the score has no threshold, so it decides nothing. Set `model.threshold`"


class Unmeasurable(Exception):
    """The message completes "Could not be evaluated: ..."."""


class NothingYet(Exception):
    """The check does not apply to this run. The message is a sentence."""


@dataclass(frozen=True)
class LeftOut:
    """Rows that a value leaves out, and the least and most that they could add to it."""

    rows: Lacking
    least: float
    most: float


@dataclass(frozen=True)
class Reading:
    estimate: Estimate
    place: str = ""  # follows the value: " for income", " where sex is female"
    bars_pass: str | None = None  # why a value within the limits would not show that they hold
    bars_failure: str | None = None  # why one beyond them would not show that they are broken
    subject: str = ""  # the group column or the input, by which a waiver names it
    group: str = ""  # "sex is female"
    period: str = ""  # its label
    start: float | None = None  # the baseline's value, if this is a change from it
    left_out: LeftOut | None = None
    is_withheld: bool = False  # it decides, but showing it would reveal a few rows
    note: str = ""  # follows the place: ", leaving out 2 groups with insufficient data"

    def noting(self, note: str) -> "Reading":
        return replace(self, note=self.note + note)

    @property
    def shown(self) -> Estimate | None:
        return None if self.is_withheld else self.estimate

    @classmethod
    def unknown(cls, reason: str) -> "Reading":
        return cls(unknown(0), bars_pass=reason)

    def extremes(self) -> tuple[float, float]:
        """The lowest and highest that the value could be on all rows."""
        value, left_out = self.estimate.value, self.left_out
        assert value is not None
        return (value, value) if left_out is None else (value + left_out.least, value + left_out.most)


Reader = Callable[[CheckConfig, Evidence], list[Reading]]  # all of them must keep within the limits


def with_left_out(
    check: CheckConfig, reading: Reading, rows: Lacking, extremes: Callable[[], tuple[float, float]]
) -> Reading:
    if not rows or reading.estimate.value is None:
        return reading
    if check.incomplete_rows == "ignore":
        return reading.noting(f", leaving out {rows}")
    low, high = extremes()
    return replace(
        reading, left_out=LeftOut(rows, low - reading.estimate.value, high - reading.estimate.value)
    )


def on_all_rows(check: CheckConfig, reading: Reading, rows: IncompleteRows) -> Reading:
    return with_left_out(check, reading, rows.lacking(check.metric), lambda: rows.extremes(check.metric))


def needs_outcome(metric: str) -> bool:
    return metric in outcome_metrics() and metric != "mean_prediction"


def overall(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    estimate = overall_metrics(evidence.results.profile, evidence.results.performance).get(check.metric)
    if estimate is None:
        raise Unmeasurable(why_absent(check.metric, evidence.results))
    if estimate.value is None:
        reason = check.record.undefined_when
        raise Unmeasurable(f"{check.record.noun} is undefined" + (f", as {reason}" if reason else ""))
    fewest = evidence.thresholds.group_rows
    if evidence.scored is None or check.metric == "selection_rate":  # it counts rows without a target too
        table = evidence.table
        is_thin = effective_rows(len(table), table.weights, table.entities) < fewest
    else:
        is_thin = bool(metrics.too_thin(evidence.scored, [check.metric], fewest))
    reading = Reading(
        estimate, bars_pass="it rests on too few rows, or too few of one class" if is_thin else None
    )
    if not is_thin:
        reading = with_rare_classes(check, reading, evidence.scored, evidence)
    return [on_all_rows(check, reading, evidence.incomplete) if evidence.incomplete else reading]


def with_rare_classes(
    check: CheckConfig, reading: Reading, scored: Scored | None, evidence: Evidence
) -> Reading:
    """`scored` are the rows on which the reading was taken."""
    rare = _rare_classes(check, scored, evidence)
    if not rare:
        return reading
    few = f"too few rows of {joined([f'class {evidence.names.of_class(name)}' for name in rare], 3)}"
    if check.small_groups == "ignore":
        return reading.noting(f", with {few} to judge")
    remedy = "Add rows, or set `small_groups: ignore` on the check"
    return replace(reading, bars_pass=f"it is a mean over the classes, and there are {few}. {remedy}")


def _rare_classes(check: CheckConfig, scored: Scored | None, evidence: Evidence) -> list[str]:
    record = outcome_metrics().get(check.metric)
    if scored is None or scored.task != "multiclass" or record is None or record.rests_on == "all rows":
        return []
    sizes = dict(zip(evidence.results.model.classes, scored.class_sizes(scored.observed), strict=False))
    fewest = min(FEWEST_CASES, evidence.thresholds.group_rows)
    return [name for name in evidence.results.model.classes if sizes.get(name, 0) < fewest]


def why_absent(metric: str, results: Results) -> str:
    model = results.model
    if not model.decides and METRICS[metric].needs_decisions and model.task == "binary":
        return NO_THRESHOLD
    if metric == "selection_rate":
        return "no favourable outcome is declared. Set `outcome.favourable`"
    if results.performance is None:
        return (
            "no row has an observed outcome"
            if results.data.target
            else "there is no observed outcome. Name its column in `data.target`"
        )
    kind = (
        "a model without probabilities"
        if model.scale == "margin" and outcome_metrics()[metric].needs_probabilities
        else f"a {model.task} model"
    )
    return (
        f"{METRICS[metric].noun} does not apply to {kind}. Choose from "
        f"{', '.join(results.performance.metrics)}"
    )
