"""Sentences on partial dependence, one-way and two-way."""

from functools import partial
from itertools import product

from reportgen.charts.drawing import FigureKey
from reportgen.common import wording
from reportgen.prose.curves import Course
from reportgen.prose.text import capital, either, joined
from reportgen.prose.voice import Caption, Voice, of_key, quoted
from reportgen.topics.drivers import sentences as attributions
from reportgen.topics.features.result import Effect, Extreme, LevelRange, Monotonicity
from reportgen.topics.interactions.result import Interaction, PairStrength

NOTABLE_DISAGREEMENT = 0.05  # share of rows
NO_INTERACTION = 1e-4  # H²
MOST_CLASSES = 3
_UNITS = {"probability": " (points)", "log_odds": " (log-odds)", "log": " (log)", "margin": " (raw score)"}


def height(curve: Effect) -> float:
    return max(curve.mean) - min(curve.mean)


def course(voice: Voice, curve: Effect) -> Course:
    """Missing has no place on an ordered axis, so it is left to a sentence of its own."""
    end = -1 if curve.ordered and len(curve.grid) > 1 and curve.grid[-1] is None else None
    return Course(
        name=voice.label(curve.feature),
        grid=curve.grid[:end],
        heights=curve.mean[:end],
        ordered=curve.ordered,
        place=partial(voice.level, curve.feature),
        height=voice.predictions(curve.mean),
        negligible=voice.negligible,
    )


def _among(shown: int, left_out: int) -> str:
    """Opens a claim that holds only for some levels."""
    return f"of the {wording.count(shown, 'commonest level')}, " if left_out else ""


def _among_drawn(curve: Effect) -> str:
    return _among(sum(level is not None for level in curve.grid), curve.levels_left_out)


def _level_range(voice: Voice, name: str) -> LevelRange | None:
    return next((found for found in voice.results.level_ranges if found.feature == name), None)


def _ends(voice: Voice, found: LevelRange) -> str:
    written = voice.predictions([found.lowest.mean, found.highest.mean])

    def end(extreme: Extreme) -> str:
        named = [voice.level(found.feature, level) for level in extreme.levels]
        return f"{either(named + [''] * (extreme.tied - len(named)))} ({written(extreme.mean)})"

    if written(found.lowest.mean) == written(found.highest.mean):
        return f"about {written(found.lowest.mean)} on average for each"
    return f"lowest for {end(found.lowest)}, highest for {end(found.highest)}"


def in_brief(voice: Voice, name: str) -> str:
    """How the prediction responds to an input: over all its levels, by its curve, or by its SHAP values."""
    results = voice.results
    if found := _level_range(voice, name):
        text, output = _among(found.levels, found.levels_left_out) + _ends(voice, found), found.output
    elif curves := [curve for curve in results.effects if curve.feature == name]:
        curve = max(curves, key=height)
        shown, output = course(voice, curve), curve.output
        text = _among_drawn(curve) + shown.in_brief().removeprefix("is ")
        if len(shown.grid) < len(curve.grid):
            text += f"; {shown.height(curve.mean[-1])} if missing"
    else:
        summary = max(results.shap, key=lambda summary: summary.importance.get(name, 0))
        points = next((points for points in summary.points if points.feature == name), None)
        if not points or not points.bins:
            return ""
        subject = "contribution" + _UNITS.get(summary.scale, "")
        text = f"{attributions.among(points)}{subject} {attributions.in_brief(voice, points, summary.scale)}"
        output = summary.output
    return f"Class {quoted(str(output))}: {text}" if results.model.task == "multiclass" else capital(text)


def _mean_curve(voice: Voice, curve: Effect) -> list[str]:
    shown = course(voice, curve)
    said = [
        capital(
            f"{_among_drawn(curve)}the average predicted {voice.outcome(curve.output)} {shown.in_full()}."
        )
    ]
    if len(shown.grid) < len(curve.grid):
        said.append(f"When {shown.name} is missing it is {shown.height(curve.mean[-1])}.")
    if curve.levels_left_out:
        said.append(f"This leaves out {wording.count(curve.levels_left_out, 'rarer level')}.")
    if (found := _level_range(voice, curve.feature)) and found.output == curve.output:
        among = _among(found.levels, found.levels_left_out) or f"of all {found.levels:,} levels, "
        said.append(capital(f"{among}it is {_ends(voice, found)}."))
    return said


def _partner(voice: Voice, curve: Effect) -> list[str]:
    if not curve.partner:
        return []
    association = f"{curve.partner.measure} {curve.partner.strength:.2f}".replace(" -", f" {wording.MINUS}")
    return [
        f"This input moves with {voice.label(curve.partner.feature)} ({association}), "
        "so some combinations tried are rare in the data."
    ]


def _cautions(voice: Voice, curve: Effect) -> list[str]:
    said = []
    if curve.disagreeing_share >= NOTABLE_DISAGREEMENT:
        share = wording.percent(curve.disagreeing_share, 0)
        said.append(f"Rows disagree: for {share} of them the curve runs clearly against the average.")
    said += _partner(voice, curve)
    local = zip(curve.ale or [], curve.mean, strict=False)
    if gaps := [abs(ale - mean) for ale, mean in local if ale is not None]:
        if max(gaps) <= max(voice.negligible, 0.1 * height(curve)):
            said.append("The ALE curve, which avoids them, is much the same.")
        else:
            said.append(f"The ALE curve, which avoids them, differs by up to {voice.gap(max(gaps))}.")
    return said


def _classes(voice: Voice, curves: list[Effect]) -> list[str]:
    """The classes whose curves move most, in brief."""
    moving = sorted(curves, key=height, reverse=True)[:MOST_CLASSES]
    first, *others = [(curve, course(voice, curve).in_brief()) for curve in moving]
    along = "As {} increases" if first[0].ordered else "Across the values of {}"
    if among := _among_drawn(first[0]):
        along = f"Across {among.removeprefix('of ').removesuffix(', ')} of {{}}"
    parts = [f"the average predicted {voice.outcome(first[0].output)} {first[1]}"]
    parts += [f"for {quoted(str(curve.output))} it {text}" for curve, text in others]
    said = [f"{along.format(voice.label(first[0].feature))}, {'; '.join(parts)}."]
    if curves[MOST_CLASSES:]:
        said.append("No other class moves more than these.")
    return said + _partner(voice, first[0])


def effect(voice: Voice, key: FigureKey) -> Caption:
    (name,) = key.subject
    curves = [curve for curve in voice.results.effects if curve.feature == name]
    curve = of_key(key, curves)
    if key.output is None and len(curves) > 1:
        said, method = _classes(voice, curves), "Partial dependence"
    else:
        said, method = (
            _mean_curve(voice, curve) + _cautions(voice, curve),
            "Partial dependence with ICE curves" if curve.curves else "Partial dependence",
        )
    basis = voice.basis(method, curve.rows, scale=voice.results.model.scale, output=key.output)
    return Caption(f"Predicted {voice.outcome(key.output)} by {voice.label(name)}", " ".join(said), basis)


def monotone(voice: Voice, tested: Monotonicity) -> str:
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
        f"by up to {voice.gap(tested.largest)}, {mean}. They were tested {tested.where}."
    )


def _pair(voice: Voice, strength: PairStrength) -> str:
    return joined(map(voice.label, strength.features))


def _is_linear(voice: Voice) -> bool:
    """Only then is it known that effects add up everywhere. H sees a few values of each input."""
    return voice.results.route is not None and voice.results.route.name == "linear"


def _adds_up(surface: Interaction) -> bool:
    first = surface.mean[0]
    steps = [
        cell - row[0] - top + first[0] for row in surface.mean for cell, top in zip(row, first, strict=True)
    ]
    return max(map(abs, steps)) <= 0.01 * (max(map(max, surface.mean)) - min(map(min, surface.mean)))


def pair_ranking(voice: Voice, key: FigureKey) -> Caption:
    ranking = voice.results.pair_ranking
    assert ranking
    ranked = "one pair" if ranking.pairs_ranked == 1 else wording.count(ranking.pairs_ranked, "pair")
    if ranking.pairs_ranked < ranking.pairs_possible:
        ranked += f" ranked, of {ranking.pairs_possible:,} possible"
    if ranking.pairs_ranked == 0:
        sentence = "No pair of inputs could be ranked."
    elif voice.results.shap and not any(voice.results.importance_shares().values()):
        sentence = "No input moves the prediction for the rows explained, and no interaction was found."
    elif all(pair.h_squared < NO_INTERACTION for pair in ranking.strongest):
        sentence = (
            f"There is no interaction in the {ranked}: "
            f"measured as {voice.scale(ranking.scale)}, their effects simply add up."
            if _is_linear(voice)
            else f"No interaction was found in the {ranked}, measured as {voice.scale(ranking.scale)}. "
            "One that is confined to extreme or rare values can be missed."
        )
    else:
        top = max(ranking.strongest, key=lambda pair: pair.h)
        sentence = (
            f"The strongest interaction of the {ranked} is between {_pair(voice, top)} "
            f"(H = {voice.amounts([top.h], ranking.scale)(top.h)}): "
            f"{wording.percent(top.h_squared)} of the variation in their joint effect arises only together."
        )
    basis = voice.basis("Friedman’s H, unnormalised", ranking.rows, scale=ranking.scale)
    return Caption("Strongest interactions", sentence, basis)


def heat_map(voice: Voice, key: FigureKey) -> Caption:
    results = voice.results
    surface = of_key(key, (each for each in results.interactions if each.features == key.subject))
    everywhere = list(product(*(range(len(grid)) for grid in surface.grids)))
    cells = [(i, j) for i, j in everywhere if surface.supported[i][j]] or everywhere
    heights = [surface.mean[i][j] for i, j in cells]
    written = voice.predictions(heights)

    def where(level: float) -> str:
        return joined(
            f"{voice.label(name)} is {voice.level(name, grid[at])}"
            for name, grid, at in zip(
                surface.features, surface.grids, cells[heights.index(level)], strict=True
            )
        )

    low, high = min(heights), max(heights)
    opening = "On this grid, the" if len(cells) == len(everywhere) else "Where this grid has data, the"
    sentence = f"{opening} average predicted {voice.outcome(surface.output)} "
    if written(low) == written(high):
        sentence += f"stays at about {written(low)}."
    else:
        sentence += f"ranges from {written(low)}, when {where(low)}, to {written(high)}, when {where(high)}."
    scale = results.pair_ranking.scale if results.pair_ranking else results.model.scale
    measured = "" if scale == results.model.scale else f", measured as {voice.scale(scale)}"
    if surface.strength.h_squared < NO_INTERACTION:
        is_known = _is_linear(voice) or (not measured and _adds_up(surface))
        sentence += (
            f" The two effects simply add up{measured}."
            if is_known
            else f" No interaction was found among their common values{measured}."
        )
    else:
        share = wording.percent(surface.strength.h_squared)
        sentence += f" Interaction accounts for {share} of the variation in their joint effect{measured}."
    basis = voice.basis(
        "Two-way partial dependence", surface.rows, scale=results.model.scale, output=key.output
    )
    return Caption(f"Predicted {voice.outcome(surface.output)} by both inputs", sentence, basis)


def curve_change(voice: Voice, key: FigureKey) -> Caption:
    (name,) = key.subject
    results = voice.results
    assert results.change
    change = of_key(key, (each for each in results.change.curves if each.feature == name))
    at = max(range(len(change.grid)), key=lambda at: abs(change.after[at] - change.before[at]))
    written = voice.predictions([change.before[at], change.after[at]])
    before, after = written(change.before[at]), written(change.after[at])
    sentence = (
        "The two curves are the same, to the digits shown."
        if before == after
        else f"The curves differ most where {voice.label(name)} is {voice.level(name, change.grid[at])}: "
        f"the average predicted {voice.outcome(change.output)} went from {before} to {after}."
    )
    changed = {difference.part for difference in results.change.differences}
    if results.model.sha256 and "data" in changed and "model" not in changed:
        sentence += " The model is the same; the rows differ."
    rows = next((curve.rows for curve in results.effects if curve.feature == name), results.data.rows)
    basis = voice.basis("Partial dependence", rows, scale=results.model.scale, output=key.output)
    return Caption(voice.small_title("before and after", key), sentence, f"{basis} (after)")
