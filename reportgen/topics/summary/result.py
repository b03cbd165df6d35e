"""Page one: what the other topics found."""

from typing import ClassVar

from reportgen.results import Doubt, Finding, Result


class Fields(Result):
    topic: ClassVar[str] = "summary"

    findings: list[Finding] = []
    """Most severe first."""
    doubts: list[Doubt] = []
    """Most pressing first."""
    not_tested: list[str] = []
    """A sentence for each analysis that was left out, with the reason."""
