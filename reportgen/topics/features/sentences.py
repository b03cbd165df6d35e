"""Sentences on how the prediction responds to one input."""

from functools import partial

from reportgen.common import wording
from reportgen.prose.agreement import agreement
from reportgen.prose.bins import bin_names
from reportgen.prose.curves import Course
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import capital, either, quoted
from reportgen.topics import Results
from reportgen.topics.features import contributions
from reportgen.topics.features.result import Effect, Extreme, FeatureFit, LevelRange, Monotonicity

NOTABLE_DISAGREEMENT = 0.05  # share of rows
MOST_CLASSES = 3


def height(curve: Effect) -> float:
    return max(curve.mean) - min(curve.mean)


def course(words: Formatter, curve: Effect) -> Course:
    """Missing has no place on an ordered axis, so it is left to a sentence of its own."""
    end = -1 if curve.ordered and len(curve.grid) > 1 and curve.grid[-1] is None else None
    return Course(
        name=words.label(curve.feature),
        grid=curve.grid[:end],
        heights=curve.mean[:end],
        ordered=curve.ordered,
        place=partial(words.quoted_value, curve.feature),
        height=words.predictions(curve.mean),
        negligible=words.negligible,
    )


def _commonest(levels: int) -> str:
    return f"the {wording.count(levels, 'commonest level')}"


def _among(shown: int, left_out: int) -> str:
    """Opens a claim that holds only for some levels."""
    return f"of {_commonest(shown)}, " if left_out else ""


def _levels_drawn(curve: Effect) -> int:
    return sum(level is not None for level in curve.grid)


def _among_drawn(curve: Effect) -> str:
    return _among(_levels_drawn(curve), curve.levels_left_out)


def _level_range(results: Results, name: str) -> LevelRange | None:
    return next((found for found in results.level_ranges if found.feature == name), None)


def _ends(words: Formatter, found: LevelRange) -> str:
    written = words.predictions([found.lowest.mean, found.highest.mean])

    def end(extreme: Extreme) -> str:
        named = [words.quoted_value(found.feature, level) for level in extreme.levels]
        return f"{either(named + [''] * (extreme.tied - len(named)))} ({written(extreme.mean)})"

    if written(found.lowest.mean) == written(found.highest.mean):
        return f"about {written(found.lowest.mean)} on average for each"
    return f"lowest for {end(found.lowest)}, highest for {end(found.highest)}"


def in_brief(results: Results, words: Formatter, name: str) -> str:
    """How the prediction responds to an input: over all its levels, by its curve, or by its SHAP values."""
    if found := _level_range(results, name):
        text, output = _among(found.levels, found.levels_left_out) + _ends(words, found), found.output
    elif curves := [curve for curve in results.effects if curve.feature == name]:
        curve = max(curves, key=height)
        shown, output = course(words, curve), curve.output
        text = _among_drawn(curve) + shown.in_brief(copula="")
        if len(shown.grid) < len(curve.grid):
            text += f"; {shown.height(curve.mean[-1])} if missing"
    else:
        summary = max(results.shap, key=lambda summary: summary.importance.get(name, 0))
        points = next((points for points in summary.points if points.feature == name), None)
        if not points or not points.bins:
            return ""
        text, output = contributions.in_brief(words, points, summary.scale), summary.output
    return f"Class {quoted(str(output))}: {text}" if results.model.task == "multiclass" else capital(text)


def _mean_curve(results: Results, words: Formatter, curve: Effect) -> list[str]:
    shown = course(words, curve)
    said = [
        capital(
            f"{_among_drawn(curve)}the average predicted {words.predicted(curve.output)} {shown.in_full()}."
        )
    ]
    if len(shown.grid) < len(curve.grid):
        said.append(f"When {shown.name} is missing it is {shown.height(curve.mean[-1])}.")
    if curve.levels_left_out:
        said.append(f"This leaves out {wording.count(curve.levels_left_out, 'rarer level')}.")
    if (found := _level_range(results, curve.feature)) and found.output == curve.output:
        among = _among(found.levels, found.levels_left_out) or f"of all {found.levels:,} levels, "
        said.append(capital(f"{among}it is {_ends(words, found)}."))
    return said


def _partner(words: Formatter, curve: Effect) -> list[str]:
    if not curve.partner:
        return []
    strength = f"{curve.partner.strength:.2f}".replace("-", wording.MINUS)
    return [
        f"This input moves with {words.label(curve.partner.feature)} ({curve.partner.measure} {strength}), "
        "so some combinations tried are rare in the data."
    ]


def _cautions(words: Formatter, curve: Effect) -> list[str]:
    said = []
    if curve.disagreeing_share >= NOTABLE_DISAGREEMENT:
        share = wording.percent(curve.disagreeing_share, 0)
        said.append(f"Rows disagree: for {share} of them the curve runs clearly against the average.")
    said += _partner(words, curve)
    local = zip(curve.ale or [], curve.mean, strict=False)
    if differences := [abs(ale - mean) for ale, mean in local if ale is not None]:
        if max(differences) <= max(words.negligible, 0.1 * height(curve)):
            said.append("The ALE curve, which avoids them, is much the same.")
        else:
            said.append(
                f"The ALE curve, which avoids them, differs by up to {words.difference(max(differences))}."
            )
    return said


def _caption(words: Formatter, curve: Effect, output: str | None, said: list[str], method: str) -> Caption:
    basis = words.basis(method, curve.rows, scale=words.scale, output=output)
    return Caption(
        f"Predicted {words.predicted(output)} by {words.label(curve.feature)}", " ".join(said), basis
    )


def effect(results: Results, words: Formatter, curve: Effect) -> Caption:
    said = _mean_curve(results, words, curve) + _cautions(words, curve)
    method = "Partial dependence with ICE curves" if curve.curves else "Partial dependence"
    return _caption(words, curve, curve.output, said, method)


def class_effects(words: Formatter, curves: list[Effect]) -> Caption:
    """The classes whose curves move most, in brief."""
    first, *others = sorted(curves, key=height, reverse=True)[:MOST_CLASSES]
    label = words.label(first.feature)
    if first.levels_left_out:
        along = f"Across {_commonest(_levels_drawn(first))} of {label}"
    else:
        along = f"As {label} increases" if first.ordered else f"Across the values of {label}"
    parts = [f"the average predicted {words.predicted(first.output)} {course(words, first).in_brief()}"]
    parts += [f"for {quoted(str(curve.output))} it {course(words, curve).in_brief()}" for curve in others]
    said = [f"{along}, {'; '.join(parts)}."]
    if curves[MOST_CLASSES:]:
        said.append("No other class moves more than these.")
    return _caption(words, curves[0], None, said + _partner(words, first), "Partial dependence")


def fit(results: Results, words: Formatter, along: FeatureFit) -> Caption:
    places = [f" is for {name.phrase}" for name in bin_names(along.bins, words.unit(along.feature))]
    sentence = agreement(results, words, list(zip(places, along.predicted, along.observed, strict=True)))
    rows = sum(observed.rows for observed in along.observed)
    basis = words.basis("Means by bin", rows, scale=words.scale, output=along.output)
    return Caption(words.small_title("fit to the outcomes", along.feature, along.output), sentence, basis)


def monotone(words: Formatter, tested: Monotonicity) -> str:
    against = "fall" if tested.direction == "increasing" else "rise"
    declared = f"The author declares that the prediction should never {against} as this input increases."
    share, rows = tested.violating.value, wording.count(tested.violating.rows)
    if share is None:
        return f"{declared} There is too little data to test that."
    if share == 0:
        return f"{declared} That holds for every row tested ({rows}), {tested.where}."
    mean = (
        "though the average curve that is drawn does not"
        if tested.mean_curve_holds
        else "and so does the average curve"
    )
    return (
        f"{declared} For {wording.percent(share)} of the {rows} tested it does {against} somewhere, "
        f"by up to {words.difference(tested.largest)}, {mean}. They were tested {tested.where}."
    )
