"""glum's generalized linear models, from a formula, a frame or an array."""

from typing import Any

import numpy as np

from reportgen.config import Config
from reportgen.core.model import Linear, Link
from reportgen.models.columns import NUMERIC, ColumnSpec, categorical
from reportgen.models.libraries.adapter import OFFSET_NOTE, Adapter
from reportgen.models.libraries.formulas import check_response, formula_columns
from reportgen.models.libraries.matrices import Matrix

_LINKS: dict[str, Link] = {"IdentityLink": "identity", "LogLink": "log", "LogitLink": "logit"}


class GlumAdapter(Adapter):
    library = "glum"

    def __init__(self, model: Any, config: Config) -> None:
        super().__init__(model, config)
        specs = _columns(model)
        self.specs, self.width = dict(enumerate(specs.values())), len(specs)
        is_nameless = all(name in (f"_col_{at}", at, str(at)) for at, name in enumerate(specs))
        self.names = None if is_nameless else list(specs)
        link = _LINKS.get(type(model.link_instance).__name__)
        self.link = link or "identity"
        self.has_internals = not hasattr(model, "X_model_spec_") and set(specs.values()) == {NUMERIC}
        if link and self.has_internals:
            self.linear = Linear(np.asarray(model.coef_, float)[:, None], np.array([float(model.intercept_)]))
        family = model.family_instance
        self.may_classify = type(family).__name__ == "BinomialDistribution"
        if self.may_classify and config.model.task != "regression":
            self.classify(range(2))
        else:
            check_response(model.formula, config.data)
        if self.link == "log" and not config.data.exposure:
            self.notes += (OFFSET_NOTE,)

    def predict(self, matrix: Matrix) -> Any:
        return self.estimator.predict(matrix)

    def margins(self, matrix: Matrix) -> Any:
        return self.predict(matrix) if self.link == "identity" else self.estimator.linear_predictor(matrix)


def _columns(model: Any) -> dict[str, ColumnSpec]:
    """Its `n_features_in_` counts the columns of its design matrix, not these."""
    if hasattr(model, "X_model_spec_"):
        return formula_columns(model.X_model_spec_)
    levels = getattr(model, "categorical_levels_", None)
    if levels is None:  # before 3.2
        dtypes = getattr(model, "feature_dtypes_", {})
        levels = {name: dtype.categories for name, dtype in dtypes.items() if hasattr(dtype, "categories")}
    return {
        name: categorical(levels[name], refuses_unseen=True, as_category=True) if name in levels else NUMERIC
        for name in model.term_names_
    }
