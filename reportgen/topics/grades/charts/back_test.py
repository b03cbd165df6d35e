"""Each grade's observed rate against its predicted one."""

import numpy as np

from reportgen.charts import frames, labels, layout, marks
from reportgen.charts.plot import Plot
from reportgen.charts.scales import ValueAxis
from reportgen.charts.spec import span_of
from reportgen.common import wording
from reportgen.topics.grades.result import Grade

_WIDE = 20  # the ratio of the worst rate to the best from which an even axis would crush the best grades


def draw_back_test(plot: Plot, *, grades: list[Grade]) -> None:
    """Each of the grades has an observed rate."""
    observed = [grade.observed for grade in grades if grade.observed]
    predicted = np.array([grade.predicted for grade in grades], float)
    span = span_of([0, *(each.high for each in observed), *(grade.predicted for grade in grades)])
    axis = ValueAxis.around(span, "Rate of events", "percent")
    if (best := predicted[predicted > 0].min(initial=1)) * _WIDE < span[1]:
        axis = ValueAxis.of_rare_shares(span, axis.title, max(best, span[1] / 1000))

    def write(rate: float) -> str:
        return wording.percent(rate, 2)

    texts = [
        f"{grade.grade}: observed {labels.with_interval(found, write)}"
        + ("" if grade.predicted is None else f", predicted {write(grade.predicted)}")
        for grade, found in zip(grades, observed, strict=True)
    ]
    y = frames.rows(plot, [grade.grade for grade in grades], axis, texts)
    if not np.isnan(predicted).all():
        plot.key(marks.rings(plot.ax, predicted, y, plot.colors.accent, 1.6), "Predicted")
    plot.key(marks.estimates(plot.ax, observed, y, layout.rc("text.color"), in_rows=True)[1], "Observed")
