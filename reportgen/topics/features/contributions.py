"""Sentences on how one input's SHAP values depend on its value."""

from typing import Any

from reportgen.common import limits, wording
from reportgen.prose import shap
from reportgen.prose.bins import bin_names
from reportgen.prose.curves import Course
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import capital, either, joined
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints, ShapSummary

_ON_AXIS = ("range", "level")  # the kinds of bin that stand for values of the input
_UNITS = {"probability": " (points)", "log_odds": " (log-odds)", "log": " (log)", "margin": " (raw score)"}


def _judged_bins(points: ShapPoints) -> list[int]:
    """All but the missing or pooled values, if those are a few rows: their mean would be an anecdote."""
    every = range(len(points.bins))
    return [
        at
        for at in every
        if points.bins[at].kind in _ON_AXIS or points.bin.count(at) >= limits.SMALLEST_SHOWN
    ] or list(every)


def _among(points: ShapPoints) -> str:
    """Opens a claim about levels, of which the pooled ones may lie anywhere."""
    return "with rarer levels pooled, " if any(held.kind == "other" for held in points.bins) else ""


def in_brief(words: Formatter, points: ShapPoints, scale: Scale) -> str:
    """How the mean contribution runs along the bins, and what it is off an ordered axis."""
    judged = _judged_bins(points)
    kept = [at for at in judged if not points.ordered or points.bins[at].kind in _ON_AXIS] or judged
    means = [points.bin_means[at] for at in kept]
    names = bin_names(points.bins, words.unit(points.feature))

    def place(at: Any) -> str:
        is_placed = points.bins[at].kind in _ON_AXIS and points.centres[at] is not None
        return words.quoted_value(points.feature, points.centres[at]) if is_placed else names[at].phrase

    written = wording.amounts([points.bin_means[at] for at in judged], scale, signed=True)
    course = Course(
        name=words.label(points.feature),
        grid=kept,
        heights=means,
        ordered=points.ordered,
        place=place,
        height=written,
        negligible=0.0,
    )
    missing = [at for at in judged if at not in kept and points.bins[at].kind == "missing"]
    ending = "".join(f"; {written(points.bin_means[at])} if missing" for at in missing)
    return f"{_among(points)}contribution{_UNITS.get(scale, '')} {course.in_brief()}{ending}"


def caption(words: Formatter, summary: ShapSummary, points: ShapPoints) -> Caption:
    names = bin_names(points.bins, words.unit(points.feature))
    judged = _judged_bins(points)
    means = [points.bin_means[at] for at in judged] or [0.0]
    written = words.amounts(means, summary.scale, signed=True)
    bottom, top = written(min(means)), written(max(means))

    def where(mean: str) -> str:
        return either([names[at].phrase for at in judged if written(points.bin_means[at]) == mean])

    if bottom == top:
        sentence = f"The average contribution is {top} for every value shown."
    else:
        sentence = (
            f"{capital(_among(points) + 'the')} average contribution is highest ({top}) for {where(top)} "
            f"and lowest ({bottom}) for {where(bottom)}."
        )
    if few := [name.phrase for at, name in enumerate(names) if at not in judged]:
        sentence += f" This leaves out {joined(few)}, which few rows have."
    if points.averaged:
        sentence += f" {shap.averaged()}"
    title = words.small_title("contribution by value", points.feature, summary.output)
    return Caption(title, sentence, shap.basis(words, summary, summary.output))
