"""The pairs of features that interact most, as bars."""

from reportgen.charts import labels, layouts, style
from reportgen.charts.scales import Axis, form_of_amounts
from reportgen.charts.sheet import Sheet
from reportgen.charts.words import Words
from reportgen.common import wording
from reportgen.results import Scale
from reportgen.topics.interactions.result import PairStrength

WIDTH = style.FULL


def paint(sheet: Sheet, words: Words, *, pairs: list[PairStrength], scale: Scale) -> None:
    features = list(dict.fromkeys(name for pair in pairs for name in pair.features))
    short = labels.shorten_all([words.label(name) for name in features], 0.22 * sheet.width, sheet.measure)
    names = [" × ".join(short[features.index(name)] for name in pair.features) for pair in pairs]
    sizes = [pair.h for pair in pairs]
    written = wording.amounts(sizes, scale)
    texts = [f"{written(pair.h)}  (H² {wording.percent(pair.h_squared)})" for pair in pairs]
    axis = Axis.from_zero(
        max(sizes), words.amount("Interaction strength H, in", scale), form_of_amounts(scale)
    )
    rows = layouts.bar_chart(sheet, names, axis, sizes, texts, sheet.colors.accent, label_share=0.48)
    whole = [" × ".join(map(words.label, pair.features)) for pair in pairs]
    rows.hover(sheet, [f"{name}: H {text}" for name, text in zip(whole, texts, strict=True)])
