"""A chart's size and margins, measured from its labels. Lengths are in points unless they say otherwise.

The page sets a chart's width, and the chart sets the height of its Axes. `fit_width` then makes room at the
sides, and `finish` above and below. matplotlib's layout engines would measure every label twice more.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from reportgen.charts import labels
from reportgen.common import bidi, wording
from reportgen.core.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontProperties
    from matplotlib.legend import Legend

FULL, HALF = 174.0, 85.0  # widths in mm
FONT_SIZE = 6.5
TEXT_SIZES = ("font.size", "axes.labelsize", "xtick.labelsize", "ytick.labelsize")
EDGE = 1.0  # stays blank around a chart
_PAGE_HEIGHT = 842
# An artist and what it means. A tuple of artists is drawn as one mark, and a list side by side.
LegendEntry = tuple[Any, str]


def rc(key: str) -> Any:
    import matplotlib

    settings: Any = matplotlib.rcParams
    return settings[key]


def font_size(key: str) -> float:
    """The size that an rcParam sets, which may be a word such as "small"."""
    from matplotlib.font_manager import font_scalings

    return float(font_scalings[rc(key)] * rc("font.size") if rc(key) in font_scalings else rc(key))


def em() -> float:
    """The size of the labels. Heights are multiples of it, so that larger text makes a chart taller."""
    return max(FONT_SIZE, *map(font_size, TEXT_SIZES))


def text_width(size: str = "font.size", weight: str | None = None) -> wording.Measure:
    """Measures a line of text whose size is set by the rcParam `size`."""
    from matplotlib.font_manager import FontProperties

    return partial(_text_width, FontProperties(size=rc(size), weight=weight))


@lru_cache(maxsize=10_000)
def _text_width(font: "FontProperties", text: str) -> float:
    from matplotlib.textpath import text_to_path

    return float(text_to_path.get_text_width_height_descent(bidi.isolate(text), font, ismath=False)[0])


def shortened(texts: Sequence[str], room: float, measure: wording.Measure) -> list[str]:
    """Users' texts, ready to be drawn side by side."""
    return [bidi.isolate(text) for text in labels.shorten_all(texts, room, measure)]


def joined(lines: Sequence[str]) -> str:
    return bidi.isolate("\n".join(lines))


def points(ax: "Axes", pixels: float) -> float:
    return pixels * 72 / ax.figure.dpi


def chart_width(ax: "Axes") -> float:
    return points(ax, ax.figure.bbox.width)


def to_points(ax: "Axes", axis: Literal["x", "y"], values: ArrayLike) -> Floats:
    """How far data values lie from the chart's left or bottom edge."""
    pixels: Floats = ax.transData.transform(np.column_stack([values, values]))
    return pixels[:, "xy".index(axis)] * points(ax, 1)


def to_data(ax: "Axes", axis: Literal["x", "y"], places: ArrayLike) -> Floats:
    """The reverse of `to_points`."""
    pixels = np.tile(ax.bbox.min, (np.size(places), 1))
    pixels[:, "xy".index(axis)] = np.divide(places, points(ax, 1))
    values: Floats = ax.transData.inverted().transform(pixels)
    return values[:, "xy".index(axis)]


def set_size(ax: "Axes", width_mm: float, height_em: float) -> None:
    """Of an Axes that still fills its Figure."""
    ax.figure.set_size_inches(width_mm / 25.4, height_em * em() / 72)  # type: ignore[union-attr]
    ax.yaxis.set_label_coords(0, 0)  # it has no name, so spare matplotlib the search for its place


def place(ax: "Axes", left: float, right: float) -> None:
    ax.set_position((left / chart_width(ax), 0, max(right - left, em()) / chart_width(ax), 1))


def fit_width(ax: "Axes", *, left: float = 0, right: float | None = None) -> None:
    """Leave room for the y axis's labels, and `left` and `right` beyond them."""
    right = 1.5 * em() if right is None else right  # for half of the last tick's label
    if box := ax.yaxis.get_tightbbox():
        left += max(0, points(ax, ax.bbox.x0 - box.x0))
        right += max(0, points(ax, box.x1 - ax.bbox.x1))
    place(ax, EDGE + left, chart_width(ax) - EDGE - right)


def finish(ax: "Axes", legend: Sequence[LegendEntry] = ()) -> None:
    """Wrap the x axis's name and the title, add the legend, and make the chart tall enough for them all."""
    _fit_x_label(ax)
    panels = ax.figure.axes
    axes = [ax.xaxis, *(panel.yaxis for panel in panels if panel.get_ylabel())]
    boxes = [ax.bbox, *filter(None, (axis.get_tightbbox() for axis in axes))]
    boxes += [text.get_window_extent() for panel in panels for text in panel.texts]
    boxes += _add_heading(ax, legend, points(ax, max(box.y1 for box in boxes) - ax.bbox.y1))

    # The y axis's outermost labels may reach half a line past its ends.
    below = EDGE + max(em() / 2, points(ax, ax.bbox.y0 - min(box.y0 for box in boxes)))
    above = EDGE + max(0, points(ax, max(box.y1 for box in boxes) - ax.bbox.y1))
    if not below + above < _PAGE_HEIGHT:
        raise ValueError("the labels around a chart would fill more than a page")
    height = points(ax, ax.bbox.height)
    whole = below + height + above
    ax.figure.set_figheight(whole / 72)  # type: ignore[union-attr]
    for panel in panels:
        box = panel.get_position()
        panel.set_position((box.x0, below / whole, box.width, height / whole))


def _fit_x_label(ax: "Axes") -> None:
    """A long name takes a second line, and so keeps its unit. It may reach past the axis's left end."""
    if not ax.get_xlabel():
        return
    measure = text_width("axes.labelsize", rc("axes.labelweight"))
    left, right = to_points(ax, "x", ax.get_xlim())
    end = min(right + em(), chart_width(ax) - EDGE)
    lines = labels.wrap(ax.get_xlabel(), end - EDGE, measure)
    ax.xaxis.label.set_text(joined(lines))
    if (width := max(map(measure, lines))) > right - left:
        middle = max(EDGE + width / 2, min((left + right) / 2, end - width / 2))
        ax.xaxis.label.set(x=(middle - left) / (right - left), horizontalalignment="center")


def _add_heading(ax: "Axes", entries: Sequence[LegendEntry], clearance: float) -> list[Any]:
    """The title, with the legend beside it or beneath it, `clearance` above the Axes. Returns their boxes."""
    left, right = to_points(ax, "x", ax.get_xlim())
    start, end = ((x - left) / (right - left) for x in (EDGE, chart_width(ax) - EDGE))
    foot = 1 + (clearance + 0.7 * em()) / points(ax, ax.bbox.height)
    legend = _add_legend(ax, entries, (end, foot)) if entries else None
    boxes = [legend.get_window_extent()] if legend else []
    if text := ax.get_title(rc("axes.titlelocation")):
        measure = text_width("axes.titlesize", rc("axes.titleweight"))
        text = joined(labels.wrap(text, chart_width(ax) - 2 * EDGE, measure))
        x = {"left": start, "center": (start + end) / 2, "right": end}[rc("axes.titlelocation")]
        pad = clearance + rc("axes.titlepad")
        title = ax.set_title(text, x=x, pad=pad)
        if legend and points(ax, boxes[0].x0 - title.get_window_extent().x1) < 1.5 * em():
            ax.set_title(text, x=x, pad=pad + max(0, points(ax, boxes[0].y1 - ax.bbox.y1) - clearance - 4))
        boxes.append(title.get_window_extent())
    return boxes


def _add_legend(ax: "Axes", entries: Sequence[LegendEntry], corner: tuple[float, float]) -> "Legend":
    """In as few rows as fit, with its lower right `corner` as given, unless the theme names a place."""
    from matplotlib.legend_handler import HandlerTuple

    handles, texts = zip(*entries, strict=True)
    # Many entries are the classes, whose names must leave room for the plot.
    columns = 1 if len(entries) < 3 else 2 if len(entries) < 7 else 3
    room = max(chart_width(ax) / columns - 4 * font_size("legend.fontsize"), 4 * em())
    options: dict[str, Any] = {"handler_map": {list: HandlerTuple(ndivide=None, pad=0)}}
    if rc("legend.loc") == "best":
        options |= {"loc": "lower right", "bbox_to_anchor": corner}
    if any(isinstance(handle, list) for handle in handles):
        options["handlelength"] = 1.6 * rc("legend.handlelength")
    names = shortened(texts, room, text_width("legend.fontsize"))
    for count in sorted({math.ceil(len(names) / rows) for rows in range(1, len(names) + 1)}, reverse=True):
        # Named afterwards, since matplotlib before 3.10 leaves out a label that starts with "_".
        legend = ax.legend(handles, [""] * len(names), ncols=count, **options)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
        box = legend.get_window_extent()
        if box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1:
            break
    return legend
