"""Sentences on how the challenger compares."""

from reportgen.common import wording
from reportgen.common.metrics import METRICS
from reportgen.common.wording import Format
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.models import kind_of_model
from reportgen.prose.text import joined, quoted
from reportgen.topics import Results
from reportgen.topics.challenger.result import Challenger, PairedCurve, PairedMetric, winner


def values(name: str, metric: PairedMetric) -> tuple[str, str]:
    """The champion's and the challenger's."""
    both = metric.champion, metric.challenger
    write = METRICS[name].format_for([value for value in both if value is not None])
    first, second = ("undefined" if value is None else write(value) for value in both)
    return first, second


def difference(name: str, metric: PairedMetric) -> tuple[str, str]:
    """The value and its interval, with enough digits to show which side of zero each end is on."""
    found, record = metric.difference, METRICS[name]
    if found.value is None:
        return "unknown", ""
    factor, unit = (100, " points") if record.is_share else (1, "")
    ends = [factor * end for end in (found.low, found.high) if end is not None]
    write = _signed(
        [factor * found.value, *ends], {"percent": 1, "three decimals": 3, "number": 0}[record.form]
    )
    return write(factor * found.value) + unit, " to ".join(map(write, ends))


def _signed(numbers: list[float], decimals: int) -> Format:
    largest = max(map(abs, numbers))
    if 0 < largest < 1e-7:
        return lambda value: wording.number(value, 2, signed=True)
    while largest and largest * 10**decimals < 10:
        decimals += 1
    for _ in range(2):
        decimals += any(end and not round(end, decimals) for end in numbers[1:])
    return lambda value: f"{value:+,.{decimals}f}".replace("-", wording.MINUS) if value else "0"


def reading(name: str, metric: PairedMetric) -> str:
    """For a table's last column."""
    low, high = metric.difference.low, metric.difference.high
    if low is None or high is None:
        return "too little data" if metric.difference.value is not None else ""
    if better := winner(name, metric):
        return f"{better} better"
    if low == high == 0:
        return "the same"
    return "no clear difference" if low <= 0 <= high else f"challenger {'higher' if low > 0 else 'lower'}"


def in_brief(found: Challenger) -> str:
    """Page one's sentence. A lead in the main metric must not stand for a loss in another."""
    opening, left_out = (
        f"The challenger ({wording.shorten(kind_of_model(found.model), 36)})",
        "",
    )
    if found.rows_unpaired:
        left_out = f"; this leaves out {wording.count(found.rows_unpaired)} that only one model can score"
    if not found.headline:
        share = found.decided_differently.value if found.decided_differently else None
        decides = "" if share is None else f" would decide {wording.percent(share)} of rows differently, but"
        return f"{opening}{decides} cannot be judged without outcomes to measure both models by{left_out}."
    name, *others = found.headline
    metric, better = found.metrics[name], winner(name, found.metrics[name])
    verdict = {
        "challenger": "is better than",
        "champion": "is worse than",
        None: "is not clearly different from",
    }[better]
    if metric.difference.low is None:
        verdict = "has too little data to be judged against"
    (first, second), (value, interval) = values(name, metric), difference(name, metric)
    figures = f"{second} against {first}, a difference of {value}"
    figures += f" (95% interval {interval})" if interval else ""
    contrary = ""
    for side, word in (("champion", "worse"), ("challenger", "better")):
        nouns = [METRICS[each].noun for each in others if winner(each, found.metrics[each]) == side]
        if nouns and side != better:
            contrary += f", {'and' if contrary else 'but'} it is {word} in {joined(nouns)}"
    return f"{opening} {verdict} this model in {METRICS[name].noun}: {figures}{contrary}{left_out}."


def decisions(results: Results) -> str:
    found = results.challenger
    assert found and found.decided_differently
    share = found.decided_differently.value or 0.0
    if not share:
        return "The two models make the same decision for every row."
    by_weight = ", by weight" if results.data.weight else ""
    said = f"The challenger would decide {wording.percent(share)} of rows differently{by_weight}."
    cuts = [
        None if each.own_threshold is None else wording.number(each.own_threshold, 10)
        for each in (results.model, found.model)
    ]
    if all(cuts) and cuts[0] == cuts[1] and not found.ranking_only:
        said += f" Both decide at a threshold of {cuts[0]}"
        is_unchosen = results.model.threshold_is_default and found.model.threshold_is_default
        said += ", which nobody chose." if is_unchosen else "."
    elif all(cuts):
        said += f" The champion decides at a threshold of {cuts[0]}, and the challenger at {cuts[1]}."
    return said


def roc(found: Challenger, words: Formatter) -> Caption:
    metric = found.metrics["roc_auc"]
    first, second = (wording.percent(value or 0.0) for value in (metric.champion, metric.challenger))
    sentence = (
        f"Given one {quoted(str(words.positive))} row and one other, the challenger ranks them correctly "
        f"{second} of the time, and the champion {first}."
    )
    return Caption("ROC curves of both models", sentence, words.basis("Every threshold", found.rows_measured))


def calibration(found: Challenger, words: Formatter) -> Caption:
    furthest = {
        side: max(abs(bin.predicted - (bin.observed.value or 0.0)) for bin in curve.bins)
        for side, curve in found.calibration.items()
    }
    sentence = (
        "In its worst bin the challenger misses the observed mean by "
        f"{words.difference(furthest['challenger'])}, and the champion in its own by "
        f"{words.difference(furthest['champion'])}. Some of that is chance."
    )
    basis = words.basis("Bins of each model’s prediction", found.rows_measured, scale=words.scale)
    return Caption("Calibration of both models", sentence, basis)


def curve(found: PairedCurve, words: Formatter) -> Caption:
    name = found.feature
    at = max(range(len(found.grid)), key=lambda at: abs(found.challenger[at] - found.champion[at]))
    write = words.predictions([found.champion[at], found.challenger[at]])
    sentence = (
        f"The curves differ most where {words.label(name)} is {words.quoted_value(name, found.grid[at])}: "
        f"the challenger predicts {write(found.challenger[at])} on average, and the champion "
        f"{write(found.champion[at])}."
    )
    basis = words.basis("Partial dependence", found.rows, scale=words.scale, output=found.output)
    return Caption(words.small_title("both models", name, found.output), sentence, basis)
