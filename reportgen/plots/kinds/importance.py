"""How much each feature moves predictions, as bars."""

from reportgen import wording
from reportgen.plots import frames, style
from reportgen.plots.scales import Axis, form_of_amounts
from reportgen.plots.sheet import Sheet
from reportgen.plots.sketch import ROUNDING, Words
from reportgen.results import Scale

WIDTH = style.FULL


def paint(
    sheet: Sheet, words: Words, *, importance: dict[str, float], rest: list[float], scale: Scale
) -> None:
    names = [words.label(name) for name in importance]
    noise = ROUNDING * max(importance.values())
    sizes = [size if size > noise else 0 for size in importance.values()]
    colors = [sheet.colors.accent] * len(names)
    if rest:
        names.append(f"{len(rest):,} others, together")
        sizes.append(sum(rest))
        colors.append(style.CONTEXT)
    written = wording.amounts(importance.values(), scale)
    texts = [f"{written(size)}  ({wording.percent(size / (sum(sizes) or 1))})" for size in sizes]
    title = words.amount("Average size of contribution to", scale) + ", and share of the total"
    # The sum of hundreds of small features must not flatten the bars that the figure is about.
    longest = min(max(sizes), 1.5 * max(importance.values()))
    axis = Axis.from_zero(longest, title, form_of_amounts(scale))
    rows = frames.rows(sheet, names, axis, margin=max(map(sheet.measure, texts)) + 2, grid="")
    bars = rows.bars([0] * len(sizes), sizes)
    sheet.boxes(bars, colors)
    if sizes[-1] > rows.x.axis.high:
        x, y = bars[-1].right - 5, rows.y[-1]
        sheet.lines([[(x + d, y + 1.6), (x + d + 1.2, y - 1.6)] for d in (0, 1.1)], sheet.paper, 1.2)
    for bar, y, text in zip(bars, rows.y, texts, strict=True):
        sheet.text(bar.right + 1.2, y, text, color=style.MUTED)
    rows.hover(sheet, [f"{name}: {text}" for name, text in zip(names, texts, strict=True)])
