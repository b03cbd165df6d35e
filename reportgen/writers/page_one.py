"""Fitting the summary to the PDF's first page, by laying it out in the theme's own styles and templates."""

from collections.abc import Sequence
from functools import cache

from reportgen.config import Theme
from reportgen.topics import Results
from reportgen.topics.summary.fitting import SummarySize, largest_fitting
from reportgen.writers import pdf
from reportgen.writers.html.card import summary_page


def fitted_size(results: Results, theme: Theme, notices: Sequence[str]) -> SummarySize:
    fonts = pdf.font_configuration()  # loading them is half of a layout's time, so the trials share them

    @cache  # a cut changes nothing where the summary has less than it allows
    def is_one_page(html: str) -> bool:
        return not any("summary" in page.anchors for page in pdf.lay_out(html, fonts).pages[1:])

    return largest_fitting(results, lambda size: is_one_page(summary_page(results, theme, notices, size)))
