"""The section on pairs of inputs whose effects depend on each other."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from reportgen.common import wording
from reportgen.prose.formatter import Formatter
from reportgen.sections import Chart, ChartKind, Row, Section, Table
from reportgen.sections.classes import detailed_classes, grouped
from reportgen.topics import Results
from reportgen.topics.interactions import sentences, surfaces
from reportgen.topics.interactions.charts.heat_map import draw_heat_map
from reportgen.topics.interactions.charts.pair_ranking import draw_pair_ranking
from reportgen.topics.interactions.result import Interaction

PAIR_ROWS = 10


def _surfaces(results: Results) -> dict[tuple[str, str], list[Interaction]]:
    return grouped(results.interactions, lambda surface: surface.features, sentences.height)


def _pair_ranking(results: Results, words: Formatter) -> Iterator[Chart]:
    if (ranking := results.pair_ranking) and any(pair.h > 0 for pair in ranking.strongest):
        pairs = ranking.strongest[:PAIR_ROWS]
        draw = partial(draw_pair_ranking, pairs=pairs, scale=ranking.scale)
        names = [name for pair in pairs for name in pair.features]
        yield Chart(draw, sentences.pair_ranking(results, words, ranking), features=names)


def _heat_maps(results: Results, words: Formatter) -> Iterator[Chart]:
    detailed = detailed_classes(results)
    for pair, by_class in grouped(results.interactions, lambda surface: surface.features).items():
        # Among many classes, a pair has surfaces only for those that it moves most.
        for surface in [each for each in by_class if each.output in detailed] or by_class[:1]:
            draw = partial(draw_heat_map, interaction=surface)
            yield Chart(draw, sentences.heat_map(results, words, surface), pair, surface.output)


def _pairs_table(results: Results) -> Iterator[Row]:
    for pair in results.pair_ranking.strongest if results.pair_ranking else ():
        first, second = pair.features
        yield {"first": first, "second": second, "h": pair.h, "h_squared": pair.h_squared}


def _grid_name(results: Results, surface: Interaction) -> str:
    """Numbered, since a feature's name may not be a valid file name."""
    return f"interaction_{results.interactions.index(surface) + 1}"


def _grid(surface: Interaction) -> Iterator[list[Any]]:
    down, across = ([wording.MISSING if value is None else value for value in grid] for grid in surface.grids)
    about = "" if surface.output is None else f" (class {surface.output})"
    yield [f"{surface.features[0]} \\ {surface.features[1]}{about}", *across]
    for value, means in zip(down, surface.mean, strict=True):
        yield [value, *means]


SECTION = Section(
    "Interactions",
    applies=lambda results: results.interactions or results.pair_ranking,
    is_annex=True,
    charts=[
        ChartKind(
            "pair_ranking",
            _pair_ranking,
            "Two inputs interact when the effect of one depends on the other. H is the typical size of "
            "what they do only together; H² is the share of the variation in their joint effect that this "
            "explains.",
        ),
        ChartKind(
            "heat_map",
            _heat_maps,
            "Both inputs are set to each pair of values for every row; darker is a higher average "
            "prediction. Crossed cells have no data nearby, so they show the model guessing.",
            thinned="second",
        ),
    ],
    tables=[Table("pairs", _pairs_table)],
    grids=lambda results: {_grid_name(results, each): _grid(each) for each in results.interactions},
    view={
        "surfaces": _surfaces,
        "ranking_caption": sentences.pair_ranking,
        "pivot": surfaces.pivot,
        "scene": surfaces.scene,
        "grid_name": _grid_name,
    },
    needs_plotly=lambda results: results.interactions,
)
