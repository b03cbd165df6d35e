"""The results of a statsmodels fit, from a formula or from a matrix."""

import re
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.core.model import Link
from reportgen.models.families import power_of
from reportgen.models.inspection import is_a
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.formulas import check_response, formula_columns
from reportgen.models.libraries.matrices import Matrix, dense

# By the exact class of a GLM's link, or of a discrete model. Probit's link descends from Logit's.
_LINKS: dict[str, Link] = {
    **dict.fromkeys(("Logit", "logit"), "logit"),
    **dict.fromkeys(("Log", "log", "Poisson", "NegativeBinomialP"), "log"),
}


class StatsmodelsAdapter(Adapter):
    library = "statsmodels"
    has_internals = False

    def __init__(self, results: Any, config: Config) -> None:
        if not hasattr(results, "model"):
            raise ModelError(f"The {type(results).__name__} is not fitted. Save what its `fit` returns.")
        if is_a(results.model, "TimeSeriesModel"):
            raise ModelError("The model forecasts a series, and a card needs one that scores each row alone.")
        super().__init__(results, config)
        model = self._model = results.model
        self.name = type(model).__name__
        self._constant: int | None = None
        self._read_columns()
        family = getattr(model, "family", None)
        self.link = _LINKS.get(type(model if family is None else family.link).__name__, "identity")
        if type(model).__name__ == "NegativeBinomial":  # also the name of a link, which is another
            self.link = "log"
        if is_a(model, "MultinomialModel", "OrderedModel"):
            labels = model.labels if is_a(model, "OrderedModel") else model._ynames_map.values()
            self.classify([_level_in(label) for label in labels])
            self.margin_columns = len(self.classes or ())
        elif is_a(model, "BinaryModel") or is_a(family, "Binomial"):
            self._read_binomial()
        if self.classes is None:
            check_response(getattr(model, "formula", None), config.data)
        self._check_offset()

    def _read_columns(self) -> None:
        model, data = self._model, self._model.data
        if design := getattr(data, "model_spec", None) or getattr(data, "design_info", None):
            frame = getattr(data, "frame", None)
            specs = formula_columns(design, None if frame is None else set(frame.keys()))
            self.names, self.width, self.specs = list(specs), len(specs), dict(enumerate(specs.values()))
            return
        names = list(model.exog_names)  # which a fit extends with its other parameters
        width = len(names) - getattr(model, "k_extra", 0) if model.exog is None else model.exog.shape[1]
        constant = data.const_idx
        # A column that merely did not vary in training is still an input.
        if constant is not None and str(names[constant]).casefold() in ("const", "constant", "intercept"):
            self._constant = int(constant)
        names = [name for at, name in enumerate(names[:width]) if at != self._constant]
        is_nameless = not isinstance(data.orig_exog, pd.DataFrame | pd.Series) and all(
            re.fullmatch(r"x\d+", name) for name in names
        )
        self.width = len(names)
        self.names = None if is_nameless or not all(isinstance(name, str) for name in names) else names

    def _read_binomial(self) -> None:
        self.may_classify = True
        outcome, names = self._model.endog, self._model.endog_names
        if self.config.model.task == "regression":
            return
        if isinstance(names, list):
            # A formula makes two columns of a text or a truth, and the model predicts the first.
            if all(name.endswith("]") for name in map(str, names)):
                self.classify([_level_in(name) for name in reversed(names)])
        elif outcome is None or np.isin(outcome, (0, 1)).all():
            self.classify(range(2))

    def _check_offset(self) -> None:
        """`predict` leaves it out for new rows."""
        model, data = self._model, self.config.data
        has_offset = any(
            getattr(model, f"_has_{name}", False) or np.any(getattr(model, name, None))
            for name in ("offset", "exposure")
        )
        if has_offset and self.link != "log" and power_of(self.estimator) != 1:
            raise ModelError(
                "The model was fitted with an offset, and does not say from which column. "
                "Give `model.callable` a function that passes it to `predict`."
            )
        if has_offset and data.target and not data.exposure:
            raise ModelError(
                "The model was fitted with an exposure or an offset, so it predicts rates. Name the column "
                "of exposure in `data.exposure`. If the offset was not its logarithm, give `model.callable` "
                "a function that passes it to `predict`."
            )
        if has_offset:
            self.notes += ("The model was fitted with an offset, so predictions are per unit of exposure.",)

    def predict(self, matrix: Matrix) -> Any:
        return self.estimator.predict(self._exog(matrix))

    def margins(self, matrix: Matrix) -> Any:
        return self.estimator.predict(self._exog(matrix), which="linear")

    def _exog(self, matrix: Matrix) -> Matrix:
        if self.specs:  # a formula reads the frame itself
            return matrix
        values = dense(matrix)
        return values if self._constant is None else np.insert(values, self._constant, 1, axis=1)


def _level_in(label: Any) -> Any:
    """
    >>> _level_in("status[bad]"), _level_in("bad"), _level_in(2)
    ('bad', 'bad', 2)
    """
    found = re.fullmatch(r".+?\[(?:T\.)?(.*)\]", label) if isinstance(label, str) else None
    return found[1] if found else label
