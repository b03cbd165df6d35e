"""The page for signatures stores nothing."""

from typing import ClassVar

from reportgen.results import Result


class Fields(Result):
    topic: ClassVar[str] = "signoff"
