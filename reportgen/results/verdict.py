"""Whether someone must act."""

from datetime import date
from typing import Literal

from reportgen.results.base import Estimate, Result

Status = Literal["passed", "failed", "error", "waived", "skipped"]
Severity = Literal["high", "medium", "low"]  # in the card's order
Verdict = Literal["passed", "failed", "no_checks"]


class WaiverTerms(Result):
    """What a waiver covers. What the author left unsaid comes from the first failure that it met."""

    reason: str
    expires: date
    covers: list[str] = []
    """Group columns or inputs; the empty name for a check that has neither."""
    min: float | None = None
    max: float | None = None


class Check(Result):
    name: str
    status: Status
    metric: str
    limit: str
    """In words: "at least 0.750"."""
    measured: Estimate | None = None
    detail: str
    """A sentence: what was found, or why nothing could be."""
    is_close: bool = False
    """It passed, but the value's interval reaches past the limit."""
    waiver_reason: str | None = None
    waiver_expires: date | None = None
    waiver_terms: WaiverTerms | None = None

    @property
    def named_detail(self) -> str:
        """The detail for a place where the name does not stand beside it."""
        return self.detail if self.detail.startswith(self.name) else f"{self.name}. {self.detail}"


class Finding(Result):
    code: str
    severity: Severity
    subject: str
    """With `code`, it identifies the finding from run to run."""
    title: str
    detail: str
    next_step: str


class Doubt(Result):
    """A finding that the data can neither establish nor rule out."""

    code: str
    subject: str = ""
    text: str
