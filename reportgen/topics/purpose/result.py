"""What the author declares."""

from reportgen.results import Result


class Fields(Result):
    declared: dict[str, str] = {}
    """The author's statements, in Markdown, by their key under `card`."""
