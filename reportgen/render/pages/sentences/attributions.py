"""Sentences on SHAP values."""

from reportgen import wording
from reportgen.core.drawing import FigureKey
from reportgen.render.pages.sentences.voice import Caption, Voice, of_key, quoted
from reportgen.render.pages.text import joined
from reportgen.results import Sample, ShapPoints, ShapSummary
from reportgen.wording import alike

METHODS = {
    "tree": "Tree SHAP, path-dependent",
    "interventional": "Tree SHAP, interventional",
    "linear": "Linear SHAP",
    "exact": "Exact SHAP",
    "permutation": "Permutation SHAP, estimated",
    "kernel": "Kernel SHAP, estimated",
}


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
            verb = "has" if unused == 1 else "have"
            sentence += f" Of the {len(shares):,} inputs, {unused:,} {verb} no effect on the rows explained."
    return Caption("Importance of the inputs", sentence, _basis(voice, voice.results.shap[0], None))


def beeswarm(voice: Voice, key: FigureKey) -> Caption:
    summary = of_key(key, voice.results.shap)
    name = max(summary.importance, key=summary.importance.__getitem__)
    values = next((points.values for points in summary.points if points.feature == name), [])
    if not any(values):
        sentence = "No input moves the prediction for the rows drawn."
    else:
        written = alike(values, signed=True)
        sentence = (
            f"The largest contributions on average come from {voice.label(name)}: for the "
            "rows drawn they run "
            f"from {written(min(values))} to {written(max(values))}, "
            f"added to a baseline of {wording.number(summary.base_value)}."
        )
    return Caption(_for_class("Contributions, row by row", key), sentence, _basis(voice, summary, key.output))


def extreme_bins(voice: Voice, points: ShapPoints) -> tuple[str, str] | None:
    """The bins with the highest and lowest mean contribution, unless all are level."""
    means = points.bin_means
    if not means or max(means) - min(means) < 1e-12:
        return None
    return voice.bin(points.bins[means.index(max(means))]), voice.bin(points.bins[means.index(min(means))])


def dependence(voice: Voice, key: FigureKey) -> Caption:
    summary = of_key(key, voice.results.shap)
    points = next(points for points in summary.points if (points.feature,) == key.subject)
    means = points.bin_means or [0.0]
    written = alike(means, signed=True)
    if extremes := extreme_bins(voice, points):
        sentence = (
            f"The average contribution is highest ({written(max(means))}) for {extremes[0]} "
            f"and lowest ({written(min(means))}) for {extremes[1]}."
        )
    else:
        sentence = f"The average contribution is {written(means[0])} for every value shown."
    return Caption(
        voice.small_title("contribution by value", key), sentence, _basis(voice, summary, key.output)
    )


def total(sample: Sample) -> float:
    return sample.base_value + sum(sample.contributions.values())


def force(voice: Voice, key: FigureKey) -> Caption:
    results = voice.results
    sample = of_key(key, (sample for sample in results.samples if (str(sample.row),) == key.subject))
    pushes = sample.contributions

    def push(name: str, verb: str) -> str:
        value = f" ({voice.level(name, sample.values[name])})" if name in sample.values else ""
        return f"{voice.label(name)}{value} {verb} it most, by {wording.number(abs(pushes[name]))}"

    up, down = max(pushes, key=pushes.__getitem__), min(pushes, key=pushes.__getitem__)
    noise = 1e-9 * max(abs(sample.base_value), *map(abs, pushes.values()))
    moves = [push(up, "raises")] * (pushes[up] > noise) + [push(down, "lowers")] * (pushes[down] < -noise)
    is_same_scale = sample.scale == results.model.scale
    level = alike([sample.base_value, total(sample)])
    beside = [sample.base_value] if is_same_scale and sample.scale != "probability" else []
    prediction = voice.predictions([sample.prediction, *beside])(sample.prediction)
    sentence = f"The predicted {voice.outcome(sample.output)} is {prediction}"
    if not is_same_scale:
        sentence += f", or {level(total(sample))} as {voice.scale(sample.scale)}"
    moved = "; ".join(moves) or "no input moves it"
    sentence += f". From the baseline of {level(sample.base_value)}, {moved}."
    summary = of_key(key, results.shap)
    title = _for_class("From the baseline to the prediction", key)
    return Caption(title, sentence, _basis(voice, summary, key.output, rows=1))
