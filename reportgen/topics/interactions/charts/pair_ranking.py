"""The pairs of features that interact most, as bars."""

from reportgen.charts import frames, labels, layout, marks
from reportgen.charts.layout import text_width
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis, form_of_amounts
from reportgen.common import wording
from reportgen.results import Scale
from reportgen.topics.interactions.result import PairStrength


def draw_pair_ranking(plot: Plot, *, pairs: list[PairStrength], scale: Scale) -> None:
    ax, words = plot.ax, plot.words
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
    whole = [" × ".join(map(words.full_label, pair.features)) for pair in pairs]
    hovers = [f"{name}: H {text}" for name, text in zip(whole, texts, strict=True)]
    ax.grid(False)
    frames.rows(plot, names, axis, hovers, right=max(map(text_width(), texts)) + 4, name_share=0.48)
    marks.labelled_bars(ax, sizes, texts, plot.colors.accent)
