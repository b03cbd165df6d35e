"""From results to the files of a run, on two processes.

The second one starts before anything else, so that it imports matplotlib and WeasyPrint while the
first loads the model. It also takes WeasyPrint's memory with it when it ends.
"""

import hashlib
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from reportgen.charts.drawing import Drawing, FigureKey
from reportgen.common import progress
from reportgen.common.caches import house_matplotlib
from reportgen.common.worker import Worker
from reportgen.config import Theme

if TYPE_CHECKING:
    from reportgen.topics import Results
    from reportgen.topics.change.result import Comparison
    from reportgen.topics.summary.fitting import SummarySize

log = logging.getLogger("reportgen")


# The worker's tasks import inside, so that this process need not wait for those imports to hand them over.
def _check_support(theme: Theme, with_pdf: bool) -> None:
    from reportgen.charts.draw import check_theme
    from reportgen.writers.pdf import check_pdf_support

    check_theme(theme)
    if with_pdf:
        check_pdf_support()


def _warm_up(with_pdf: bool) -> None:
    from reportgen.charts import draw
    from reportgen.writers import pdf

    draw.warm_up()
    if with_pdf:
        pdf.warm_up()


def _fit_page_one(results: "Results", theme: Theme) -> "SummarySize":
    from reportgen.writers.page_one import fitted_size

    return fitted_size(results, theme, _notices(results, theme))


def _notices(results: "Results", theme: Theme) -> list[str]:
    from reportgen.charts.draw import theme_notice

    notice = theme_notice(results, theme)
    return [notice] if notice else []


class Renderer:
    def __init__(self, theme: Theme, *, pdf: bool, jobs: int | None = None) -> None:
        self._theme, self._pdf, self._jobs = theme, pdf, jobs
        house_matplotlib()
        self._worker = Worker()
        self._checked = self._worker.submit(_check_support, theme, pdf)
        self._worker.submit(_warm_up, pdf)

    def check(self) -> None:
        """Raise now what would otherwise stop the card after the long work."""
        from reportgen.writers.html import check_theme

        check_theme(self._theme)
        self._checked.result()

    def files(self, results: "Results", card_json: bytes) -> dict[str, bytes]:
        from reportgen.writers import exports, seal, tables
        from reportgen.writers import html as pages
        from reportgen.writers.pdf import write_pdf

        fitting = self._worker.submit(_fit_page_one, results, self._theme) if self._pdf else None
        page = self._page_arguments(results, card_json)
        with progress.step("Laying out the card"):
            printing = None
            if fitting:
                print_html = pages.print_page(*page, fitting.result())
                printing = self._worker.submit(write_pdf, print_html, card_json, results.provenance.created)
            files = {"card.json": card_json, "card.html": pages.html_page(*page).encode()}
            files |= tables.csv_files(results) | exports.export_files(results)
            return files | ({"card.pdf": seal.sealed(printing.result(), files)} if printing else {})

    def html(self, results: "Results", card_json: bytes) -> str:
        from reportgen.writers.html import html_page

        return html_page(*self._page_arguments(results, card_json))

    def comparison(self, before: "Results", after: "Results", comparison: "Comparison") -> str:
        from reportgen.writers.html.comparison import comparison_page, plan_comparison

        drawings = self._draw(plan_comparison(comparison, after))
        return comparison_page(before, after, comparison, drawings, self._theme)

    def _page_arguments(
        self, results: "Results", card_json: bytes
    ) -> tuple["Results", dict[FigureKey, Drawing], Theme, str, list[str]]:
        from reportgen.sections.plan import plan

        asked = self._worker.submit(_notices, results, self._theme)
        drawings = self._draw(plan(results, self._theme))
        notices = asked.result()
        for notice in notices:
            log.warning(notice)
        return results, drawings, self._theme, hashlib.sha256(card_json).hexdigest(), notices

    def _draw(self, sketches: Mapping[FigureKey, Any]) -> dict[FigureKey, Drawing]:
        """The worker draws from the front of the list, and this process from the back, until they meet."""
        from reportgen.charts.draw import draw

        with progress.step("Drawing figures", len(sketches)) as advance:
            queued = {key: self._worker.submit(draw, sketch, self._theme) for key, sketch in sketches.items()}
            drawings = {}
            for key in reversed(queued):
                if self._jobs != 1 and queued[key].cancel():
                    drawings[key] = draw(sketches[key], self._theme)
                else:
                    drawings[key] = queued[key].result()
                advance(1)
        return {key: drawings[key] for key in sketches}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()
