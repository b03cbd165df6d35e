"""The card as HTML for the screen and for print, and the small pages that list and compare runs."""

from reportgen.render.pages.card import comparison_page, html_page, print_page
from reportgen.render.pages.listings import index_page, overview_page
from reportgen.render.pages.theme import check_theme

__all__ = ["check_theme", "comparison_page", "html_page", "index_page", "overview_page", "print_page"]
