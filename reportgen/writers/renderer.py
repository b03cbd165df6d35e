"""From results to the files of a run, on two processes.

The second one starts before anything else, so that it imports matplotlib and WeasyPrint while the
first loads the model. It also takes WeasyPrint's memory with it when it ends.
"""

import hashlib
import logging
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reportgen.charts.drawing import ChartKey, Drawing
from reportgen.common import progress
from reportgen.common.caches import house_matplotlib
from reportgen.common.errors import OutputError, listing
from reportgen.common.worker import Worker
from reportgen.config import Theme

if TYPE_CHECKING:
    from reportgen.topics import Results
    from reportgen.topics.change.result import Comparison
    from reportgen.writers.html.card import CardPages

log = logging.getLogger("reportgen")
FORMATS = ("docx", "xlsx")  # written only on request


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
    def __init__(
        self, theme: Theme, *, pdf: bool, jobs: int | None = None, formats: Collection[str] = ()
    ) -> None:
        if unknown := set(formats) - set(FORMATS):
            raise OutputError(f"There is no format {listing(unknown)}. Choose from {listing(FORMATS)}.")
        self._theme, self._pdf, self._jobs, self._formats = theme, pdf, jobs, formats
        house_matplotlib()
        self._worker = Worker()
        self._checked = self._worker.submit(_check_support, theme, pdf)
        self._worker.submit(_warm_up, pdf)

    def check(self) -> None:
        """Raise now what would otherwise stop the card after the long work."""
        from reportgen.writers import excel, word
        from reportgen.writers.html.theme import check_theme

        check_theme(self._theme)
        if "docx" in self._formats:
            word.check_support(self._theme)
        if "xlsx" in self._formats:
            excel.check_support()
        self._checked.result()

    def files(self, results: "Results", card_json: bytes, review: Mapping[str, bytes]) -> dict[str, bytes]:
        """`review` holds the files of `runs.reviews`, if there are any."""
        from reportgen.runs import reviews, seal
        from reportgen.writers import excel, exports, tables, word
        from reportgen.writers.printing import card_pdf

        pages = self.pages(results, card_json, review)
        with progress.step("Laying out the card"):
            printing = (
                self._worker.submit(card_pdf, pages, card_json, review.get(reviews.STORED))
                if self._pdf
                else None
            )
            files = {"card.json": card_json, **review, **(sheets := tables.csv_files(results))}
            files |= exports.export_files(results)
            if "docx" in self._formats:
                files["card.docx"] = word.document(pages.for_word(), self._theme, results.provenance.created)
            if "xlsx" in self._formats:
                files["card.xlsx"] = excel.workbook(results, pages.results_sha256, pages.review)
            kinds = [*["pdf"] * self._pdf, *self._formats, "json"]
            beside = ["../index.html", *dict.fromkeys(f"card.{kind}" for kind in kinds), *sheets]
            files["card.html"] = replace(pages, files=beside).for_screen().encode()
            return files | ({"card.pdf": seal.sealed(printing.result(), files)} if printing else {})

    def comparison(self, before: "Results", after: "Results", comparison: "Comparison") -> str:
        from reportgen.writers.html.comparison import comparison_page, plan_comparison

        drawings = self._draw(plan_comparison(comparison, after))
        return comparison_page(before, after, comparison, drawings, self._theme)

    def pages(self, results: "Results", card_json: bytes, review: Mapping[str, bytes]) -> "CardPages":
        from reportgen.charts.draw import theme_notice
        from reportgen.prose.names import in_words
        from reportgen.runs import reviews
        from reportgen.sections.plan import plan
        from reportgen.writers.html.card import CardPages

        results = in_words(results)
        fonts = self._worker.submit(theme_notice, results, self._theme)
        drawings = self._draw(plan(results, self._theme))
        notices = [notice] if (notice := fonts.result()) else []
        for notice in notices:
            log.warning(notice)
        return CardPages(
            results,
            drawings,
            self._theme,
            hashlib.sha256(card_json).hexdigest(),
            notices,
            reviews.parsed(review),
            hashlib.sha256(review.get(reviews.STORED, b"")).hexdigest(),
        )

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
