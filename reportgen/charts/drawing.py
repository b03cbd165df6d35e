"""A finished chart and its key. Imported before the second process starts, so it stays light."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from reportgen.prose.formatter import Caption


class ChartKey(NamedTuple):
    kind: str
    subject: tuple[str, ...] = ()  # the feature, pair, group columns or row that it shows
    output: str | None = None  # the class, on a chart that a multiclass card draws once per class


class Hotspot(NamedTuple):
    """A box that shows its text on hover, in fractions of the chart from its top left."""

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
    hotspots: tuple[Hotspot, ...]
    caption: "Caption"
