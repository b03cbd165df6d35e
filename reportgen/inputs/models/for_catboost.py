"""CatBoost, as a wrapper or a native file."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.core.model import Floats, Link, respond
from reportgen.errors import ModelError
from reportgen.inputs.models.adapter import (
    OFFSET_NOTE,
    Adapter,
    Matrix,
    Setting,
    as_float32,
    dense,
    refuse_several_targets,
    refuse_unfitted,
)
from reportgen.inputs.models.uses import GAP_SPELLINGS, NUMERIC, Use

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
_FILLERS = (*GAP_SPELLINGS, "MISSING", "Unknown", "unknown", "UNKNOWN", "-999")
_UNSEEN = "\N{REPLACEMENT CHARACTER} unseen"


def load(content: bytes) -> Any:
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
    has_own_shap = True

    def __init__(self, model: Any, setting: Setting) -> None:
        if not model.is_fitted():
            refuse_unfitted(model)
        super().__init__(model, setting)
        names = list(model.feature_names_)
        self.width = len(names)
        self.names = None if names == [str(i) for i in range(len(names))] or not all(names) else names
        self._read_task(str(model.get_all_params().get("loss_function", "")).partition(":")[0])
        if model.get_embedding_feature_indices():
            raise ModelError(
                "The CatBoost model takes embeddings, which a table's cell cannot hold. "
                "Give `model.callable` a function that builds them from the table's columns."
            )
        self._categories: list[int] = model.get_cat_feature_indices()
        self._texts: list[int] = model.get_text_feature_indices()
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
        self.link, self.counts = _LINKS.get(loss, "identity"), loss == "Poisson"
        if self.link == "log" and not self.setting.config.data.exposure:
            self.notes += (OFFSET_NOTE,)
        classes = [] if model.classes_ is None else list(model.classes_)
        if self.link in ("logit", "softmax") or classes:
            self.classify(classes or range(2))
            if loss.startswith("MultiClass"):
                self.margin_columns = len(classes)
            else:
                self.link = "logit"
                self.threshold = float(dict(model.get_metadata()).get("binclass_probability_threshold", 0.5))

    def use(self, position: int) -> Use:
        if position in self._texts:
            return Use("text", gap="", as_text=True)
        if position in self._categories:
            gap = next(iter(self._known(position, _FILLERS)), GAP_SPELLINGS[0])
            # It spells truths as words or as digits, depending on the type of their column.
            words, digits = Use.truths, ("0", "1")
            truths = words if self._known(position, words) or not self._known(position, digits) else digits
            return Use("categorical", gap=gap, as_text=True, truths=truths)
        return NUMERIC

    def _known(self, position: int, words: Sequence[str]) -> list[str]:
        """CatBoost stores only hashes, so ask it which of these words it tells from an unseen one."""
        rows = np.zeros((1 + len(words), self.width or 0), dtype=object)
        rows[:, self._categories + self._texts] = _UNSEEN
        rows[1:, position] = words
        leaves = self.estimator.calc_leaf_indexes(self._pool(rows), thread_count=1)
        return [word for word, own in zip(words, leaves[1:], strict=True) if (own != leaves[0]).any()]

    def _pool(self, matrix: Matrix) -> Any:
        if sparse.issparse(matrix):
            matrix = matrix.tocsr()
        elif unread := self.ignored.intersection(self._categories + self._texts):  # it refuses a gap there
            matrix = pd.DataFrame(matrix).set_axis(self.estimator.feature_names_, axis=1).copy()
            for position in unread:
                matrix.isetitem(position, np.full(len(matrix), _UNSEEN))
        return catboost.Pool(
            matrix, cat_features=self._categories, text_features=self._texts, thread_count=self.setting.jobs
        )

    def predict(self, matrix: Matrix) -> Any:
        return respond(self.link, self.margins(matrix))

    def margins(self, matrix: Matrix) -> Any:
        return self.estimator.predict(
            self._pool(matrix), prediction_type="RawFormulaVal", thread_count=self.setting.jobs, verbose=False
        )

    def encode(self, matrix: Matrix) -> Floats:
        worded = self._categories + self._texts
        if not worded:
            return self._without_ignored(as_float32(dense(matrix)))
        frame = pd.DataFrame(matrix)
        values = np.empty(frame.shape, order="F")
        for position, (_, column) in enumerate(frame.items()):
            if position in self.ignored:
                continue
            if position in worded:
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
        worded = self._categories + self._texts
        if not worded:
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

    def own_shap(self, matrix: Matrix) -> tuple[Floats, Floats]:
        values = self.estimator.get_feature_importance(
            self._pool(matrix), type="ShapValues", thread_count=self.setting.jobs
        )
        values = values.reshape(len(values), self.margin_columns, -1).transpose(0, 2, 1)
        return values[:, self._read], values[0, -1]


adapt = CatBoostAdapter
