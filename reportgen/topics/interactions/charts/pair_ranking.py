"""The pairs of features that interact most, as bars."""

from typing import TYPE_CHECKING

from reportgen.charts import frames, hover, labels, layout, marks
from reportgen.charts.hover import Hover
from reportgen.charts.layout import text_width
from reportgen.charts.scales import ValueAxis, form_of_amounts
from reportgen.common import wording
from reportgen.config.presentation import Colors
from reportgen.prose.formatter import Formatter
from reportgen.results import Scale
from reportgen.topics.interactions.result import PairStrength

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_pair_ranking(
    ax: "Axes", words: Formatter, colors: Colors, *, pairs: list[PairStrength], scale: Scale
) -> list[Hover]:
    features = list(dict.fromkeys(name for pair in pairs for name in pair.features))
    layout.set_size(ax, layout.FULL, frames.ROW * len(pairs))
    room = 0.22 * layout.chart_width(ax)
    short = labels.shorten_all(
        [words.full_label(name) for name in features], room, text_width("ytick.labelsize")
    )
    names = [" × ".join(short[features.index(name)] for name in pair.features) for pair in pairs]
    sizes = [pair.h for pair in pairs]
    written = wording.amounts(sizes, scale)
    texts = [f"{written(pair.h)}  (H² {wording.percent(pair.h_squared)})" for pair in pairs]
    axis = ValueAxis.from_zero(
        max(sizes), words.amount("Interaction strength H, in", scale), form_of_amounts(scale)
    )
    marks.labelled_bars(ax, names, axis, sizes, texts, colors.accent, name_share=0.48)
    layout.finish(ax)
    whole = [" × ".join(map(words.full_label, pair.features)) for pair in pairs]
    return hover.rows(ax, [f"{name}: H {text}" for name, text in zip(whole, texts, strict=True)])
