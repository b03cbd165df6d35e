"""The card, for the screen and for print, from the same templates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from reportgen.charts.drawing import ChartKey, Drawing
from reportgen.config import Theme
from reportgen.prose import statements
from reportgen.prose.formatter import Formatter
from reportgen.reviews.result import Review
from reportgen.sections.plan import all_sections, chart_kinds, shown_sections
from reportgen.topics import Results
from reportgen.topics.summary.contents import summarise
from reportgen.topics.summary.fitting import FULL, SummarySize
from reportgen.writers.html.base import render_page
from reportgen.writers.html.charts import PageCharts, data_uri

Drawings = Mapping[ChartKey, Drawing]
LARGEST_PAGE = 5_000_000  # bytes, so that a card can be mailed
# Of a PDF's 3 MB, in bytes: what text and fonts leave, and what each curve adds to the attached card.json.
_PDF_IMAGES, _ATTACHED_CURVE = 2_300_000, 3_000
_BASE64 = 4 / 3


def variables(results: Results, words: Formatter, charts: PageCharts, *, paged: bool) -> dict[str, Any]:
    return {
        "results": results,
        "voice": words,
        "figures": charts,
        "statement_titles": statements.TITLES,
        "most": lambda in_print, on_screen=500: in_print if paged else on_screen,
    }


@dataclass(frozen=True)
class CardPages:
    results: Results
    drawings: Drawings
    theme: Theme
    results_sha256: str
    notices: Sequence[str] = ()  # shown at the card's head
    review: Review | None = None
    review_sha256: str = ""
    files: Sequence[str] = ()  # those beside it, which it links to

    def for_screen(self) -> str:
        """The card as one self-contained file."""
        thinned: list[str] = []
        for step in ("first", "second") if self.results.model.task == "multiclass" else ():
            if len((page := self._page(self.drawings, thinned=thinned)).encode()) <= LARGEST_PAGE:
                return page
            thinned += [kind.name for kind in chart_kinds() if kind.thinned == step]
        return self._within(LARGEST_PAGE, partial(self._page, thinned=thinned))

    def for_print(self, size: SummarySize = FULL) -> str:
        """The HTML that `pdf.write_pdf` lays out."""
        room = _PDF_IMAGES - _ATTACHED_CURVE * len(self.results.effects)
        page = self._within(room * _BASE64, partial(self._page, paged=True, size=size))
        assert f'src="{data_uri(b"", "image/png")}"' not in page, "a printed chart was not drawn"
        return page

    def printed_charts(self) -> set[ChartKey]:
        """Those that `for_print` may show. For this, the drawings can be blank."""
        charts = PageCharts(self.drawings, paged=True)
        self._page(self.drawings, paged=True, charts=charts)
        return charts.shown()

    def for_word(self) -> str:
        """The HTML that pandoc converts."""
        return self._page(self.drawings, paged=True, word=True)

    def summary(self, size: SummarySize) -> str:
        """The print page without the other sections, to be measured."""
        return self._page(self.drawings, paged=True, size=size, summary_only=True)

    def _page(
        self,
        drawings: Drawings,
        *,
        paged: bool = False,
        word: bool = False,
        thinned: Sequence[str] = (),
        size: SummarySize = FULL,
        summary_only: bool = False,
        charts: PageCharts | None = None,
    ) -> str:
        charts = charts or PageCharts(drawings, paged=paged, thinned=thinned)
        results = self.results
        words, sections = Formatter.of(results), shown_sections(results, self.theme.sections)
        names, review = list(sections), self.review
        if review:
            names.insert(sum(name in ("summary", "checks") for name in names[:2]), "review")
        body = [name for name in names if name == "review" or not sections[name].is_annex]
        is_annex_last = bool(body) and names[: len(body)] == body  # a theme may order them otherwise
        return render_page(
            "card.html",
            self.theme,
            paged=paged,
            with_plotly=not paged and any(section.needs_plotly(results) for section in sections.values()),
            sections=[name for name in names if name == "summary" or not summary_only],
            first_annex=next(iter(names[len(body) :]), None) if is_annex_last else None,
            summary=summarise(results, words, names, size, (review and review.conclusion) or ""),
            word=word,
            review=review,
            review_sha256=self.review_sha256,
            files=list(self.files),
            results_sha256=self.results_sha256,
            notices=self.notices,
            **variables(results, words, charts, paged=paged),
        )

    def _within(self, largest: float, page_of: Callable[[Drawings], str]) -> str:
        """The page, without charts that their sections can spare if it would exceed `largest` bytes."""
        kept, page = dict(self.drawings), page_of(self.drawings)
        spare = [each for section in all_sections().values() for each in section.expendable(self.results)]
        while spare and (excess := len(page.encode()) - largest) > 0:
            while spare and excess > 0:
                kinds, subject = spare.pop(0)
                for key in [key for key in kept if key.kind in kinds and key.subject == subject]:
                    excess -= _BASE64 * len(kept.pop(key).image)
            page = page_of(kept)
        return page
