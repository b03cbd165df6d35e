"""Adapters for scikit-learn's trees, forests and boosting."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import numpy as np
from scipy import sparse

from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Unsupported
from reportgen.models.columns import CUSTOM_CODE, ColumnSpec, categorical
from reportgen.models.host.posing import as_local
from reportgen.models.inspection import changed, is_a, nested
from reportgen.models.libraries.matrices import Matrix, dense
from reportgen.models.libraries.sklearn_estimators import EstimatorAdapter
from reportgen.models.libraries.treelite import flatten

_ROWS_WORTH_A_THREAD = 2000


class ForestAdapter(EstimatorAdapter):
    """Random forests, extra trees and lone trees."""

    has_trees = reads_float32 = True

    def __init__(self, estimator: Any, config: Config) -> None:
        super().__init__(estimator, config)
        self.specs = _own_categories(estimator)

    def _refuse_categories(self) -> None:
        if self.specs:  # treelite would read these splits as thresholds
            raise Unsupported("its scikit-learn trees split on categories")

    def predict(self, matrix: Matrix) -> Any:
        # Threads share out rows, not trees, so every sum keeps its order.
        rows, score = matrix.shape[0], super().predict
        blocks = min(self.jobs, rows // _ROWS_WORTH_A_THREAD)
        if blocks < 2 or sparse.issparse(matrix):
            return score(matrix)

        def score_block(block: int) -> Any:
            with joblib.parallel_config(backend="sequential"):
                return score(matrix[rows * block // blocks : rows * (block + 1) // blocks])

        with ThreadPoolExecutor(blocks) as pool:
            return np.concatenate(list(pool.map(score_block, range(blocks))))

    def encode(self, matrix: Matrix) -> Floats:
        self._refuse_categories()
        return super().encode(matrix)

    def encoded_margins(self, encoded: Floats) -> Any:
        return self._scores(changed(self.estimator, "feature_names_in_"), encoded)

    def read_forest(self) -> Forest:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        self._refuse_categories()
        trees = as_local(getattr(self.estimator, "estimators_", [self.estimator]))
        forest = (RandomForestClassifier if self.classes else RandomForestRegressor)(len(trees))
        vars(forest).update(
            estimators_=trees, n_features_in_=self.width, n_outputs_=1, n_classes_=len(self.classes or ())
        )
        return _imported(forest)


class _Boosting(EstimatorAdapter):
    has_trees = True

    def __init__(self, estimator: Any, config: Config) -> None:
        super().__init__(estimator, config)
        if self.classes and len(self.classes) > 2:
            self.link = "softmax"
        elif self.classes:
            self.link, self.margin_columns = "logit", 1
            self.factor = 2.0 if estimator.loss == "exponential" else 1.0
        elif estimator.loss in ("poisson", "gamma"):
            self.link = "log"

    def margins(self, matrix: Matrix) -> Any:
        return self._raw(self.estimator, matrix)

    def _raw(self, estimator: Any, matrix: Matrix) -> Any:
        if self.classes:
            return estimator.decision_function(matrix)
        return np.log(estimator.predict(matrix)) if self.link == "log" else estimator.predict(matrix)


class BoostingAdapter(_Boosting):
    reads_float32 = True

    def read_forest(self) -> Forest:
        start = self.estimator.init_
        is_constant = is_a(start, "DummyRegressor") or getattr(start, "strategy", None) == "prior"
        if not (isinstance(start, str) or is_constant):
            raise Unsupported("its boosting starts from another estimator")
        # After early stopping treelite would read past the last tree, and crash.
        return _imported(changed(self.estimator, n_estimators=len(self.estimator.estimators_)))


class HistogramAdapter(_Boosting):
    """Its built-in encoder is cut off like a Pipeline's, so its trees see only codes."""

    def __init__(self, estimator: Any, config: Config) -> None:
        super().__init__(estimator, config)
        held = {name: part for name, part in vars(estimator).items() if is_a(part, "ColumnTransformer")}
        self._encoder = next(iter(held.values()), None)
        self._trees = changed(estimator, **dict.fromkeys(held))
        self.specs = _own_categories(estimator)

    def encode(self, matrix: Matrix) -> Floats:
        return dense(matrix if self._encoder is None else self._encoder.transform(matrix))

    def encoded_margins(self, encoded: Floats) -> Any:
        return self._raw(self._trees, encoded)

    def read_forest(self) -> Forest:
        return _imported(self._trees)


def _own_categories(estimator: Any) -> dict[int, ColumnSpec]:
    """By column. The built-in encoder is found by its class, since its attribute is private."""
    mask = getattr(estimator, "is_categorical_", None)
    columns = [] if mask is None else np.flatnonzero(mask).tolist()
    for part in nested([estimator]) if columns else ():
        if is_a(part, "OrdinalEncoder") and len(getattr(part, "categories_", ())) == len(columns):
            return dict(zip(columns, map(categorical, part.categories_), strict=True))
    return dict.fromkeys(columns, CUSTOM_CODE)


def _imported(estimator: Any) -> Forest:
    import treelite.sklearn

    return flatten(treelite.sklearn.import_model(as_local(estimator)))
