"""How observed minus predicted is spread, along the prediction."""

import numpy as np

from reportgen.charts import layouts, marks, style
from reportgen.charts.legend import Key
from reportgen.charts.scales import Axis
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import span_of
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.topics.performance.result import ResidualBin

WIDTH = style.HALF
_OUTER, _INNER = "#e0e4e7", "#b9c0c7"


def paint(sheet: Sheet, words: Words, *, bins: list[ResidualBin], in_counts: bool = False) -> None:
    """With an exposure, errors are `in_counts`, while the prediction is a rate."""
    predicted = [bin.predicted for bin in bins]
    percentiles = np.array([bin.percentiles for bin in bins])
    error = wording.with_unit("Observed minus predicted", words.outcome.unit)
    plot = layouts.plot(
        sheet,
        layouts.TALL,
        Axis.of_predictions(span_of(predicted), words, "Expected count" if in_counts else ""),
        Axis.around(span_of([0, *percentiles.flat]), "Observed minus expected count" if in_counts else error),
        [
            Key("line", sheet.ink, "Median"),
            Key("box", _INNER, "Middle 50%"),
            Key("box", _OUTER, "Middle 90%"),
        ],
    )
    x, y = plot.x(predicted), plot.y(percentiles)
    across, up = (x, y) if len(bins) > 1 else (x + np.array([-2, 2]), y.repeat(2, axis=0))
    sheet.band(across, up[:, 0], up[:, 4], _OUTER)
    sheet.band(across, up[:, 1], up[:, 3], _INNER)
    marks.zero_line(sheet, plot.y, plot.box)
    sheet.line(across, up[:, 2], sheet.ink, 0.8 * sheet.line_width)
    sheet.dots(x, y[:, 2], sheet.ink, 0.85)
    texts = [
        f"{'Expected' if in_counts else 'Predicted'} {wording.number(at)}: "
        f"median {wording.number(row[2], signed=True)}, "
        f"middle 90% {wording.number(row[0], signed=True)} to {wording.number(row[4], signed=True)}"
        for at, row in zip(predicted, percentiles, strict=True)
    ]
    plot.hover(sheet, x, texts)
