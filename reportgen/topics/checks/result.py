"""How the run met the author's limits."""

from typing import Literal

from reportgen.common import wording
from reportgen.results import Check, Result, Verdict


class Fields(Result):
    thresholds: dict[str, float] = {}
    """The cut-offs behind statuses and findings, by their key under `thresholds` in the config."""
    checks: list[Check] = []

    @property
    def check_tally(self) -> str:
        return wording.check_tally(check.shown_status for check in self.checks)

    @property
    def amber(self) -> int:
        """How many checks passed in their amber band."""
        return sum(check.is_amber for check in self.checks)

    @property
    def shown_verdict(self) -> Verdict | Literal["amber"]:
        return "amber" if self.verdict == "passed" and self.amber else self.verdict

    @property
    def verdict(self) -> Verdict:
        if any(check.status in ("failed", "error") for check in self.checks):
            return "failed"
        return "passed" if any(check.status != "skipped" for check in self.checks) else "no_checks"
