"""How the run met the author's limits."""

from reportgen.results import Check, Result, Verdict


class Fields(Result):
    thresholds: dict[str, float] = {}
    """The cut-offs behind statuses and findings, by their key under `thresholds` in the config."""
    checks: list[Check] = []

    @property
    def verdict(self) -> Verdict:
        if any(check.status in ("failed", "error") for check in self.checks):
            return "failed"
        return "passed" if any(check.status != "skipped" for check in self.checks) else "no_checks"
