"""optbinning's Scorecard."""

from typing import Any

from reportgen.config import Config
from reportgen.models.columns import CUSTOM_CODE
from reportgen.models.inspection import is_a, stored_names
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.preprocessing.encoders import encoder_specs


class ScorecardAdapter(Adapter):
    library = "optbinning"
    has_internals = False
    usual_spec = CUSTOM_CODE

    def __init__(self, scorecard: Any, config: Config) -> None:
        super().__init__(scorecard, config)
        binning, inner = scorecard.binning_process_, scorecard.estimator_
        self.names, self.width = stored_names(binning), len(binning.variable_names)
        self.specs = encoder_specs(binning)
        self.ignored = frozenset(at for at, kept in enumerate(binning.get_support()) if not kept)
        if hasattr(inner, "classes_"):
            self.classify(inner.classes_)
            is_logistic = is_a(inner, "LogisticRegression") and hasattr(scorecard, "decision_function")
            self.link, self.margin_columns = ("logit", 1) if is_logistic else ("identity", 2)

    def predict(self, matrix: Matrix) -> Any:
        return self.estimator.predict_proba(matrix) if self.classes else self.estimator.predict(matrix)

    def margins(self, matrix: Matrix) -> Any:
        return self.estimator.decision_function(matrix)
