"""Trees inside calibration, a transformed target, voting or stacking.

Each member encodes for itself. A twin of the wrapper then combines their answers by its own code.
"""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest, summed
from reportgen.core.model import Link, RunForest, Unsupported, respond, suppress_refusal
from reportgen.models.inspection import changed, is_a
from reportgen.models.libraries.adapter import Adapter
from reportgen.models.libraries.matrices import Matrix
from reportgen.models.libraries.sklearn_estimators import EstimatorAdapter
from reportgen.models.preprocessing.steps import Parts, members

WRAPPERS = ("CalibratedClassifierCV", "TransformedTargetRegressor", "_BaseVoting", "_BaseStacking")

_METHODS = ("predict", "predict_proba", "decision_function")
_UNLINKS: dict[Link, Callable[[Floats], Floats]] = {
    "identity": lambda predictions: predictions,
    "logit": lambda predictions: np.log(predictions[:, 1:] / predictions[:, :1]),
    "log": np.log,
}
_Answer = Callable[[str, Floats], Any]  # to the method of that name


class Member(NamedTuple):
    steps: Parts
    final: Adapter

    @property
    def holds_trees(self) -> bool:
        return self.final.has_trees or isinstance(self.final, WrapperAdapter)

    @property
    def encoding(self) -> object:
        """Equal for members that encode alike."""
        final = self.final
        is_own = self.steps.transformers or final.specs or final.ignored or isinstance(final, WrapperAdapter)
        return id(final) if is_own else type(final)

    def received(self, matrix: Matrix) -> Matrix:
        return self.steps.transform(matrix, self.final.names)


def can_run_apart(wrapper: Any, inside: Sequence[Member]) -> bool:
    reads_inputs = getattr(wrapper, "passthrough", False)
    methods = getattr(wrapper, "stack_method_", ())
    reads_labels = hasattr(wrapper, "classes_") and (
        "predict" in methods or not hasattr(wrapper, "predict_proba")
    )
    are_known = all(each.holds_trees or isinstance(each.final, EstimatorAdapter) for each in inside)
    return are_known and any(each.holds_trees for each in inside) and not (reads_inputs or reads_labels)


class WrapperAdapter(EstimatorAdapter):
    """If its margin on some scale is a weighted sum of forests, it is one forest, with exact SHAP values."""

    def __init__(self, estimator: Any, config: Config, inside: Sequence[Member]) -> None:
        super().__init__(estimator, config)
        self._members = inside
        self._columns: dict[object, slice] = {}  # by encoding, once a row has been encoded
        self.single_precision = any(each.final.single_precision for each in inside)
        if all(each.final.has_trees for each in inside):
            with suppress_refusal(), warnings.catch_warnings(action="ignore"):
                self._find_weights()

    def _find_weights(self) -> None:
        """By trying made-up margins. Like any forest, the result is held to the model before it is used."""
        rng, finals = np.random.default_rng(0), [each.final for each in self._members]
        count = 20 + 2 * sum(final.margin_columns for final in finals)
        margins = [
            rng.dirichlet(np.ones(final.margin_columns), count)
            if final.classes and final.scale == "probability" and final.link == "identity"
            else rng.normal(size=(count, final.margin_columns))
            for final in finals
        ]
        answers = [partial(_from_margins, final, own) for final, own in zip(finals, margins, strict=True)]
        returned = np.reshape(self._scores(self._twin(answers), margins[0]), (count, -1))
        terms = np.hstack([*margins, np.ones((count, 1))])
        links: tuple[Link, ...] = ("identity", "logit" if self.classes else "log")
        for link in links[: 2 if returned.shape[1] <= 2 else 1]:
            if not np.isfinite(wanted := _UNLINKS[link](returned)).all() or not np.ptp(wanted):
                continue
            weights = np.linalg.lstsq(terms, wanted, rcond=1e-10)[0]
            if np.abs(terms @ weights - wanted).max() <= 1e-10 * np.ptp(wanted):
                ends = np.cumsum([final.margin_columns for final in finals])
                *self._weights, self._constant = np.split(weights, ends)
                self.has_trees, self.link, self.margin_columns = True, link, wanted.shape[1]
                return

    def margins(self, matrix: Matrix) -> Any:
        if self.link == "identity":
            return self.predict(matrix)
        return self._weighted([each.final.margins(each.received(matrix)) for each in self._members])

    def _weighted(self, margins: Sequence[Any]) -> Floats:
        parts = zip(margins, self._weights, strict=True)
        return sum((np.reshape(own, (len(own), -1)) @ weights for own, weights in parts), self._constant)

    def encode(self, matrix: Matrix) -> Floats:
        distinct = {each.encoding: each for each in self._members}
        parts = [each.final.encode(each.received(matrix)) for each in distinct.values()]
        ends = np.cumsum([0, *(part.shape[1] for part in parts)]).tolist()
        self._columns = dict(zip(distinct, map(slice, ends, ends[1:]), strict=False))
        return np.hstack(parts)

    def encoded_margins(self, encoded: Floats, run: RunForest | None = None) -> Any:
        if self.has_trees:
            return self._weighted([self._margins_of(each, run, encoded) for each in self._members])
        return self._scores(self._running(run), encoded)

    def _running(self, run: RunForest | None) -> Any:
        return self._twin([partial(self._answer, each, run) for each in self._members])

    def _answer(self, member: Member, run: RunForest | None, method: str, encoded: Floats) -> Any:
        final, own = member.final, encoded[:, self._columns[member.encoding]]
        if isinstance(final, WrapperAdapter):
            return getattr(final._running(run), method)(own)
        if final.has_trees:
            return _from_margins(final, self._margins_of(member, run, encoded), method, encoded)
        assert isinstance(final, EstimatorAdapter)
        return final.ask_quickly(lambda twin, rows: getattr(twin.estimator, method)(rows), own)

    def _margins_of(self, member: Member, run: RunForest | None, encoded: Floats) -> Any:
        own = encoded[:, self._columns[member.encoding]]
        if run and (forest := self._forests.get(id(member))):
            return run(forest, own)
        return member.final.encoded_margins(own)

    @cached_property
    def _forests(self) -> dict[int, Forest]:
        found = {}
        for each in self._members:
            with suppress(Unsupported):  # that member is run by its own library
                if each.final.has_trees:
                    found[id(each)] = each.final.forest
        return found

    def read_forest(self) -> Forest:
        if not self._columns:
            raise Unsupported("its members' columns are not known")
        parts = zip(self._members, self._weights, strict=True)
        return summed(
            [each.final.forest.combined(weights) for each, weights in parts],
            [self._columns[each.encoding].start for each in self._members],
            max(columns.stop for columns in self._columns.values()),
            self._constant[0],
        )

    def _twin(self, answers: Sequence[_Answer]) -> Any:
        wrapper = self.estimator
        inside = [_answering(*each) for each in zip(members(wrapper), answers, strict=True)]
        if is_a(wrapper, "CalibratedClassifierCV"):
            folds = zip(wrapper.calibrated_classifiers_, inside, strict=True)
            return changed(
                wrapper, calibrated_classifiers_=[changed(fold, estimator=own) for fold, own in folds]
            )
        if is_a(wrapper, "TransformedTargetRegressor"):
            return changed(wrapper, regressor_=inside[0])
        return changed(wrapper, estimators_=inside)


def _answering(member: Any, answer: _Answer) -> Any:
    def method(name: str) -> Callable[[Floats], Any]:
        def call(rows: Floats) -> Any:
            return answer(name, rows)

        call.__name__ = name  # scikit-learn reads it
        return call

    return changed(member, **{name: method(name) for name in _METHODS if hasattr(member, name)})


def _from_margins(final: Adapter, margins: Any, method: str, rows: Floats) -> Any:
    """What that method of the member returns."""
    found = np.asarray(margins, float).reshape(len(rows), -1)
    if method != "decision_function":
        found = respond(final.link, final.factor * found)
    if found.shape[1] > 1:
        return found
    return np.hstack([1 - found, found]) if method == "predict_proba" else found[:, 0]
