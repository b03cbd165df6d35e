"""The card as HTML and as PDF, and the small pages that list and compare runs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.render.pages.card import comparison_page, html_page, print_page
    from reportgen.render.pages.listings import index_page, overview_page
    from reportgen.render.pages.theme import check_theme

__all__ = [
    "check_theme",
    "comparison_page",
    "html_page",
    "index_page",
    "overview_page",
    "print_page",
]
_MODULES = {"check_theme": "theme", "index_page": "listings", "overview_page": "listings"}


def __getattr__(name: str) -> object:
    # Loaded on first use: the process that writes the PDF needs none of them.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'card')}"), name)
