"""The colours that mean the same on every chart, and shades of the theme's."""

import colorsys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from reportgen.charts.layout import rc
from reportgen.charts.spec import COLORED_CLASSES

if TYPE_CHECKING:
    from matplotlib.colors import Colormap

Color = Any  # one that matplotlib knows, or one for each mark

# One meaning each. The theme adds the model's own colour, and those for raising and lowering.
CONTEXT = "#9aa3ab"
FAINT = "#cdd2d7"
DATA = "#b4bcc3"
RULE = "#e3e6e9"
MUTED = "#59636d"
ALE = "#00a070"
LOW_TO_HIGH = ("#b5cf2b", "#35b779", "#26828e", "#3e4989", "#440154")
# Paul Tol's "muted" scheme, which stays apart under the common kinds of colour blindness.
CLASS_COLORS = ("#332288", "#44aa99", "#cc6677", "#999933", "#88ccee", "#882255", "#117733", "#aa4499")


def tint(color: Color, strength: float) -> tuple[float, float, float]:
    """The colour mixed with white."""
    from matplotlib.colors import to_rgb

    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(color))
    return red, green, blue


def legible_on(fill: Color) -> str:
    red, green, blue = (part**2.2 for part in fill[:3])
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 else "#ffffff"


def lighter(color: str, lightness: float) -> tuple[float, float, float]:
    """The same hue, which a tint of a dark colour loses to grey."""
    hue, _, saturation = colorsys.rgb_to_hls(*tint(color, 1))
    return colorsys.hls_to_rgb(hue, lightness, 0.8 * saturation)


def ramp(colors: Sequence[Color]) -> "Colormap":
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("ramp", list(colors))


def shades(color: str) -> "Colormap":
    """From nearly white to the colour, or to a darker one if it is pale."""
    darkest = min(0.3, colorsys.rgb_to_hls(*tint(color, 1))[1])
    return ramp([lighter(color, 0.96 - step / 4 * (0.96 - darkest)) for step in range(5)])


def class_colors(classes: Sequence[str | None]) -> dict[str | None, str]:
    """Colours for the first classes, which are the most frequent. The rest are drawn as context."""
    return dict(zip(classes[:COLORED_CLASSES], rc("axes.prop_cycle").by_key()["color"], strict=False))
