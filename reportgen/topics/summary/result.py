"""Page one: what the other topics found."""

from reportgen.results import Doubt, Finding, Result


class Fields(Result):
    findings: list[Finding] = []
    """Most severe first."""
    doubts: list[Doubt] = []
    """Most pressing first."""
    not_tested: list[str] = []
    """A sentence for each analysis that was left out, with the reason."""
