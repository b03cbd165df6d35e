"""LightGBM, as a wrapper, a Booster or a native file."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reportgen.common.errors import ModelError, listing
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Link, Unsupported
from reportgen.models.columns import NUMERIC, ColumnSpec, categorical
from reportgen.models.host.environment import beside
from reportgen.models.inspection import is_a
from reportgen.models.libraries.adapter import OFFSET_NOTE, Adapter, rounds_note
from reportgen.models.libraries.matrices import Matrix, with_codes
from reportgen.models.libraries.treelite import flatten

_LINKS: dict[str, Link] = {
    "binary": "logit",
    "cross_entropy": "logit",
    "multiclassova": "logit",
    "multiclass": "softmax",
    "poisson": "log",
    "gamma": "log",
    "tweedie": "log",
}
_AS_NAN_SPLIT = {"4": "8", "6": "10"}  # bits 2 and 3 of a split's type say what counts as missing
_ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as zero


def load(content: bytes, lightgbm: Any, /) -> Any:
    text = content.decode().replace("\r\n", "\n")
    if "\nend of parameters" not in text:
        raise ValueError("the file is cut short")
    # Given the sizes it parses in threads, where any fault ends the process.
    return lightgbm.Booster(model_str=re.sub(r"\ntree_sizes=.*", "", text, count=1))


class LightGBMAdapter(Adapter):
    library = "LightGBM"
    has_trees = mangles_names = True

    def __init__(self, shipped: Any, config: Config) -> None:
        if is_a(shipped, "CVBooster"):
            raise ModelError(
                "A CVBooster holds one model for each fold. Save one of its `boosters`, "
                "or give `model.callable` a function that combines them."
            )
        wrapper = shipped if is_a(shipped, "LGBMModel") else None
        booster = shipped if wrapper is None else wrapper.booster_
        best, rounds = booster.best_iteration, booster.current_iteration()
        if 0 < best < rounds:  # its `predict` stops at the best, unless it is told otherwise
            self.notes += (rounds_note(best, rounds, uses_best=config.model.rounds != "all"),)
            if config.model.rounds == "all":
                booster = load(
                    booster.model_to_string(num_iteration=-1).encode(), beside(booster, "lightgbm")
                )
        super().__init__(booster, config)
        text = booster.model_to_string(num_iteration=1)
        header = dict(line.partition("=")[::2] for line in text.partition("\n\n")[0].split("\n"))
        self._parameters = dict(re.findall(r"^\[(\w+): (.*)\]$", text, flags=re.MULTILINE))
        self._is_linear = "\nis_linear=1" in text or self._parameters.get("linear_tree") == "1"
        self._zero_is_missing = self._parameters.get("zero_as_missing") == "1" and not self._is_linear
        # A forest's raw score is the sum of its trees, though its prediction follows their mean.
        rounds = booster.best_iteration if booster.best_iteration > 0 else booster.current_iteration()
        self._divisor = rounds if "average_output" in header else 1
        # A wrapper hands its settings to each prediction, and these cut the sum of trees short.
        settings = {} if wrapper is None else wrapper.get_params()
        self._options = {name: settings[name] for name in settings if name.startswith("pred_early_stop")}

        names = booster.feature_name()
        self.width = len(names)
        is_nameless = all(name in (f"Column_{i}", str(i)) for i, name in enumerate(names))
        self.names = None if is_nameless else names
        self._read_task(wrapper, header.get("objective", "custom").split(), int(header["num_class"]))
        self._ranges = header["feature_infos"].split()
        self._coded = {i for i, seen in enumerate(self._ranges) if seen != "none" and seen[0] != "["}
        self._coded |= {
            int(i) for i in self._parameters.get("categorical_feature", "").split(",") if i.isdigit()
        }
        self._lists: list[list[Any]] = booster.pandas_categorical or []
        self._levels = self._place_lists()

    def _read_task(self, wrapper: Any, objective: list[str], n_classes: int) -> None:
        name, *options = objective
        self._objective = name
        self.link = "signed_square" if "sqrt" in options else _LINKS.get(name, "identity")
        self.factor = next((float(o.partition(":")[2]) for o in options if o.startswith("sigmoid:")), 1.0)
        self.margin_columns = n_classes
        if self.link == "log" and not self.config.data.exposure:
            self.notes += (OFFSET_NOTE,)
        self.may_classify = self.link == "logit" or name == "custom"
        is_named = self.config.model.classes is not None and self.link == "logit"
        if is_a(wrapper, "LGBMClassifier"):
            classes = list(wrapper.classes_)
        elif n_classes > 1 or (wrapper is None and (name == "binary" or is_named)):
            classes = list(range(max(2, n_classes)))
        else:
            return
        self.classify(classes, "probability" if self.link in ("logit", "softmax") else "margin")
        if name != "custom" and wrapper is not None:
            self.threshold = 0.5  # the wrapper cuts there even if its scores are no probabilities

    def _place_lists(self) -> dict[int, list[Any]] | None:
        """Which column each stored list of categories belongs to, or None if that is in doubt.

        LightGBM keeps the lists in column order but not their columns. Ordered categories count as
        numbers, and plain integers can count as categories, so the two need not line up.
        """
        # For each number of lists placed: the best score, its columns, and whether another ties with it.
        best: dict[int, tuple[int, tuple[int, ...], bool]] = {0: (0, (), False)}
        for position in range(len(self._ranges)):
            for placed, (score, columns, tied) in list(best.items()):
                fit = self._fit(position, len(self._lists[placed])) if placed < len(self._lists) else None
                rival = best.get(placed + 1)
                if fit is not None and (rival is None or score + fit > rival[0]):
                    best[placed + 1] = (score + fit, (*columns, position), tied)
                elif fit is not None and rival is not None and score + fit == rival[0]:
                    best[placed + 1] = (rival[0], rival[1], True)
        _, columns, in_doubt = best.get(len(self._lists), (0, (), True))
        return None if in_doubt else dict(zip(columns, self._lists, strict=True))

    def _fit(self, position: int, n_levels: int) -> int | None:
        """How well a column's training values fit the codes of so many levels. None: they cannot be."""
        seen = self._seen(position)
        if position in self._coded:
            return None if max(seen, default=0) >= n_levels else 1 + (max(seen, default=-1) == n_levels - 1)
        if all(value in range(n_levels) for value in seen):
            return int(seen == [0, n_levels - 1])
        return None

    def _seen(self, position: int) -> list[float]:
        """A numeric column's range, or a categorical one's codes."""
        seen = self._ranges[position]
        return [] if seen == "none" else [float(value) for value in seen.strip("[]").split(":")]

    def column_spec(self, position: int) -> ColumnSpec:
        if self._levels is None:
            return self._spec_in_doubt()
        if position in self._levels:
            return categorical(self._levels[position], as_category=True)
        if position in self._coded:
            codes = sorted(int(code) for code in self._seen(position) if code >= 0)
            return replace(categorical(codes), omits_rare=True)
        return NUMERIC

    def _spec_in_doubt(self) -> ColumnSpec:
        if len(self.config.model.categories) < len(self._lists):
            lists = "; ".join(f"[{listing(levels, most=20)}]" for levels in self._lists)
            raise ModelError(
                f"LightGBM stores lists of categories without their columns, and these fit more than one: "
                f"{lists}. Give each under its column's name in `model.categories`."
            )
        return NUMERIC

    def predict(self, matrix: Matrix) -> Any:
        return self._score(matrix, raw=False)

    def margins(self, matrix: Matrix) -> Any:
        if self._objective == "cross_entropy_lambda":
            return self.predict(matrix)
        return self._score(matrix, raw=True) / self._divisor

    def _score(self, matrix: Matrix, *, raw: bool) -> Any:
        values = matrix.tocsr().astype(float) if sparse.issparse(matrix) else self._codes(matrix)
        return self.estimator.predict(
            values, raw_score=raw, num_threads=self.jobs, verbose=-1, **self._options
        )

    def _codes(self, matrix: Matrix) -> Floats:
        dtypes = matrix.dtypes if isinstance(matrix, pd.DataFrame) else ()
        arrived = [i for i, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]
        if len(arrived) == len(self._lists):  # LightGBM's own rule
            return with_codes(matrix, dict(zip(arrived, self._lists, strict=True)))
        return with_codes(matrix, self._levels or {})

    def encode(self, matrix: Matrix) -> Floats:
        values = self._codes(matrix)
        if self._zero_is_missing:
            is_missing = np.abs(values) <= _ZERO
            is_missing[:, list(self._coded)] = False
            values = np.where(is_missing, np.nan, values)
        return values

    def read_forest(self) -> Forest:
        import treelite.frontend

        if self._is_linear:
            raise Unsupported("its leaves hold linear models")
        if self._objective == "cross_entropy_lambda":
            raise Unsupported("its objective has no standard link")
        text = self.estimator.model_to_string()
        if self._zero_is_missing:
            text = re.sub(r"(?m)^decision_type=(.*)$", _zeros_as_nan, text)
        if self._objective == "custom":  # treelite insists on one, and margins do not depend on it
            plain = f"multiclass num_class:{self.margin_columns}" if self.margin_columns > 1 else "regression"
            text = re.sub(r"\n(objective=.*\n)?(?=feature_names=)", f"\nobjective={plain}\n", text, count=1)
        with TemporaryDirectory() as folder:  # from memory, treelite would need LightGBM in this process
            (file := Path(folder, "model")).write_bytes(text.encode())
            return flatten(treelite.frontend.load_lightgbm_model(file))


def _zeros_as_nan(line: re.Match[str]) -> str:
    """treelite ignores where a split sends zeros that count as missing. `encode` has made those NaN."""
    return "decision_type=" + " ".join(_AS_NAN_SPLIT.get(kind, kind) for kind in line[1].split())
