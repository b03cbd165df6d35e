"""The frameworks that the card is mapped to."""

from reportgen.results import Result


class Fields(Result):
    frameworks: list[str] = []
