"""The card as HTML for the screen and for print, and the small pages that list and compare runs."""

from reportgen.writers.html.card import html_page, print_page
from reportgen.writers.html.comparison import comparison_page
from reportgen.writers.html.listings import index_page, overview_page
from reportgen.writers.html.theme import check_theme

__all__ = ["check_theme", "comparison_page", "html_page", "index_page", "overview_page", "print_page"]
