"""Turning specs into images. matplotlib is imported only when there is work for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.charts.drawing import Drawing
from reportgen.charts.labels import uncommon_characters
from reportgen.charts.spec import FigureSpec
from reportgen.charts.words import Words
from reportgen.common.errors import ConfigError
from reportgen.config import Theme
from reportgen.results import Outcome
from reportgen.topics import Results
from reportgen.topics.performance.result import ResidualBin

if TYPE_CHECKING:
    from reportgen.charts.sheet import Sheet


def draw(spec: FigureSpec, theme: Theme) -> Drawing:
    """The same spec, theme and fonts always give the same bytes."""
    with painted(spec, theme) as sheet:
        return sheet.drawing()


@contextmanager
def painted(spec: FigureSpec, theme: Theme) -> Iterator["Sheet"]:
    """The spec on a sheet, with the theme's rcParams in force."""
    from reportgen.charts.sheet import Sheet
    from reportgen.charts.style import styled

    (file,) = (Path(__file__).parent.parent / "topics").glob(f"*/charts/{spec.painter}.py")
    painter = import_module(f"reportgen.topics.{file.parts[-3]}.charts.{spec.painter}")
    with styled(theme.rc, uncommon_characters(spec)):
        sheet = Sheet(painter.WIDTH, theme.colors)
        painter.paint(sheet, spec.words, **spec.parts)
        yield sheet


def warm_up() -> None:
    """Import matplotlib and load the fonts, so that the first real figure is as quick as the rest."""
    draw(_trial(), Theme())


def check_theme(theme: Theme) -> None:
    """Raise ConfigError unless figures can be drawn with `theme.rc`."""
    if not theme.rc:
        return
    try:
        draw(_trial(), theme)
    except (ValueError, TypeError, OverflowError, RuntimeError) as error:
        raise ConfigError(f"`theme.rc` cannot be drawn with: {error}. Correct or remove that key.") from error


def theme_notice(results: Results, theme: Theme) -> str | None:
    """What the figures lack: a font for some characters, the theme's font, or some of its rcParams."""
    characters = uncommon_characters(results)
    if not characters and not theme.rc:
        return None
    from reportgen.charts import fonts, style

    with style.styled(theme.rc, frozenset()):
        sentences = [fonts.notice(style.asked_families(theme.rc), characters)]
    if unheeded := style.unheeded(theme.rc):
        sentences.append(f"These keys of `theme.rc` have no effect on the figures: {', '.join(unheeded)}.")
    if "axes.prop_cycle" in theme.rc and results.model.task != "multiclass":
        sentences.append("axes.prop_cycle colours only a multiclass model’s classes: set `theme.colors`.")
    return " ".join(filter(None, sentences)) or None


def _trial() -> FigureSpec:
    bins = [ResidualBin(predicted=x, percentiles=(-2, -1, 0, 1, 2), rows=10) for x in (0, 1)]
    return FigureSpec(
        "residuals", Words(Outcome(label="value"), "regression", "response", {}), {"bins": bins}
    )
