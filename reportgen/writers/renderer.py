"""From results to the files of a run, on two processes.

The second one starts before anything else, so that it imports matplotlib and WeasyPrint while the
first loads the model. It also takes WeasyPrint's memory with it when it ends.
"""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from reportgen.charts.drawing import ChartKey, Drawing
from reportgen.common import progress
from reportgen.common.caches import house_matplotlib
from reportgen.common.worker import Worker
from reportgen.config import Theme

if TYPE_CHECKING:
    from reportgen.topics import Results
    from reportgen.topics.change.result import Comparison
    from reportgen.writers.html.card import CardPages

log = logging.getLogger("reportgen")


# The worker's first tasks import inside, so that this process can hand them over at once.
def _check_support(theme: Theme, with_pdf: bool) -> None:
    from reportgen.charts.draw import check_theme
    from reportgen.writers.pdf import load_weasyprint

    check_theme(theme)
    if with_pdf:
        load_weasyprint()


def _warm_up(with_pdf: bool) -> None:
    from reportgen.charts import draw

    draw.warm_up()
    if with_pdf:
        from reportgen.writers import printing

        printing.warm_up()


class Renderer(AbstractContextManager["Renderer"]):
    def __init__(self, theme: Theme, *, pdf: bool, jobs: int | None = None) -> None:
        self._theme, self._pdf, self._jobs = theme, pdf, jobs
        house_matplotlib()
        self._worker = Worker()
        self._checked = self._worker.submit(_check_support, theme, pdf)
        self._worker.submit(_warm_up, pdf)

    def check(self) -> None:
        """Raise now what would otherwise stop the card after the long work."""
        from reportgen.writers.html.theme import check_theme

        check_theme(self._theme)
        self._checked.result()

    def files(self, results: "Results", card_json: bytes) -> dict[str, bytes]:
        from reportgen.runs import seal
        from reportgen.writers import exports, tables
        from reportgen.writers.printing import card_pdf

        pages = self.pages(results, card_json)
        with progress.step("Laying out the card"):
            printing = self._worker.submit(card_pdf, pages, card_json) if self._pdf else None
            files = {"card.json": card_json, "card.html": pages.for_screen().encode()}
            files |= tables.csv_files(results) | exports.export_files(results)
            return files | ({"card.pdf": seal.sealed(printing.result(), files)} if printing else {})

    def comparison(self, before: "Results", after: "Results", comparison: "Comparison") -> str:
        from reportgen.writers.html.comparison import comparison_page, plan_comparison

        drawings = self._draw(plan_comparison(comparison, after))
        return comparison_page(before, after, comparison, drawings, self._theme)

    def pages(self, results: "Results", card_json: bytes) -> "CardPages":
        from reportgen.charts.draw import theme_notice
        from reportgen.prose.names import in_words
        from reportgen.sections.plan import plan
        from reportgen.writers.html.card import CardPages

        results = in_words(results)
        fonts = self._worker.submit(theme_notice, results, self._theme)
        drawings = self._draw(plan(results, self._theme))
        notices = [notice] if (notice := fonts.result()) else []
        for notice in notices:
            log.warning(notice)
        return CardPages(results, drawings, self._theme, hashlib.sha256(card_json).hexdigest(), notices)

    def _draw(self, specs: Mapping[ChartKey, Any]) -> dict[ChartKey, Drawing]:
        """The worker draws from the front of the list, and this process from the back, until they meet."""
        from reportgen.charts.draw import draw

        with progress.step("Drawing charts", len(specs)) as advance:
            queued = {key: self._worker.submit(draw, spec, self._theme) for key, spec in specs.items()}
            drawings = {}
            for key in reversed(queued):
                if self._jobs != 1 and queued[key].cancel():
                    drawings[key] = draw(specs[key], self._theme)
                else:
                    drawings[key] = queued[key].result()
                advance(1)
        return {key: drawings[key] for key in specs}

    def __exit__(self, *_: object) -> None:
        self._worker.close()
