"""The card as a PDF, with its summary fitted to the first page by laying that page out."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from reportgen.config import Theme
from reportgen.topics import Results
from reportgen.topics.summary.fitting import SummarySize, largest_fitting
from reportgen.writers import pdf
from reportgen.writers.html.card import Drawings, print_page, summary_page

_WARM_UP_PAGE = '<html lang="en"><title>Card</title><table><tr><th>a<td>b</table>'


def fitted_size(
    results: Results, drawings: Drawings, theme: Theme, sha256: str, notices: Sequence[str]
) -> SummarySize:
    fonts = pdf.font_configuration()  # loading them is slow, so the trials share them

    @cache  # a cut changes nothing where the summary has less than it allows
    def is_one_page(html: str) -> bool:
        return not any("summary" in page.anchors for page in pdf.lay_out(html, fonts).pages[1:])

    return largest_fitting(
        results, lambda size: is_one_page(summary_page(results, drawings, theme, sha256, notices, size))
    )


def card_pdf(
    results: Results, drawings: Drawings, theme: Theme, sha256: str, notices: Sequence[str], card_json: bytes
) -> bytes:
    size = fitted_size(results, drawings, theme, sha256, notices)
    html = print_page(results, drawings, theme, sha256, notices, size)
    return pdf.write_pdf(html, card_json, results.provenance.created)


def warm_up() -> None:
    """Load the library and the fonts, for a caller that has time to spare."""
    pdf.write_pdf(_WARM_UP_PAGE, b"{}", datetime.now(UTC))
