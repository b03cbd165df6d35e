"""How much each feature moves predictions, as bars."""

from reportgen.charts import layouts, palette, style
from reportgen.charts.scales import Axis, form_of_amounts
from reportgen.charts.sheet import Sheet
from reportgen.charts.spec import ROUNDING
from reportgen.charts.words import Words
from reportgen.common import wording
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
        colors.append(palette.CONTEXT)
    written = wording.amounts(importance.values(), scale)
    texts = [f"{written(size)}  ({wording.percent(size / (sum(sizes) or 1))})" for size in sizes]
    title = words.amount("Average size of contribution to", scale) + ", and share of the total"
    # The sum of hundreds of small features must not flatten the bars that the figure is about.
    longest = min(max(sizes), 1.5 * max(importance.values()))
    axis = Axis.from_zero(longest, title, form_of_amounts(scale))
    rows = layouts.bar_chart(sheet, names, axis, sizes, texts, colors)
    if sizes[-1] > axis.high:  # two slashes break the bar
        x, y = rows.box.right - 5, rows.y[-1]
        sheet.lines([[(x + d, y + 1.6), (x + d + 1.2, y - 1.6)] for d in (0, 1.1)], sheet.paper, 1.2)
    rows.hover(sheet, [f"{name}: {text}" for name, text in zip(names, texts, strict=True)])
