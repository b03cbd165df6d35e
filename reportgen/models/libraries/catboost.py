"""CatBoost, as a wrapper or a native file."""

import json
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.model import Link, respond
from reportgen.models.columns import MISSING_SPELLINGS, NUMERIC, ColumnSpec
from reportgen.models.host.environment import beside
from reportgen.models.libraries.adapter import OFFSET_NOTE, Adapter, refuse_several_targets, rounds_note
from reportgen.models.libraries.catboost_categories import CategoryTables
from reportgen.models.libraries.matrices import Matrix, as_float32, dense

_LINKS: dict[str, Link] = {
    "Logloss": "logit",
    "CrossEntropy": "logit",
    "Focal": "logit",
    "MultiClassOneVsAll": "logit",
    "MultiClass": "softmax",
    "Poisson": "log",
    "Tweedie": "log",
}
_SEVERAL_TARGETS = ("MultiRMSE", "MultiQuantile", "MultiLogloss", "MultiCrossEntropy", "RMSEWithUncertainty")
_FILLERS = (*MISSING_SPELLINGS, "MISSING", "Unknown", "unknown", "UNKNOWN", "-999")
_UNSEEN = "\N{REPLACEMENT CHARACTER} unseen"


def load(content: bytes, catboost: Any, /) -> Any:
    is_binary = content.startswith(b"CBM1")
    if not is_binary:
        json.loads(content)  # CatBoost would accept a file that is cut short
    # From memory it reads no JSON, and crashes on a binary file that is cut short.
    with TemporaryDirectory() as folder:
        copy = Path(folder, "model")
        copy.write_bytes(content)
        return catboost.CatBoost().load_model(str(copy), "cbm" if is_binary else "json")


class CatBoostAdapter(Adapter):
    library = "CatBoost"
    reads_float32 = True

    def __init__(self, model: Any, config: Config) -> None:
        best, rounds = model.get_best_iteration(), model.tree_count_
        if best is not None and best + 1 < rounds:  # its author turned `use_best_model` off
            self.notes += (rounds_note(best + 1, rounds, uses_best=config.model.rounds == "best"),)
            if config.model.rounds == "best":
                model = model.copy()
                model.shrink(best + 1)
        super().__init__(model, config)
        self._catboost = beside(model, "catboost")
        names = list(model.feature_names_)
        self.width = len(names)
        self.names = None if names == [str(i) for i in range(len(names))] or not all(names) else names
        self._read_task(_loss(model))
        self.has_own_shap = model.get_scale_and_bias()[0] == 1  # it refuses any other scale
        if model.get_embedding_feature_indices():
            raise ModelError(
                "The CatBoost model takes embeddings, which a table's cell cannot hold. "
                "Give `model.callable` a function that builds them from the table's columns."
            )
        self._categories: list[int] = model.get_cat_feature_indices()
        self._texts: list[int] = model.get_text_feature_indices()
        self._worded = self._categories + self._texts
        self._tables = CategoryTables(model)
        ignored = set(map(str, model.get_params().get("ignored_features") or ()))
        self.ignored = frozenset(at for at, name in enumerate(names) if {str(at), name} & ignored)
        self._read = [at for at in range(len(names)) if at not in self.ignored]
        # Encoded rows are numbers, so each word gets the next one when it is first met.
        self._words: dict[Any, int] = {}
        self._words_lock = threading.Lock()

    def _read_task(self, loss: str) -> None:
        model = self.estimator
        if loss.startswith(_SEVERAL_TARGETS):
            refuse_several_targets()
        self.link = _LINKS.get(loss, "identity")
        if self.link == "log" and not self.config.data.exposure:
            self.notes += (OFFSET_NOTE,)
        classes = [] if model.classes_ is None else list(model.classes_)
        seen = json.loads(dict(model.get_metadata()).get("class_params", "{}")).get("class_to_label", classes)
        if 1 < len(seen) < len(classes):  # the others score minus infinity
            raise ModelError(
                f"The CatBoost model declares {len(classes)} classes, but only {len(seen)} occurred in its "
                "training data. Train it without `classes_count`, or with only those in `class_names`."
            )
        if self.link in ("logit", "softmax") or classes:
            self.classify(classes or range(2))
            if loss.startswith("MultiClass") or len(classes) > 2:
                self.link, self.margin_columns = _LINKS.get(loss, "softmax"), len(classes)
            else:
                self.link = "logit"
                self.threshold = float(dict(model.get_metadata()).get("binclass_probability_threshold", 0.5))

    def column_spec(self, position: int) -> ColumnSpec:
        if position in self._texts:
            return ColumnSpec("text", missing_as="", as_text=True)
        if position in self._categories:
            missing_as = next(iter(self._known(position, _FILLERS)), MISSING_SPELLINGS[0])
            # It spells truths as words or as digits, depending on the type of their column.
            words, digits = ColumnSpec.truths, ("0", "1")
            truths = words if self._known(position, words) or not self._known(position, digits) else digits
            lookups = (partial(self._tables.seen, position),) if position in self._tables else ()
            return ColumnSpec(
                "categorical", lookups=lookups, missing_as=missing_as, as_text=True, truths=truths
            )
        return NUMERIC

    def _known(self, position: int, words: Sequence[str]) -> list[str]:
        """Those of these words that its tables hold, or that its trees tell from an unseen one."""
        rows = np.zeros((1 + len(words), self.width or 0), dtype=object)
        rows[:, self._worded] = _UNSEEN
        rows[1:, position] = words
        unseen, *leaves = self.estimator.calc_leaf_indexes(self._pool(rows), thread_count=1)
        seen = self._tables.seen(position, words)
        return [
            word for word, own in zip(words, leaves, strict=True) if word in seen or (own != unseen).any()
        ]

    def _pool(self, matrix: Matrix) -> Any:
        if sparse.issparse(matrix):
            matrix = matrix.tocsr()
        elif unread := self.ignored.intersection(self._worded):  # it refuses a missing value there
            matrix = pd.DataFrame(matrix).set_axis(self.estimator.feature_names_, axis=1).copy()
            for position in unread:
                matrix.isetitem(position, np.full(len(matrix), _UNSEEN))
        return self._catboost.Pool(
            matrix, cat_features=self._categories, text_features=self._texts, thread_count=self.jobs
        )

    def predict(self, matrix: Matrix) -> Any:
        return (
            self._score(matrix, "Probability") if self.classes else respond(self.link, self.margins(matrix))
        )

    def margins(self, matrix: Matrix) -> Any:
        return self._score(matrix, "RawFormulaVal")

    def _score(self, matrix: Matrix, prediction_type: str) -> Any:
        # The base class's method, since a ranker's takes no prediction type.
        return self._catboost.CatBoost.predict(
            self.estimator, self._pool(matrix), prediction_type, thread_count=self.jobs, verbose=False
        )

    def encode(self, matrix: Matrix) -> Floats:
        if not self._worded:
            return self._without_ignored(as_float32(dense(matrix)))
        frame = pd.DataFrame(matrix)
        values = np.empty(frame.shape, order="F")
        for position, (_, column) in enumerate(frame.items()):
            if position in self.ignored:
                continue
            if position in self._worded:
                codes, words = pd.factorize(column, use_na_sentinel=False)
                with self._words_lock:
                    numbers = [self._words.setdefault(word, len(self._words)) for word in words]
                values[:, position] = np.array(numbers)[codes]
            else:
                values[:, position] = as_float32(column.to_numpy(dtype=float, na_value=np.nan))
        return self._without_ignored(values)

    def _without_ignored(self, values: Floats) -> Floats:
        return values[:, self._read] if self.ignored else values

    def encoded_margins(self, encoded: Floats) -> Any:
        if self.ignored:
            read, encoded = encoded, np.zeros((len(encoded), self.width or 0))
            encoded[:, self._read] = read
        if not self._worded:
            return self.margins(np.asfortranarray(encoded, dtype=np.float32))
        with self._words_lock:
            words = np.array(list(self._words), dtype=object)
        columns: dict[Any, Any] = {}
        for position, values in enumerate(encoded.T):
            name = self.estimator.feature_names_[position]
            if position in self.ignored:
                columns[name] = values
            elif position in self._categories:  # CatBoost then hashes each word once
                codes, numbers = pd.factorize(values.astype(np.intp))
                columns[name] = pd.Categorical.from_codes(codes, pd.Index(words[numbers], dtype=object))
            elif position in self._texts:
                columns[name] = pd.Series(words[values.astype(np.intp)], dtype=object)
            else:
                columns[name] = values.astype(np.float32)
        return self.margins(pd.DataFrame(columns, copy=False))

    def thresholds(self) -> dict[int, Floats]:
        borders = self.estimator.get_borders()
        return {column: np.array(borders.get(position, [])) for column, position in enumerate(self._read)}

    def possible_thresholds(self, values: Floats) -> Floats:
        return as_float32(super().possible_thresholds(values))

    def own_shap(self, matrix: Matrix) -> Any:
        values = self.estimator.get_feature_importance(
            self._pool(matrix), type="ShapValues", thread_count=self.jobs
        )
        values = values.reshape(len(values), self.margin_columns, -1).transpose(0, 2, 1)
        return values[:, [*self._read, -1]]


def _loss(model: Any) -> str:
    metadata = dict(model.get_metadata())
    if "params" in metadata:
        return str(model.get_all_params().get("loss_function", "")).partition(":")[0]
    # `sum_models` keeps no settings but the loss that its models share.
    return str(json.loads(metadata.get("loss_function", "{}")).get("type", ""))
