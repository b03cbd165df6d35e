"""Turning specs into images. matplotlib is imported only when there is work for it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.drawing import Drawing
from reportgen.charts.labels import uncommon_characters
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import ChartSpec
from reportgen.common.errors import ConfigError
from reportgen.config import Theme
from reportgen.prose.formatter import Formatter
from reportgen.results import Outcome, Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw(spec: ChartSpec, theme: Theme) -> Drawing:
    """The same spec, theme and fonts always give the same bytes."""
    with drawn(spec, theme) as (figure, plot):
        image = _png(np.asarray(figure.canvas.buffer_rgba()))  # type: ignore[attr-defined]
        width, height = (round(25.4 * inches, 2) for inches in figure.get_size_inches().tolist())
        return Drawing(image, width, height, plot.hotspots(), spec.caption)


@contextmanager
def drawn(spec: ChartSpec, theme: Theme) -> Iterator[tuple["Figure", Plot]]:
    """The chart on a Figure, with the theme's rcParams still in force."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.colors import to_rgba
    from matplotlib.figure import Figure

    from reportgen.charts.style import styled

    with styled(theme.rc, uncommon_characters(spec)):
        paper = to_rgba(layout.rc("figure.facecolor"))
        figure = Figure(facecolor=palette.tint(paper, paper[3]), frameon=True)  # opaque, as it looks on white
        FigureCanvasAgg(figure)
        plot = Plot(figure.add_axes((0, 0, 1, 1)), spec.words, theme.colors)
        spec.draw(plot, **spec.parts)
        layout.finish(plot.ax, plot.legend)
        figure.canvas.draw()
        yield figure, plot


def _png(rgba: NDArray[np.uint8]) -> bytes:
    """With a palette: a third the size of an RGB file, and quick to embed in a PDF."""
    from PIL import Image

    picture = Image.fromarray(rgba).convert("RGB")
    image = picture.quantize(method=Image.Quantize.FASTOCTREE)
    # The octree averages near colours, which would turn white paper grey.
    indices, colors = np.asarray(image), np.reshape(image.getpalette() or [], (-1, 3))
    colors[indices[0, 0]] = rgba[0, 0, :3]
    image.putpalette(colors.ravel().tolist())
    # If it shifts shades that fill areas, as in a heat map, the far slower median cut keeps them apart.
    sample, neighbours = rgba[:-3:7, :-3:7, :3], rgba[3::7, 3::7, :3]
    shifted = np.abs(colors[indices[:-3:7, :-3:7]] - sample).max(axis=2) > 4
    if (shifted & (sample == neighbours).all(axis=2)).mean() > 0.005:
        image = picture.quantize(method=Image.Quantize.MEDIANCUT)
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def warm_up() -> None:
    """Import matplotlib and load the fonts, so that the first real chart is as quick as the rest."""
    draw(_trial(), Theme())


def check_theme(theme: Theme) -> None:
    """Raise ConfigError unless charts can be drawn with `theme.rc`."""
    if not theme.rc:
        return
    try:
        draw(_trial(), theme)
    except (ValueError, TypeError, OverflowError, RuntimeError) as error:
        raise ConfigError(f"`theme.rc` cannot be drawn with: {error}. Correct or remove that key.") from error


def theme_notice(results: Run, theme: Theme) -> str | None:
    """What the charts lack: a font for some characters, the theme's font, or its colour cycle."""
    characters = uncommon_characters(results)
    if not characters and not theme.rc:
        return None
    from reportgen.charts import fonts, style

    with style.styled(theme.rc, frozenset()):
        sentences = [fonts.notice(style.asked_families(theme.rc), characters)]
    if "axes.prop_cycle" in theme.rc and results.model.task != "multiclass":
        sentences.append("axes.prop_cycle colours only a multiclass model’s classes: set `theme.colors`.")
    return " ".join(filter(None, sentences)) or None


def _trial() -> ChartSpec:
    return ChartSpec(_draw_trial, Formatter(Outcome(label="value"), "regression", "response", {}), {})


def _draw_trial(plot: Plot) -> None:
    ax, axis, color = plot.ax, ValueAxis(0, 1, plot.words.heading()), plot.colors.accent
    frames.set_y_axis(ax, axis, frames.SMALL)
    frames.set_x_axis(ax, axis)
    plot.key((marks.line(ax, [0, 1], [0, 1], color), marks.dots(ax, 0, 0, color)), "Line")
    plot.key(marks.bars(ax, 0, [1], palette.DATA), "Area")
