"""Each input's drift in each period."""

import numpy as np

from reportgen.charts import frames, layout, marks, palette
from reportgen.charts.plot import MOST_CELLS, Plot
from reportgen.common.metrics import METRICS
from reportgen.topics.periods.charts.timeline import Calendar, name_periods
from reportgen.topics.periods.result import PeriodShift
from reportgen.topics.periods.sentences import CLEAR, SIZES, size_of


def draw_drift_map(
    plot: Plot,
    *,
    calendar: Calendar,
    shifts: dict[str, list[PeriodShift | None]],
    limits: tuple[float, float],
    title: str,
) -> None:
    from matplotlib.colors import ListedColormap, to_rgb

    ax, labels, shades = plot.ax, calendar.labels, palette.shades(plot.colors.accent)
    fills = [shades(0.04), to_rgb(palette.FAINT), shades(0.5), shades(1.0)]
    colors = dict(zip(SIZES, fills, strict=True))
    names = [plot.words.full_label(name) for name in shifts]
    cells = {(i, j): each for j, row in enumerate(shifts.values()) for i, each in enumerate(row) if each}
    sizes = {cell: size_of(shift, limits) for cell, shift in cells.items()}
    codes = np.full((len(names), len(labels)), np.nan)
    for (i, j), size in sizes.items():
        codes[j, i] = SIZES.index(size)

    layout.set_size(ax, layout.FULL, 1.6 * max(len(names), 2))
    ax.set_title(title)
    marks.cells(ax, codes, ListedColormap(fills), -0.5, len(SIZES) - 0.5)
    frames.name_rows(ax, names, 0.26)
    layout.fit_width(ax)
    name_periods(ax, labels)
    for size in SIZES:
        plot.key(marks.swatch(colors[size]), size.capitalize())
    if first := np.flatnonzero(calendar.is_reference).tolist():
        across = (first[0] - 0.5, first[-1] + 0.5)
        plot.key(marks.line(ax, across, (-0.5, -0.5), palette.MUTED, 1.3, clip_on=False), "Reference")

    short = {cell: f"{shift.psi.value:.2f}" for cell, shift in cells.items() if sizes[cell] in CLEAR}
    room = layout.points(ax, ax.bbox.width) / len(labels) - 2
    if max(map(layout.text_width(), short.values()), default=0) < room:
        for (i, j), text in short.items():
            ax.text(
                i, j, text, ha="center", va="center_baseline", color=palette.legible_on(colors[sizes[i, j]])
            )

    def described(i: int, j: int) -> str:
        return f"{labels[i]}: PSI {METRICS['psi'].write(cells[i, j].psi.value or 0)}, {sizes[i, j]}"

    if len(cells) <= MOST_CELLS:
        for i, j in cells:
            plot.hover_cell(i, j, f"{names[j]}, {described(i, j)}")
        return
    texts = []
    for j, name in enumerate(names):
        known = [(shift.psi.value or 0, i) for (i, row), shift in cells.items() if row == j]
        texts.append(f"{name}, highest in {described(max(known)[1], j)}" if known else f"{name}: no figure")
    plot.hover_rows(texts)
