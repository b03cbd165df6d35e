"""What the author declares."""

from typing import ClassVar

from reportgen.results import Result


class Fields(Result):
    topic: ClassVar[str] = "purpose"

    declared: dict[str, str] = {}
    """The author's statements, in Markdown, by their key under `card`."""
