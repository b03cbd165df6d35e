"""What checks and findings are drawn from."""

import math
from dataclasses import dataclass

from reportgen.audit.incomplete import IncompleteRows
from reportgen.common import wording
from reportgen.config.checks import Thresholds
from reportgen.stats.scored import Scored
from reportgen.topics import Results
from reportgen.topics.data.repeats import Identifier
from reportgen.topics.performance.blanks import Blank
from reportgen.topics.performance.calibration import Misfit
from reportgen.topics.performance.leaks import Leak
from reportgen.topics.performance.skill import Gain


@dataclass(frozen=True, eq=False)
class Evidence:
    results: Results  # with all that was measured, and `change` as far as it rests on that
    thresholds: Thresholds
    effective_rows: float  # with or without a target
    scored: Scored | None
    misfits: list[Misfit]
    unskilled: list[Gain]  # empty if the model shows skill
    leaks: list[Leak]
    blanks: list[Blank]
    identifiers: list[Identifier]
    copies: int  # rows that a join seems to have added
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

    def amounts(self, *values: float) -> list[str]:
        """Predictions and outcomes, with enough digits to tell them apart."""
        if self.results.model.scale != "probability":
            return [self.amount(value) for value in values]
        rarest = min((min(value, 1 - value) for value in values if 0 < value < 1), default=1.0)
        decimals = min(max(1, -1 - math.floor(math.log10(rarest))), 6)
        return [wording.percent(value, decimals) for value in values]

    def predicted(self, output: str | None) -> str:
        """Completes "the predicted ..."."""
        is_one_of_many = self.results.model.task == "multiclass"
        return f"probability of {output}" if is_one_of_many else self.results.outcome.label
