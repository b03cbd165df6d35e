"""Adapters for any estimator with scikit-learn's interface, and for its linear models."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.model import Linear, Link, respond
from reportgen.models.columns import CUSTOM_CODE
from reportgen.models.inspection import changed, is_a, names_with_spaces, package_of
from reportgen.models.libraries.adapter import Adapter, positions_in, refuse_several_targets
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.libraries.sklearn_svm import quickened

# Their `predict` is the class with the highest score. SVC's is not.
_DECIDE_BY_SCORE = (
    *("BaseEnsemble", "BaseDecisionTree", "BaseHistGradientBoosting", "LinearClassifierMixin"),
    *("MLPClassifier", "CalibratedClassifierCV", "VotingClassifier", "KNeighborsClassifier", "_BaseNB"),
)
_OF_SEVERAL_TARGETS = ("MultiOutputClassifier", "MultiOutputRegressor", "ClassifierChain", "RegressorChain")


class EstimatorAdapter(Adapter):
    """Known only by what it returns."""

    def __init__(self, estimator: Any, config: Config) -> None:
        if getattr(estimator, "decision_function_shape", None) == "ovo":
            # Otherwise its scores belong to pairs of classes.
            estimator = changed(estimator, decision_function_shape="ovr")
        super().__init__(estimator, config)
        self.names = names_with_spaces(estimator)
        is_known = package_of(estimator) in ("sklearn", "imblearn")
        self.may_classify = not is_known
        self.library = "scikit-learn" if is_known else type(estimator).__module__.partition(".")[0]
        # A dummy reads nothing, and a wrapper whose parts we cannot find may read anything.
        reads_numbers = is_known and not is_a(estimator, "DummyClassifier", "DummyRegressor")
        is_wrapper = is_a(estimator, "MetaEstimatorMixin") and not is_a(estimator, "BaseEnsemble")
        if not reads_numbers or is_wrapper or is_a(getattr(estimator, "estimator_", None), "Pipeline"):
            self.usual_spec = CUSTOM_CODE
        self._gives_scores = False  # of classes
        classes = getattr(estimator, "classes_", None)
        if classes is None and not is_known:
            classes = config.model.classes
            if classes is None and hasattr(estimator, "predict_proba"):
                raise ModelError(
                    f"The {type(estimator).__name__} gives probabilities but has no `classes_`. "
                    "Fit it, or name its classes in `model.classes`."
                )
        if _has_several_targets(estimator, classes):
            refuse_several_targets()
        if classes is not None:
            self._read_classifier(list(classes))

    def _read_classifier(self, classes: list[Any]) -> None:
        estimator = self.estimator
        gives_margins = hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba")
        self._gives_scores = gives_margins or hasattr(estimator, "predict_proba")
        self.classify(classes, "margin" if gives_margins else "probability")
        self.margin_columns = 1 if self.scale == "margin" and len(classes) == 2 else len(classes)
        if self._gives_labels_only:
            self.notes += (
                "The model gives only labels, so a probability here is 1 for its label and 0 otherwise. "
                "Figures that judge ranking or calibration say little about it.",
            )
        elif self._labels_rows and not is_a(estimator, *_DECIDE_BY_SCORE):
            self.threshold = None

    @property
    def _labels_rows(self) -> bool:
        return hasattr(self.estimator, "classes_") and hasattr(self.estimator, "predict")

    @property
    def _gives_labels_only(self) -> bool:
        return not self._gives_scores and self._labels_rows

    def predict(self, matrix: Matrix) -> Any:
        if self.classes and self._gives_labels_only:
            return np.eye(len(self.classes))[self.decide(matrix)]
        return self._scores(self.estimator, matrix)

    def _scores(self, estimator: Any, matrix: Matrix) -> Any:
        if self._gives_scores:
            method = estimator.decision_function if self.scale == "margin" else estimator.predict_proba
            return method(matrix)
        return estimator.predict(matrix)

    def decide(self, matrix: Matrix) -> Any:
        if self.classes and self._labels_rows:
            return positions_in(self.classes, self.estimator.predict(matrix))
        return super().decide(matrix)

    def encoded_margins(self, encoded: Floats) -> Any:
        return self.ask_quickly(lambda twin, rows: twin.margins(rows), encoded)

    def ask_quickly(self, ask: Callable[[Adapter, Matrix], Any], encoded: Floats) -> Any:
        twin, most_rows = self._quickened
        blocks = np.array_split(encoded, -(-len(encoded) // most_rows)) if most_rows else [encoded]
        named = (
            pd.DataFrame(rows, columns=self.names, copy=False) if self.names else rows for rows in blocks
        )
        return np.concatenate([ask(twin, rows) for rows in named])

    @cached_property
    def _quickened(self) -> tuple[Adapter, int | None]:
        estimator, most_rows = quickened(self.estimator)
        return changed(self, estimator=estimator), most_rows


class OutlierAdapter(EstimatorAdapter):
    notes = ("The prediction is minus the detector's `score_samples`: higher is more unusual.",)

    def predict(self, matrix: Matrix) -> Any:
        return -self.estimator.score_samples(matrix)


class LinearAdapter(EstimatorAdapter):
    """The link is found by trying each: it depends on the class, the loss, the solver and the version."""

    _LINKS: tuple[tuple[Link, float], ...] = (
        ("identity", 1),
        ("log", 1),
        ("logit", 1),
        ("logit", 2),
        ("softmax", 1),
    )

    def __init__(self, estimator: Any, config: Config) -> None:
        super().__init__(estimator, config)
        weights = estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_
        coefficients = np.atleast_2d(np.asarray(weights, dtype=float)).T
        outputs = coefficients.shape[1]
        if self.classes is None and outputs > 1:
            refuse_several_targets()
        intercept = np.zeros(outputs) + np.ravel(estimator.intercept_)
        wanted = np.random.default_rng(0).uniform(-2, 2, (8, outputs))
        rows = (wanted - intercept) @ np.linalg.pinv(coefficients, rcond=1e-6)
        margins = rows @ coefficients + intercept
        returned = np.reshape(self.predict(rows), (len(rows), -1))[:, -outputs:]
        for link, factor in self._LINKS:
            expected = respond(link, factor * margins)
            if expected.shape == returned.shape and np.allclose(expected, returned, rtol=1e-6, atol=1e-9):
                self.link, self.factor, self.margin_columns = link, factor, outputs
                self.linear = Linear(coefficients, intercept)
                break

    def margins(self, matrix: Matrix) -> Any:
        if self.linear is None or self.link == "identity":
            return self.predict(matrix)
        if self.classes:
            return self.estimator.decision_function(matrix)
        return np.log(self.predict(matrix))


def _has_several_targets(estimator: Any, classes: Any) -> bool:
    if is_a(estimator, *_OF_SEVERAL_TARGETS) or getattr(estimator, "multilabel_", False):
        return True
    if classes is None:
        return bool(getattr(estimator, "n_outputs_", 1) > 1)
    labels = getattr(estimator, "_label_binarizer", None)
    return np.ndim(classes[0]) > 0 or getattr(labels, "y_type_", "").startswith("multilabel")
