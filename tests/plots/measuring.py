"""Reading a chart back: where matplotlib has drawn its texts, and what its pixels show."""

import io
from itertools import combinations
from unittest import mock

import numpy as np
from matplotlib.text import Text
from PIL import Image

from reportgen.charts.draw import draw, drawn
from reportgen.charts.drawing import ChartKey
from reportgen.config import Theme
from reportgen.sections.plan import plan

THEME = Theme()


def spec_of(results, kind, *subject, output=None):
    return plan(results, THEME)[ChartKey(kind, subject, output)]


def text_boxes(spec, theme=THEME):
    """Each text that is drawn with its box in pixels from the bottom left, and the chart's box."""
    with (
        mock.patch.object(Text, "draw", autospec=True, side_effect=Text.draw) as spy,
        drawn(spec, theme) as (figure, _),
    ):
        found = [call.args[0] for call in spy.call_args_list]
        shown = [text for text in found if text.get_visible() and text.get_text()]
        return [(text.get_text(), text.get_window_extent().frozen()) for text in shown], figure.bbox


def texts(spec, theme=THEME):
    return [text for text, _ in text_boxes(spec, theme)[0]]


def untidiness(spec, theme=THEME):
    """The texts that are clipped or that collide."""
    boxes, figure = text_boxes(spec, theme)
    inked = [(text, box.padded(-1.5)) for text, box in boxes]  # a box has blank room around its letters
    clipped = [text for text, box in inked if not all(figure.contains(*corner) for corner in box.corners())]
    return clipped + [(a, b) for (a, first), (b, second) in combinations(inked, 2) if first.overlaps(second)]


def pixels(spec, theme=THEME):
    return np.asarray(Image.open(io.BytesIO(draw(spec, theme).image)).convert("RGB")).astype(int)


def where(image, color):
    """The rows and columns of the pixels of this colour, which the palette may have shifted a little."""
    return np.nonzero(np.abs(image - list(bytes.fromhex(color[1:]))).max(axis=2) <= 4)
