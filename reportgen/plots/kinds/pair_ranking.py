"""The pairs of features that interact most, as bars."""

from reportgen import wording
from reportgen.plots import frames, labels, style
from reportgen.plots.scales import Axis, form_of_amounts
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import Words
from reportgen.results import PairStrength, Scale

WIDTH = style.FULL


def paint(sheet: Sheet, words: Words, *, pairs: list[PairStrength], scale: Scale) -> None:
    features = list(dict.fromkeys(name for pair in pairs for name in pair.features))
    short = labels.shorten_all([words.label(name) for name in features], 0.22 * sheet.width, sheet.measure)
    names = [" × ".join(short[features.index(name)] for name in pair.features) for pair in pairs]
    written = wording.amounts((pair.h for pair in pairs), scale)
    texts = [f"{written(pair.h)}  (H² {wording.percent(pair.h_squared)})" for pair in pairs]
    axis = Axis.from_zero(
        max(pair.h for pair in pairs),
        words.amount("Interaction strength H, in", scale),
        form_of_amounts(scale),
    )
    rows = frames.rows(
        sheet, names, axis, margin=max(map(sheet.measure, texts)) + 2, label_share=0.48, grid=""
    )
    bars = rows.bars([0] * len(pairs), [pair.h for pair in pairs])
    sheet.boxes(bars, sheet.colors.accent)
    for bar, y, text in zip(bars, rows.y, texts, strict=True):
        sheet.text(bar.right + 1.2, y, text, color=style.MUTED)
    whole = [" × ".join(map(words.label, pair.features)) for pair in pairs]
    rows.hover(sheet, [f"{name}: H {text}" for name, text in zip(whole, texts, strict=True)])
