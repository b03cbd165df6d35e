"""How a challenger is measured, and how a check reads its difference from the champion."""

from reportgen.audit.evidence import Evidence
from reportgen.audit.incomplete import every_row
from reportgen.audit.predictions import select
from reportgen.audit.readings import Reading, Unmeasurable, why_absent, with_left_out, with_rare_classes
from reportgen.audit.rules import Audit
from reportgen.common import wording
from reportgen.config import CheckConfig
from reportgen.topics.challenger.measure import ChallengerMeter, held_like_champion
from reportgen.topics.challenger.result import PairedMetric


def _difference(check: CheckConfig, evidence: Evidence) -> list[Reading]:
    results, noun = evidence.results, check.record.noun
    assert results.challenger
    found, unpaired = results.challenger.metrics.get(check.metric), results.challenger.rows_unpaired
    if found is None:
        if results.performance and (
            check.metric in results.performance.metrics or not results.challenger.metrics
        ):
            raise Unmeasurable(f"{noun} cannot be compared between these two models")
        raise Unmeasurable(why_absent(check.metric, results))
    if found.difference.value is None:
        whose, reason = "champion" if found.champion is None else "challenger", check.record.undefined_when
        raise Unmeasurable(f"the {whose}’s {noun} is undefined" + (f", as {reason}" if reason else ""))
    if found.difference.low is None:
        return [Reading(found.difference, bars_pass="it rests on too few rows, or too few of one class")]
    if doubt := _as_level(check, found):
        return [Reading(found.difference, bars_pass=doubt)]
    reading = with_rare_classes(check, Reading(found.difference), evidence.scored, evidence)
    left_out = f"{wording.count(unpaired)} that only one model can score"
    if unpaired and check.incomplete_rows == "error":
        remedy = "Complete those rows, or set `incomplete_rows: ignore` on the check"
        return [Reading(found.difference, bars_pass=f"it leaves out {left_out}. {remedy}")]
    if unpaired:
        return [reading.noting(f", leaving out {left_out}")]
    if evidence.incomplete is None:
        return [reading]
    lacking = evidence.incomplete.lacking(check.metric)
    return [with_left_out(check, reading, lacking, lambda: _extremes(check.metric, evidence))]


def _extremes(metric: str, evidence: Evidence) -> tuple[float, float]:
    """Of the difference, had the incomplete rows gone badly for one model and well for the other."""
    assert evidence.paired and evidence.incomplete
    table, model = evidence.paired[1], held_like_champion(evidence)
    low, high = every_row(table, model, select(table, model, evidence.results.outcome), []).extremes(metric)
    lowest, highest = evidence.incomplete.extremes(metric)
    return low - highest, high - lowest


def _as_level(check: CheckConfig, found: PairedMetric) -> str | None:
    """A limit that was meant for the metric itself would let a far worse challenger pass."""
    assert found.champion is not None and found.challenger is not None
    limit, record = check.max, check.record
    if record.better != "lower" or limit is None or not 0 < found.champion <= limit < found.challenger:
        return None
    return (
        f"`max` limits the difference, and is so large that it reads like a limit on the {record.noun} "
        f"itself, which the challenger’s {record.write(found.challenger)} would break. Give the most that it "
        "may add"
    )


AUDIT = Audit(
    # It comes after all that shows outcomes, so that no figure of the champion is withheld for its sake.
    needs=("performance", "groups", "periods"),
    measure=ChallengerMeter,
    checks={"challenger": _difference},
)
