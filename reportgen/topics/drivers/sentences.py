"""Sentences on SHAP values."""

from typing import Any

from reportgen.charts.drawing import FigureKey
from reportgen.common import limits, wording
from reportgen.prose.curves import Course
from reportgen.prose.text import capital, either, joined
from reportgen.prose.voice import Caption, Voice, of_key, quoted
from reportgen.results import Scale
from reportgen.topics.drivers.result import ShapPoints, ShapSummary
from reportgen.topics.samples.result import POOLED, Sample

METHODS = {
    "tree": "Tree SHAP, path-dependent",
    "interventional": "Tree SHAP, interventional",
    "linear": "Linear SHAP",
    "exact": "Exact SHAP",
    "permutation": "Permutation SHAP, estimated",
    "kernel": "Kernel SHAP, estimated",
}
_AVERAGED = "To keep redacted values hidden, the points{} are drawn at the mean of their bin."
_ON_AXIS = ("range", "level")  # the kinds of bin that stand for values of the input


def _basis(voice: Voice, summary: ShapSummary, output: str | None, rows: int | None = None) -> str:
    return voice.basis(METHODS[summary.method], rows or summary.rows, scale=summary.scale, output=output)


def _for_class(title: str, key: FigureKey) -> str:
    return title if key.output is None else f"{title}, class {quoted(key.output)}"


def importance(voice: Voice, key: FigureKey) -> Caption:
    shares = voice.results.importance_shares()
    used = [(voice.label(name), share) for name, share in shares.items() if share > 0]
    if not used:
        sentence = "No input moves the prediction for the rows explained."
    else:
        (first, share), *others = used[:3]
        sentence = f"The model relies most on {first}, with {wording.percent(share)} of all importance"
        if others:
            sentence += ", then on " + joined(f"{name} ({wording.percent(share)})" for name, share in others)
        sentence += "."
        if unused := len(shares) - len(used):
            # An estimate's importance is zero wherever its noise could account for it.
            measurable = "" if voice.results.shap[0].standard_error is None else "measurable "
            verb = "has" if unused == 1 else "have"
            sentence += f" Of the {len(shares):,} inputs, {unused:,} {verb} no {measurable}effect"
            sentence += " on the rows explained."
    return Caption("Importance of the inputs", sentence, _basis(voice, voice.results.shap[0], None))


def beeswarm(voice: Voice, key: FigureKey) -> Caption:
    summary = of_key(key, voice.results.shap)
    name = max(summary.importance, key=summary.importance.__getitem__)
    points = next((points for points in summary.points if points.feature == name), None)
    if not summary.importance[name] or not points:
        sentence = "No input moves the prediction for the rows drawn."
    else:
        values = points.values
        written = voice.amounts(values, summary.scale, signed=True)
        baseline = wording.levels(summary.base_value, values, summary.scale)(summary.base_value)
        among = "on average in its bins" if points.averaged else "in the rows drawn"
        sentence = (
            f"On average, {voice.label(name)} contributes most: from {written(min(values))} to "
            f"{written(max(values))} {among}, added to a baseline of {baseline}."
        )
    if averaged := [voice.label(points.feature) for points in summary.points if points.averaged]:
        which = "" if len(averaged) == len(summary.points) else f" of {joined(averaged)}"
        sentence += f" {_AVERAGED.format(which if len(averaged) <= 3 or not which else ' of some inputs')}"
    return Caption(_for_class("Contributions, row by row", key), sentence, _basis(voice, summary, key.output))


def _judged_bins(points: ShapPoints) -> list[int]:
    """All but the missing or pooled values, if those are a few rows: their mean would be an anecdote."""
    every = range(len(points.bins))
    return [
        at
        for at in every
        if points.bins[at].kind in _ON_AXIS or points.bin.count(at) >= limits.SMALLEST_SHOWN
    ] or list(every)


def among(points: ShapPoints) -> str:
    """Opens a claim about levels, of which the pooled ones may lie anywhere."""
    return "with rarer levels pooled, " if any(held.kind == "other" for held in points.bins) else ""


def in_brief(voice: Voice, points: ShapPoints, scale: Scale) -> str:
    """How the mean contribution runs along the bins, and what it is off an ordered axis."""
    judged = _judged_bins(points)
    kept = [at for at in judged if not points.ordered or points.bins[at].kind in _ON_AXIS] or judged
    means = [points.bin_means[at] for at in kept]

    def place(at: Any) -> str:
        held = points.bins[at]
        is_placed = held.kind in _ON_AXIS and points.centres[at] is not None
        return (
            voice.level(points.feature, points.centres[at]) if is_placed else voice.bin(points.feature, held)
        )

    written = wording.amounts([points.bin_means[at] for at in judged], scale, signed=True)
    course = Course(
        name=voice.label(points.feature),
        grid=kept,
        heights=means,
        ordered=points.ordered,
        place=place,
        height=written,
        negligible=0.0,
    )
    gaps = [at for at in judged if at not in kept and points.bins[at].kind == "missing"]
    return course.in_brief() + "".join(f"; {written(points.bin_means[at])} if missing" for at in gaps)


def dependence(voice: Voice, key: FigureKey) -> Caption:
    summary = of_key(key, voice.results.shap)
    points = next(points for points in summary.points if (points.feature,) == key.subject)
    judged = _judged_bins(points)
    means = [points.bin_means[at] for at in judged] or [0.0]
    written = voice.amounts(means, summary.scale, signed=True)
    bottom, top = written(min(means)), written(max(means))

    def where(mean: str) -> str:
        tied = [points.bins[at] for at in judged if written(points.bin_means[at]) == mean]
        return either([voice.bin(points.feature, held) for held in tied])

    if bottom == top:
        sentence = f"The average contribution is {top} for every value shown."
    else:
        sentence = (
            f"{capital(among(points) + 'the')} average contribution is highest ({top}) for {where(top)} "
            f"and lowest ({bottom}) for {where(bottom)}."
        )
    if few := [voice.bin(points.feature, held) for at, held in enumerate(points.bins) if at not in judged]:
        sentence += f" This leaves out {joined(few)}, which few rows have."
    if points.averaged:
        sentence += f" {_AVERAGED.format('')}"
    return Caption(
        voice.small_title("contribution by value", key), sentence, _basis(voice, summary, key.output)
    )


def standard_error(size: float, scale: Scale) -> str:
    """In the units of the contributions."""
    return wording.number(size * (100 if scale == "probability" else 1), 2)


def total(sample: Sample) -> float:
    return sample.base_value + sum(sample.contributions.values())


def force(voice: Voice, key: FigureKey) -> Caption:
    results = voice.results
    sample = of_key(key, (sample for sample in results.samples if (str(sample.row),) == key.subject))
    pushes = sample.contributions

    size = voice.amounts(pushes.values(), sample.scale)
    level = wording.levels(sample.base_value, pushes.values(), sample.scale)
    noise = 1e-9 * max(abs(sample.base_value), *map(abs, pushes.values()))
    moves = []
    for verb, sign, end in (("raises", 1, max), ("lowers", -1, min)):
        name = end(pushes, key=pushes.__getitem__)
        if (push := sign * pushes[name]) > noise and size(push) != size(0):
            value = f" ({voice.level(name, sample.values[name])})" if name in sample.values else ""
            subject = "the sum of the hidden inputs" if name == POOLED else voice.label(name)
            moves.append(f"{subject}{value} {verb} it most, by {size(push)}")
    sentence = f"The predicted {voice.outcome(sample.output)} is {'about ' if sample.pooled else ''}"
    if sample.scale == results.model.scale:
        unit = results.outcome.unit if sample.scale == "response" else None
        sentence += level(total(sample)) + (f" {unit}" if unit else "")
    else:
        prediction = voice.predictions([sample.prediction])(sample.prediction)
        sentence += f"{prediction}, or {level(total(sample))} as {voice.scale(sample.scale)}"
    moved = "; ".join(moves) or (
        "the inputs together leave it there" if sample.pooled else "no input moves it"
    )
    sentence += f". From the baseline of {level(sample.base_value)}, {moved}."
    summary = of_key(key, results.shap)
    title = _for_class("From the baseline to the prediction", key)
    return Caption(title, sentence, _basis(voice, summary, key.output, rows=1))
