"""Sentences on pairs of inputs."""

from itertools import product

from reportgen.common import wording
from reportgen.prose.formatter import Caption, Formatter
from reportgen.prose.text import joined
from reportgen.topics import Results
from reportgen.topics.interactions.result import Interaction, PairRanking

NO_INTERACTION = 1e-4  # H²


def _is_linear(results: Results) -> bool:
    """Only then is it known that effects add up everywhere. H sees a few values of each input."""
    return results.route is not None and results.route.name == "linear"


def height(surface: Interaction) -> float:
    return max(map(max, surface.mean)) - min(map(min, surface.mean))


def _adds_up(surface: Interaction) -> bool:
    first = surface.mean[0]
    steps = [
        cell - row[0] - top + first[0] for row in surface.mean for cell, top in zip(row, first, strict=True)
    ]
    return max(map(abs, steps)) <= 0.01 * height(surface)


def pair_ranking(results: Results, words: Formatter, ranking: PairRanking) -> Caption:
    ranked = "one pair" if ranking.pairs_ranked == 1 else wording.count(ranking.pairs_ranked, "pair")
    if ranking.pairs_ranked < ranking.pairs_possible:
        ranked += f" ranked, of {ranking.pairs_possible:,} possible"
    if ranking.pairs_ranked == 0:
        sentence = "No pair of inputs could be ranked."
    elif results.shap and not any(results.importance_shares().values()):
        sentence = "No input moves the prediction for the rows explained, and no interaction was found."
    elif all(pair.h_squared < NO_INTERACTION for pair in ranking.strongest):
        sentence = (
            f"There is no interaction in the {ranked}: "
            f"measured as {words.scale_name(ranking.scale)}, their effects simply add up."
            if _is_linear(results)
            else f"No interaction was found in the {ranked}, measured as {words.scale_name(ranking.scale)}. "
            "One that is confined to extreme or rare values can be missed."
        )
    else:
        top = max(ranking.strongest, key=lambda pair: pair.h)
        sentence = (
            f"The strongest interaction of the {ranked} is between {joined(map(words.label, top.features))} "
            f"(H = {words.amounts([top.h], ranking.scale)(top.h)}): "
            f"{wording.percent(top.h_squared)} of the variation in their joint effect arises only together."
        )
    basis = words.basis("Friedman’s H, unnormalised", ranking.rows, scale=ranking.scale)
    return Caption("Strongest interactions", sentence, basis)


def heat_map(results: Results, words: Formatter, surface: Interaction) -> Caption:
    everywhere = list(product(*(range(len(grid)) for grid in surface.grids)))
    cells = [(i, j) for i, j in everywhere if surface.supported[i][j]] or everywhere
    heights = [surface.mean[i][j] for i, j in cells]
    written = words.predictions(heights)

    def where(level: float) -> str:
        return joined(
            f"{words.label(name)} is {words.quoted_value(name, grid[at])}"
            for name, grid, at in zip(
                surface.features, surface.grids, cells[heights.index(level)], strict=True
            )
        )

    low, high = min(heights), max(heights)
    opening = "On this grid, the" if len(cells) == len(everywhere) else "Where this grid has data, the"
    sentence = f"{opening} average predicted {words.predicted(surface.output)} "
    if written(low) == written(high):
        sentence += f"stays at about {written(low)}."
    else:
        sentence += f"ranges from {written(low)}, when {where(low)}, to {written(high)}, when {where(high)}."
    scale = results.pair_ranking.scale if results.pair_ranking else words.scale
    measured = "" if scale == words.scale else f", measured as {words.scale_name(scale)}"
    if surface.strength.h_squared < NO_INTERACTION:
        is_known = _is_linear(results) or (not measured and _adds_up(surface))
        sentence += (
            f" The two effects simply add up{measured}."
            if is_known
            else f" No interaction was found among their common values{measured}."
        )
    else:
        share = wording.percent(surface.strength.h_squared)
        sentence += f" Interaction accounts for {share} of the variation in their joint effect{measured}."
    basis = words.basis("Two-way partial dependence", surface.rows, scale=words.scale, output=surface.output)
    return Caption(f"Predicted {words.predicted(surface.output)} by both inputs", sentence, basis)
