"""A matplotlib figure to draw on in millimetres from its top left."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from reportgen.charts import labels, palette, png, style
from reportgen.charts.drawing import Drawing, Hotspot
from reportgen.common import bidi
from reportgen.config.presentation import Colors

MM_PER_INCH = 25.4
MM_PER_POINT = MM_PER_INCH / 72
LINE = 3.0  # from one line of text to the next
DASHED = (0, (4, 2.5))
Align = Literal["left", "center", "right"]
Color = Any  # one that matplotlib knows, or one for each mark


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Sheet:
    """Marks are drawn in the order they are added. A painter sets `height` when it knows it."""

    def __init__(self, width_mm: float, colors: Colors) -> None:
        # A theme with larger text enlarges the whole layout, on a sheet that holds less across.
        self.zoom = max(style.FONT_SIZE, *map(style.points, style.SIZE_KEYS)) / style.FONT_SIZE
        self.width = width_mm / self.zoom
        self.height = 0.0
        self.colors = colors
        self.ink = rcParams["text.color"]
        paper = to_rgba(rcParams["figure.facecolor"])
        self.paper = palette.tint(paper, paper[3])  # opaque, as it would look on white
        self.line_width: float = rcParams["lines.linewidth"]
        self.dot_size: float = rcParams["lines.markersize"]
        self.figure = Figure(facecolor=self.paper, frameon=True)
        self._to_pixels = Affine2D()
        self._hotspots: list[tuple[Box, str]] = []
        self._fonts = {
            (bold, key): FontProperties(weight="bold" if bold else None, size=style.points(key))
            for bold in (False, True)
            for key in style.SIZE_KEYS
        }

    def measure(self, text: str, *, bold: bool = False, size: str = "font.size") -> float:
        """The width of a text whose size is set by the rcParam `size`."""
        return _width_in_points(bidi.isolate(text), self._fonts[bold, size]) * MM_PER_POINT / self.zoom

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        align: Align = "left",
        room: float | None = None,
        color: Color = None,
        bold: bool = False,
        size: str = "font.size",
        upright: bool = False,
    ) -> None:
        """One line centred on `y`, shortened to `room`. An `upright` one reads upwards, centred on `x`."""
        if room is not None:
            text = labels.shorten(text, room, lambda part: self.measure(part, bold=bold, size=size))
        to_baseline = 0.35 * style.points(size) * MM_PER_POINT / self.zoom
        back = 0.0
        if align != "left":
            back = self.measure(text, bold=bold, size=size) * (0.5 if align == "center" else 1)
        start = (x + to_baseline, y + back) if upright else (x - back, y + to_baseline)
        artist = _Label(
            *start,
            bidi.isolate(text),
            color=self.ink if color is None else color,
            fontproperties=self._fonts[bold, size],
            rotation=90 * upright,
            rotation_mode="anchor",
        )
        self._add(artist)

    def title(self, x: float, y: float, text: str, *, align: Align = "left") -> None:
        """One line of an axis's name."""
        self.text(x, y, text, align=align, color=rcParams["axes.labelcolor"], size="axes.labelsize")

    def lines(
        self,
        paths: Sequence[ArrayLike],
        color: Color,
        width: float | None = None,
        *,
        dashes: Any = "solid",
        clip: Box | None = None,
    ) -> None:
        """Each path is a sequence of (x, y). Widths are in points."""
        if not len(paths):
            return
        collection = LineCollection(
            paths,
            colors=color,
            linewidths=self.line_width if width is None else width,
            linestyles=[dashes],
            joinstyle="round",
        )
        self._add(collection, clip)

    def line(self, x: ArrayLike, y: ArrayLike, color: Color, width: float | None = None, **how: Any) -> None:
        self.lines([np.column_stack(np.broadcast_arrays(x, y))], color, width, **how)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        color: Color,
        size: float = 1,
        *,
        marker: str = "o",
        hollow: bool = False,
    ) -> None:
        """`size` is relative to the theme's marker size."""
        x, y = np.broadcast_arrays(np.atleast_1d(x), y)
        if not x.size:
            return
        self._add(
            Line2D(
                x,
                y,
                linestyle="none",
                marker=marker,
                markersize=size * self.dot_size,
                markerfacecolor=self.paper if hollow else color,
                markeredgecolor=color,
                markeredgewidth=0.9 if hollow else 0,
            )
        )

    def colored_dots(self, x: ArrayLike, y: ArrayLike, colors: Color, size: float = 1) -> None:
        diameter = size * self.dot_size
        collection = EllipseCollection(
            diameter,
            diameter,
            0,
            units="points",
            offsets=np.column_stack([x, y]),
            offset_transform=self._to_pixels,
            facecolors=colors,
            linewidths=0,
        )
        self.figure.add_artist(collection).set(zorder=1, transform=Affine2D())

    def shapes(self, outlines: Sequence[ArrayLike], color: Color, *, crisp: bool = False) -> None:
        if len(outlines):
            self._add(PolyCollection(outlines, facecolors=color, linewidths=0, antialiaseds=not crisp))

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: Color) -> None:
        self.shapes([np.vstack([np.column_stack([x, low]), np.column_stack([x, high])[::-1]])], color)

    def boxes(self, boxes: Sequence[Box], color: Color) -> None:
        corners = [[(a, top), (b, top), (b, bottom), (a, bottom)] for a, top, b, bottom in boxes]
        self.shapes(corners, color, crisp=True)

    def hover(self, box: Box, text: str) -> None:
        self._hotspots.append((box, text))

    def render(self) -> RendererAgg:
        dpi = self.figure.dpi
        pixels_per_mm = self.zoom * dpi / MM_PER_INCH
        across, down = round(self.width * pixels_per_mm), round(self.height * pixels_per_mm)
        self.figure.set_size_inches(across / dpi, down / dpi)
        self._to_pixels.clear().scale(pixels_per_mm, -pixels_per_mm).translate(0, down)
        renderer = RendererAgg(across, down, dpi)  # type: ignore[no-untyped-call]
        self.figure.draw(renderer)
        return renderer

    def drawing(self) -> Drawing:
        image = png.encode(np.asarray(self.render().buffer_rgba()))  # type: ignore[no-untyped-call]
        hotspots = tuple(self._hotspot(box, text) for box, text in self._hotspots)
        width, height = (round(length * self.zoom, 2) for length in (self.width, self.height))
        return Drawing(image, width, height, hotspots)

    def _hotspot(self, box: Box, text: str) -> Hotspot:
        left, right = sorted(min(max(float(x) / self.width, 0), 1) for x in (box.left, box.right))
        top, bottom = sorted(min(max(float(y) / self.height, 0), 1) for y in (box.top, box.bottom))
        return Hotspot(round(left, 4), round(top, 4), round(right - left, 4), round(bottom - top, 4), text)

    def _add(self, artist: Artist, clip: Box | None = None) -> None:
        artist.set_transform(self._to_pixels)
        artist.set_zorder(1)
        self.figure.add_artist(artist)
        if clip:
            corners = Bbox.from_extents(clip.left, clip.bottom, clip.right, clip.top)
            artist.set_clip_box(TransformedBbox(corners, self._to_pixels))


class _Label(Text):
    """One line that starts at its position. Text's own layout would add a quarter to a figure's time."""

    def draw(self, renderer: Any) -> None:
        x, y = self.get_transform().transform(self.get_unitless_position())
        context = renderer.new_gc()
        context.set_foreground(self.get_color())
        font = self.get_fontproperties()
        renderer.draw_text(context, x, renderer.height - round(y), self.get_text(), font, self.get_rotation())


@lru_cache(maxsize=10_000)
def _width_in_points(text: str, font: FontProperties) -> float:
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])
