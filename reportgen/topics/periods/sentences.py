"""What the periods show, in words."""

from collections import Counter
from collections.abc import Callable, Sequence

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.prose.formatter import Formatter
from reportgen.prose.text import joined, quoted
from reportgen.topics import Results
from reportgen.topics.periods.result import LastingChange, Period, PeriodShift, Stretch

CLEAR = ("moderate", "large")
SIZES = ("small", "may be chance", *CLEAR)
_CAUSES = {
    "inputs": "a shift in the inputs",
    "relationship": "a changed relationship between inputs and outcome",
    "both": "both a shift in the inputs and a changed relationship with the outcome",
}


def lack(period: Period) -> str:
    """Why it has no performance. Empty if it has."""
    if period.status != "no_outcomes":
        return {"measured": "", "empty": "no rows", "thin": "too few rows"}[period.status]
    if period.rows_unscored > period.rows / 2:
        return "too few scored rows"
    return "too few outcomes" if period.rows_with_outcome else "no outcomes"


def size_of(shift: PeriodShift, limits: tuple[float, float]) -> str:
    """One of `SIZES`. Few rows give a high index by chance, so only what is beyond it counts as a shift."""
    psi = shift.psi.value or 0.0
    if psi < limits[0]:
        return "small"
    if not shift.beyond_chance:
        return "may be chance"
    return "large" if psi >= limits[1] else "moderate"


def drift_limits(results: Results) -> tuple[float, float]:
    return results.thresholds["drift"], results.thresholds["large_drift"]


def value_of(period: Period, metric: str | None) -> float | None:
    found = period.metrics.get(metric or "")
    return found.value if found else None


def changes(results: Results, *kinds: str) -> list[LastingChange]:
    found = results.timeline.changes if results.timeline else []
    return [change for kind in kinds for change in found if change.kind == kind]


def _span(first: str, last: str) -> str:
    return f"in {first}" if first == last else f"from {first} to {last}"


def _when(stretch: Stretch) -> str:
    return _span(stretch.first, stretch.last)


def _opening(text: str) -> str:
    return text[0].upper() + text[1:]


def coverage(results: Results) -> str:
    """Which periods there are, and which of them lack figures."""
    periods = results.periods
    counts = Counter(filter(None, map(lack, periods)))
    parts = [f"{wording.count(count, 'has', 'have')} {what}" for what, count in counts.items()]
    if len(periods) == 1:
        return f"All dated rows fall in one period, {periods[0].label}, so there is no trend to follow."
    text = f"The data spans {len(periods):,} periods, {_span(periods[0].label, periods[-1].label)}."
    return f"{text} Of these, {joined(parts)}." if parts else text


def reference(results: Results) -> str:
    """What drift is measured against."""
    timeline = results.timeline
    if timeline is None or not (timeline.inputs_against or timeline.scores_against):
        return "There are too few periods for the first to serve as a reference, so drift is not measured."
    if "first_periods" not in (timeline.inputs_against, timeline.scores_against):
        what = "Drift" if timeline.scores_against else "The inputs’ drift"
        return f"{what} is measured against the reference data."
    first, last = timeline.first_periods[0], timeline.first_periods[-1]
    serve = f"period, {first}, serves" if first == last else f"periods, {first} to {last}, serve"
    if timeline.inputs_against == "reference":
        return (
            "The inputs’ drift is measured against the reference data. The model may have been trained on "
            f"that, so for the score the first {serve} as the reference."
        )
    return f"Without reference data, the first {serve} as the reference."


def extremes(
    periods: Sequence[Period], value: Callable[[Period], float | None], write: wording.Format
) -> str:
    """Completes "It ...". Empty if no period has a value."""
    known = [(found, period.label) for period in periods if (found := value(period)) is not None]
    if not known:
        return ""
    (low, lowest), (high, highest) = min(known), max(known)
    if len(known) == 1:
        return f"is {write(low)} in {lowest}"
    if write(low) == write(high):
        return f"is {write(low)} in all {len(known):,} periods that have a figure"
    return f"ranges from {write(low)} in {lowest} to {write(high)} in {highest}"


def _performance_change(change: LastingChange) -> str:
    metric, before, during, peak = METRICS[change.subject], change.before, change.during, change.peak
    stretches = [each for each in (before, during, peak, change.after) if each]
    write = metric.format_for([each.value for each in stretches])
    text = f"{metric.label} averaged {write(during.value)} {_when(during)}"
    text += f", against {write(before.value)} before" if before else ""
    text += f"; at worst it was {write(peak.value)}, in {peak.first}." if during.first != during.last else "."
    if change.after:
        text += f" {_opening(_when(change.after))} it averaged {write(change.after.value)}."
    if change.cause is None or before is None or before.implied is None or during.implied is None:
        return text
    return (
        f"{text} The scores alone imply {write(before.implied)} before and {write(during.implied)} "
        f"{_when(during)}, which points to {_CAUSES[change.cause]}."
    )


def _pair(stretch: Stretch) -> tuple[float, float]:
    assert stretch.observed is not None and stretch.predicted is not None
    return stretch.observed, stretch.predicted


def _bias_change(words: Formatter, change: LastingChange) -> str:
    before, during, peak, after = change.before, change.during, change.peak, change.after
    assert before
    write = words.predictions([value for each in (before, peak, after) if each for value in _pair(each)])

    def against(stretch: Stretch) -> str:
        return " against ".join(map(write, _pair(stretch)))

    (observed, predicted), (was_observed, was_predicted) = _pair(peak), _pair(before)
    what = f"the rate of {words.subject}" if words.task == "binary" else words.subject
    text = (
        f"{_opening(_when(during))}, {what} was {'higher' if observed > predicted else 'lower'} than "
        f"predicted, most of all in {peak.first}: {against(peak)} predicted. Before, {_when(before)}, it was "
        f"{against(before)}. {_foreseen(observed - was_observed, predicted - was_predicted, peak.first)}"
    )
    return f"{text} Afterwards, {_when(after)}, it was {against(after)}." if after else text


def _foreseen(observed: float, predicted: float, peak: str) -> str:
    """Splits the outcome's move into what the predictions followed, through the inputs, and the rest."""
    if abs(predicted) >= abs(observed) and predicted * observed >= 0:
        return "The inputs moved the predictions further than the outcomes moved."
    share, move = predicted / observed, f"the {'rise' if observed > 0 else 'fall'} to {peak}"
    cause = f"points to {_CAUSES['relationship']}"
    if share < 0.05:
        return f"The model did not foresee {move} from its inputs, which {cause}."
    return f"Shifted inputs account for about {wording.percent(share, 0)} of {move}; the rest {cause}."


def _drift_change(words: Formatter, change: LastingChange) -> str:
    what = words.label(change.subject) if change.kind == "input_drift" else "the score"
    return (
        f"{_opening(_when(change.during))}, {what} differed from the reference "
        f"(PSI up to {METRICS['psi'].write(change.peak.value)}, in {change.peak.first})."
    )


def _disparity_change(words: Formatter, change: LastingChange) -> str:
    write = METRICS["disparity"].write
    before = f", against {write(change.before.value)} before" if change.before else ""
    return (
        f"The disparity of {quoted(str(change.level))} in {words.label(change.subject)} averaged "
        f"{write(change.during.value)} {_when(change.during)}{before}."
    )


def told(words: Formatter, change: LastingChange) -> str:
    match change.kind:
        case "performance":
            return _performance_change(change)
        case "bias":
            return _bias_change(words, change)
        case "score_drift" | "input_drift":
            return _drift_change(words, change)
        case "disparity":
            return _disparity_change(words, change)


def distance_from_implied(periods: Sequence[Period], metric: str) -> str:
    """How often the implied figure lies outside the observed one's interval, and what it foretells."""
    write, pairs = METRICS[metric].write, []
    for period in periods:
        found = period.metrics.get(metric)
        if found and found.low is not None and found.high is not None and metric in period.implied:
            pairs.append(found.low <= period.implied[metric] <= found.high)
    text = ""
    if pairs:
        text = (
            f" What the scores imply lies within the interval in {sum(pairs):,} of "
            f"{wording.count(len(pairs), 'period')}."
        )
    latest = next((period for period in reversed(periods) if metric in period.implied), None)
    if latest and latest.status == "no_outcomes":
        text += (
            f" For {latest.label}, which has {lack(latest)}, the scores imply "
            f"{write(latest.implied[metric])} if the probabilities are right."
        )
    return text


def leading_change(results: Results) -> LastingChange | None:
    """The one that page one tells. Predictions that miss the outcome's level are the easiest to grasp."""
    kinds = ("bias", "performance", "score_drift", "disparity", "input_drift")
    return next(iter(changes(results, *kinds)), None)


def without_change(results: Results) -> str:
    """Performance, where no lasting change of it was found."""
    name = results.timeline.metric if results.timeline else None
    measured = [period for period in results.periods if value_of(period, name) is not None]
    if not name or not measured:
        return "No period has enough outcomes to measure performance."
    text = (
        f"{METRICS[name].label} {extremes(measured, lambda each: value_of(each, name), METRICS[name].write)}."
    )
    return f"{text} No lasting change for the worse was confirmed in it." if len(measured) > 1 else text


def clear_score_shifts(results: Results) -> str:
    sizes = [size_of(period.score, drift_limits(results)) for period in results.periods if period.score]
    if not sizes:
        return ""
    clear = sum(size in CLEAR for size in sizes)
    return f" The score clearly shifted in {clear or 'none'} of {wording.count(len(sizes), 'period')}."


def in_brief(results: Results, words: Formatter) -> str:
    """For page one."""
    if len(results.periods) == 1:
        return coverage(results)
    change, worse = leading_change(results), changes(results, "performance")
    if change is None:
        text = without_change(results) + clear_score_shifts(results)
    elif change.kind == "bias":
        text = told(words, change.model_copy(update={"after": None}))  # the chart shows the sequel
        if worse:
            during = worse[0].during
            when = f"was worse {_when(during)}" if worse[0].after else f"has been worse since {during.first}"
            text += f" {METRICS[worse[0].subject].label} {when}."
    elif change.kind == "performance":
        text = told(words, change)
    else:
        text = f"{told(words, change)} {without_change(results)}"
    return text + _latest(results.periods)


def _latest(periods: Sequence[Period]) -> str:
    """That the trend stops short of the latest rows."""
    measured = [at for at, period in enumerate(periods) if period.status == "measured"]
    if not measured or measured[-1] == len(periods) - 1:
        return ""
    why = dict.fromkeys(lack(period) for period in periods[measured[-1] + 1 :])
    return f" Performance after {periods[measured[-1]].label} is unknown ({', '.join(why)})."
