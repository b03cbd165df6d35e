"""The house style, and the theme's rcParams on top of it."""

import ast
import logging
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import matplotlib.rcsetup
from matplotlib.colors import to_hex

from reportgen.charts import fonts, layout, palette
from reportgen.common.errors import ConfigError, suggest

RC: Any = matplotlib.rcParams  # untyped, since keys are computed

_HOUSE = {
    "figure.dpi": 220,
    "font.size": layout.FONT_SIZE,
    "text.color": "#1d252c",
    "text.hinting": "no_hinting",
    "axes.labelcolor": "#1d252c",
    "axes.labelpad": 3,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "axes.titlepad": 7,
    "axes.titley": 1,
    "axes.axisbelow": True,
    "axes.edgecolor": palette.MUTED,
    "axes.linewidth": 0.5,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": palette.RULE,
    "grid.linewidth": 0.5,
    "axes.prop_cycle": palette.CLASS_COLORS,
    "legend.labelcolor": palette.MUTED,
    "legend.frameon": False,
    "legend.borderpad": 0.1,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.45,
    "legend.labelspacing": 0.35,
    "lines.solid_capstyle": "butt",
    "lines.linewidth": 1.4,
    "lines.markersize": 3.4,
    "xtick.color": palette.MUTED,
    "xtick.major.size": 2,
    "xtick.major.width": 0.5,
    "xtick.major.pad": 3.2,
    "ytick.color": palette.MUTED,
    "ytick.major.size": 0,
    "ytick.major.width": 0.5,
    "date.autoformatter.hour": "%Y-%m-%d %H:%M",
    "date.autoformatter.minute": "%Y-%m-%d %H:%M",
}
_GROW_WITH_TEXT = {"axes.titlepad", "axes.labelpad", "xtick.major.pad", "ytick.major.pad"}
# `layout` sets the margins and users' text stays text, whatever the theme says.
_FIXED = {"text.parse_math": False, "figure.autolayout": False, "figure.constrained_layout.use": False}
# Some of these run programs, import modules, evaluate their value or name files.
_REFUSED = (
    *("text.latex", "pgf.", "ps.", "animation.", "webagg.", "backend", "interactive", "toolbar"),
    *("figure.hooks", "savefig.directory", "path.effects", "path.sketch", "docstring."),
)
_LIMITS = {
    **dict.fromkeys(layout.TEXT_SIZES, (4, 14)),
    **dict.fromkeys(("axes.titlesize", "legend.fontsize"), (2, 30)),
    "figure.dpi": (50, 600),
}
_lock = threading.RLock()  # rcParams belong to the whole process


@contextmanager
def styled(rc: Mapping[str, Any], characters: frozenset[str]) -> Iterator[None]:
    """Put the style in force, with fonts for `characters`. The caller's own rcParams have no effect."""
    font_log = logging.getLogger("matplotlib.font_manager")
    settings: Any = {**_defaults(), **_validated(rc), **_FIXED}
    with _lock, matplotlib.rc_context(settings), warnings.catch_warnings():
        # `theme_notice` reports absent glyphs once, with the remedy.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        _check_sizes()
        for key in _GROW_WITH_TEXT - rc.keys():
            RC[key] *= layout.em() / layout.FONT_SIZE
        RC["font.family"] = fonts.families(asked_families(rc), characters)
        font_log.addFilter(_not_about_weight)
        try:
            yield
        finally:
            font_log.removeFilter(_not_about_weight)


def _not_about_weight(record: logging.LogRecord) -> bool:
    # A fallback font often has no bold face, and its regular one will do.
    return "font weight" not in str(record.msg)


def asked_families(rc: Mapping[str, Any]) -> list[str]:
    settings = _validated(rc)
    return list(settings.get("font.family") or settings.get("font.sans-serif") or [])


@cache
def _defaults() -> dict[str, Any]:
    keys = [key for key in matplotlib.rcParamsDefault if key not in ("backend", "interactive")]
    return {key: matplotlib.rcParamsDefault[key] for key in keys} | _validated(_HOUSE)


def _cycle(value: Any) -> Any:
    """A list of colours, or a cycler of them. matplotlib would evaluate the text; here it is only parsed."""
    if isinstance(value, str):
        try:
            match ast.parse(value.strip(), mode="eval").body:
                case ast.Call(ast.Name("cycler"), [ast.Constant("color" | "c"), colors], []) | ast.Call(
                    ast.Name("cycler"), [], [ast.keyword("color" | "c", colors)]
                ):
                    value = list(ast.literal_eval(colors))
        except (SyntaxError, ValueError, MemoryError):
            pass
    if not isinstance(value, list | tuple) or not value:
        raise ValueError("it must be a list of colours, or cycler(color=[...]) with nothing else")
    own = [to_hex(RC.validate["text.color"](color)) for color in value]
    return matplotlib.rcsetup.cycler(color=list(dict.fromkeys([*own, *palette.CLASS_COLORS])))


def _validated(rc: Mapping[str, Any]) -> dict[str, Any]:
    settings = {}
    validators = RC.validate
    for key, value in rc.items():
        if key not in validators or key.startswith("_"):
            raise ConfigError(f"`theme.rc` has {key!r}, which is no rcParam. {suggest(key, validators)}")
        if key.startswith(_REFUSED):
            raise ConfigError(f"`theme.rc` may not set {key!r}: a config alone never runs code. Remove it.")
        try:
            settings[key] = _cycle(value) if key == "axes.prop_cycle" else validators[key](value)
            if (
                isinstance(settings[key], float)
                and key.endswith(("width", "size"))
                and not 0 <= settings[key] <= 1e4
            ):
                raise ValueError(f"{value} is no length")
        except (ValueError, TypeError, RuntimeError) as error:
            raise ConfigError(f"`theme.rc` has a bad value for {key!r}: {error}. Correct it.") from error
    if settings.get("text.usetex"):
        raise ConfigError("`theme.rc` may not turn on 'text.usetex', which runs LaTeX. Remove it.")
    return settings


def _check_sizes() -> None:
    for key, (low, high) in _LIMITS.items():
        size = RC[key] if key == "figure.dpi" else layout.font_size(key)
        if not low <= size <= high:
            raise ConfigError(f"`theme.rc` makes {key!r} {size:g}. Choose from {low} to {high}.")
