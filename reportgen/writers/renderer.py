"""From results to the files of a run, on two processes.

The second one starts before anything else, so that it imports matplotlib and WeasyPrint while the
first loads the model. It also takes WeasyPrint's memory with it when it ends.
"""

import hashlib
import logging
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING

from reportgen.charts.drawing import ChartKey, Drawing
from reportgen.common import progress
from reportgen.common.caches import house_matplotlib
from reportgen.common.errors import OutputError, listing
from reportgen.common.progress import Advance
from reportgen.common.worker import InProcess, Worker
from reportgen.config import Theme

if TYPE_CHECKING:
    from reportgen.charts.spec import ChartSpec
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


def warm_up(with_pdf: bool) -> None:
    """Load what every card needs. On a new machine this also cuts the fonts and compiles the templates."""
    from reportgen.charts import draw
    from reportgen.writers.html import base

    draw.warm_up()
    base.warm_up()
    if with_pdf:
        from reportgen.writers import printing

        printing.warm_up()


class Renderer(AbstractContextManager["Renderer"]):
    def __init__(
        self, theme: Theme, *, pdf: bool, jobs: int | None = None, formats: Collection[str] = ()
    ) -> None:
        if unknown := set(formats) - set(FORMATS):
            raise OutputError(f"There is no format {listing(unknown)}. Choose from {listing(FORMATS)}.")
        self._theme, self._pdf, self._formats = theme, pdf, formats
        house_matplotlib()
        self._worker = InProcess() if jobs == 1 else Worker()
        self._checked = self._worker.submit(_check_support, theme, pdf)
        if jobs != 1:
            self._worker.submit(warm_up, pdf)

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
        """`review` holds the files of `reviews`, if there are any."""
        from reportgen import reviews
        from reportgen.runs import seal
        from reportgen.writers import excel, exports, tables, word
        from reportgen.writers.printing import card_pdf

        pages, specs = self._planned(results, card_json, review)
        # The PDF takes longest, so its charts come first, and the others are drawn while it is laid out.
        printed = pages.printed_charts() if self._pdf else specs.keys()
        with progress.step("Drawing charts", len(printed)) as advance:
            pages = self._with_drawn(
                pages, {key: specs.pop(key) for key in list(specs) if key in printed}, advance
            )
        with progress.step("Laying out the card"):
            printing = (
                self._worker.submit(card_pdf, pages, card_json, review.get(reviews.STORED))
                if self._pdf
                else None
            )
            pages = self._with_drawn(pages, specs)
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
        return self._with_drawn(*self._planned(results, card_json, review))

    def _planned(
        self, results: "Results", card_json: bytes, review: Mapping[str, bytes]
    ) -> tuple["CardPages", dict[ChartKey, "ChartSpec"]]:
        """The pages with blank charts, and what is to be drawn on those."""
        from reportgen import reviews
        from reportgen.charts.draw import theme_notice
        from reportgen.prose.names import in_words
        from reportgen.sections.plan import plan
        from reportgen.writers.html.card import CardPages

        results = in_words(results)
        specs = plan(results, self._theme)
        drawings = {key: Drawing(b"", 1, 1, (), spec.caption) for key, spec in specs.items()}
        notices = [notice] if (notice := theme_notice(results, self._theme)) else []
        for notice in notices:
            log.warning(notice)
        pages = CardPages(
            results,
            drawings,
            self._theme,
            hashlib.sha256(card_json).hexdigest(),
            notices,
            reviews.parsed(review),
            hashlib.sha256(review.get(reviews.STORED, b"")).hexdigest(),
        )
        return pages, dict(specs)

    def _with_drawn(
        self, pages: "CardPages", specs: Mapping[ChartKey, "ChartSpec"], advance: Advance = lambda _: None
    ) -> "CardPages":
        return replace(pages, drawings={**pages.drawings, **self._draw(specs, advance)})

    def _draw(
        self, specs: Mapping[ChartKey, "ChartSpec"], advance: Advance = lambda _: None
    ) -> dict[ChartKey, Drawing]:
        """The worker draws from the front of the list, and this process from the back, until they meet."""
        from reportgen.charts.draw import draw

        queued = {key: self._worker.submit(draw, spec, self._theme) for key, spec in specs.items()}
        drawings = {}
        for key in reversed(queued):
            drawings[key] = draw(specs[key], self._theme) if queued[key].cancel() else queued[key].result()
            advance(1)
        return {key: drawings[key] for key in specs}

    def __exit__(self, *_: object) -> None:
        self._worker.close()
