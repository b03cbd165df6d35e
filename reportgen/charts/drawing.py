"""What `plots` and `render` share: a finished figure, its key, and which way up a surface is shown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # this module is imported before the second process starts, so it stays light
    from reportgen.topics.interactions.result import Interaction


class FigureKey(NamedTuple):
    kind: str
    subject: tuple[str, ...] = ()  # the feature, pair, group columns or row that it shows
    output: str | None = None  # the class, on a figure that a multiclass card draws once per class


class Hotspot(NamedTuple):
    """A box that shows its text on hover, in fractions of the figure from its top left."""

    left: float
    top: float
    width: float
    height: float
    text: str


@dataclass(frozen=True)
class Drawing:
    image: bytes  # PNG
    width_mm: float  # its size in print, at which its text has the intended size
    height_mm: float
    hotspots: tuple[Hotspot, ...] = ()


def upright(surface: "Interaction") -> "Interaction":
    """The surface with the feature that runs across first. The longer list of levels runs down the side."""
    first, second = (
        0 if ordered else len(grid) for grid, ordered in zip(surface.grids, surface.ordered, strict=True)
    )
    if first <= second:
        return surface
    swapped = {part: getattr(surface, part)[::-1] for part in ("features", "grids", "ordered")}
    turned = {part: [*map(list, zip(*getattr(surface, part), strict=True))] for part in ("mean", "supported")}
    return surface.model_copy(update=swapped | turned)
