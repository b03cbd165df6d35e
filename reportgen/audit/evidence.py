"""What findings are drawn from."""

from dataclasses import dataclass

from reportgen import wording
from reportgen.audit import phrases
from reportgen.audit.measures.calibration import Misfit
from reportgen.audit.measures.leaks import Leak
from reportgen.audit.stats import metrics
from reportgen.audit.stats.scored import Scored
from reportgen.config.checks import Thresholds
from reportgen.results import Results

PERFECT_ROWS = 200  # with fewer, a flawless score may be luck


@dataclass(frozen=True, eq=False)
class Case:
    results: Results  # with all evidence, and `change` as far as it does not rest on findings
    thresholds: Thresholds
    scored: Scored | None
    misfits: list[Misfit]
    leaks: list[Leak]

    def label(self, feature: str | None) -> str:
        return next((each.label for each in self.results.features if each.name == feature), str(feature))

    def score_beyond(self, marks: dict[str, float]) -> str | None:
        """A sentence, if the model's R² or ROC AUC reaches its mark."""
        performance = self.results.performance
        name = "r2" if self.results.model.task == "regression" else "roc_auc"
        if self.scored is None or performance is None or metrics.too_thin(self.scored, [name], PERFECT_ROWS):
            return None
        if (value := performance.metrics[name].value or 0.0) < marks[name]:
            return None
        rows = wording.count(performance.rows)
        return f"The model's {phrases.noun(name)} is {wording.metric(name, value)} on {rows}."

    def threshold(self, key: str) -> str:
        """A cut-off, and whose it is."""
        whose = "the author's" if key in self.thresholds.model_fields_set else "the default"
        return f"{whose} threshold of {wording.number(getattr(self.thresholds, key), 10)}"

    def amount(self, value: float) -> str:
        """A prediction or an outcome."""
        if self.results.model.scale == "probability":
            return wording.percent(value)
        return " ".join(filter(None, [wording.number(value), self.results.outcome.unit]))
