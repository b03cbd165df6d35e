"""The card as a PDF, with its summary fitted to the first page by laying that page out."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from reportgen.topics.summary.fitting import SummarySize, largest_fitting
from reportgen.writers import pdf
from reportgen.writers.html.card import CardPages

_WARM_UP_PAGE = '<html lang="en"><title>Card</title><table><tr><th>a<td>b</table>'


def _fonts() -> Any:
    return pdf.load_weasyprint().text.fonts.FontConfiguration()


def fitted_size(pages: CardPages, fonts: Any = None) -> SummarySize:
    fonts = fonts or _fonts()  # slow to load, so all layouts of a card share them

    @cache  # a cut changes nothing where the summary has less than it allows
    def is_one_page(html: str) -> bool:
        return not any("summary" in page.anchors for page in pdf.lay_out(html, fonts).pages[1:])

    return largest_fitting(pages.results, lambda size: is_one_page(pages.summary(size)))


def card_pdf(pages: CardPages, card_json: bytes, review_json: bytes | None = None) -> bytes:
    page = pages.for_print(fitted_size(pages, fonts := _fonts()))
    return pdf.write_pdf(page, card_json, pages.results.provenance.created, review_json, fonts)


def warm_up() -> None:
    """Load the library and the fonts, for a caller that has time to spare."""
    pdf.write_pdf(_WARM_UP_PAGE, b"{}", datetime.now(UTC))
