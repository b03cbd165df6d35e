"""The frameworks that the card is mapped to."""

from typing import ClassVar

from reportgen.results import Result


class Fields(Result):
    topic: ClassVar[str] = "frameworks"

    frameworks: list[str] = []
