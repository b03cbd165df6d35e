"""What checks and findings are drawn from."""

from dataclasses import dataclass

from reportgen import wording
from reportgen.audit.measures.calibration import Misfit
from reportgen.audit.measures.incomplete import IncompleteRows
from reportgen.audit.measures.leaks import Leak
from reportgen.audit.stats.scored import Scored
from reportgen.config.checks import Thresholds
from reportgen.results import Results


@dataclass(frozen=True, eq=False)
class Evidence:
    results: Results  # with all that was measured, and `change` as far as it rests on that
    thresholds: Thresholds
    effective_rows: float  # with or without a target
    scored: Scored | None
    misfits: list[Misfit]
    leaks: list[Leak]
    untested_directions: dict[str, str]  # the reason, by feature
    incomplete: IncompleteRows | None  # None if every row has a score and any outcome, or nothing is checked
    last_run: Results | None  # the one made most recently, whatever its period and verdict

    def label(self, column: str | None) -> str:
        """Of an input or a group column."""
        labels = {each.columns[0]: each.labels[0] for each in self.results.groups}
        labels |= {each.name: each.label for each in self.results.features}
        return labels.get(str(column), str(column))

    def threshold(self, key: str) -> str:
        """A cut-off, and whose it is."""
        whose = "the author's" if key in self.thresholds.model_fields_set else "the default"
        return f"{whose} threshold of {wording.number(getattr(self.thresholds, key), 10)}"

    def amount(self, value: float) -> str:
        """A prediction or an outcome."""
        if self.results.model.scale == "probability":
            return wording.percent(value)
        return " ".join(filter(None, [wording.number(value), self.results.outcome.unit]))
