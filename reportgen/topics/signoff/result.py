"""The page for signatures."""

from reportgen.results import Result


class Fields(Result):
    """It stores nothing."""
