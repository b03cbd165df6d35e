"""XGBoost, as a wrapper, a Booster or a native file."""

import json
import re
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.common.errors import ModelError
from reportgen.config import Config
from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.core.model import Unsupported, respond
from reportgen.models.columns import NUMERIC, ColumnSpec, categorical
from reportgen.models.host.environment import beside
from reportgen.models.inspection import is_a
from reportgen.models.libraries.adapter import OFFSET_NOTE, Adapter, refuse_several_targets, rounds_note
from reportgen.models.libraries.matrices import Matrix, as_float32, check_width, with_codes
from reportgen.models.libraries.treelite import flatten

_LOGIT = ("binary:logistic", "reg:logistic")
_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")
_KEEPS_ANY_NAME = (3, 4)  # the first version that stores any category's name whole


def load(content: bytes, xgboost: Any, /) -> Any:
    is_binary = content[1:2] in b"LlIiU"
    if is_binary and not (b"version" in content[-200:] and content.endswith(b"}")):
        raise ValueError("the file is cut short")  # XGBoost would read past its end, and crash
    booster = xgboost.Booster(model_file=bytearray(content))
    if found := re.search(rb'"version":\s*\[\s*(\d+),\s*(\d+)', content[-200:]):
        booster.written_by = int(found[1]), int(found[2])
    elif found := re.search(rb"version\[#L\0{7}\x03[iU](.)[iU](.)", content[-200:], re.DOTALL):
        booster.written_by = ord(found[1]), ord(found[2])
    return booster


class XGBoostAdapter(Adapter):
    library = "XGBoost"
    has_trees = reads_float32 = single_precision = True

    def __init__(self, shipped: Any, config: Config) -> None:
        self._xgboost = beside(shipped, "xgboost")
        self._version = tuple(int(part) for part in self._xgboost.__version__.split(".")[:2])
        wrapper = shipped if is_a(shipped, "XGBModel") else None
        booster = shipped if wrapper is None else wrapper.get_booster()
        learner = json.loads(booster.save_config())["learner"]
        if int(learner["learner_model_param"].get("num_target", 1)) > 1:
            refuse_several_targets()
        self._kind = learner["gradient_booster"]["name"]
        super().__init__(booster.copy(), config)
        self.names, self.width = booster.feature_names, booster.num_features()
        self._objective = learner["objective"]["name"]
        saved_by = _wrapper_type(wrapper, booster)
        self._read_task(saved_by, int(learner["learner_model_param"]["num_class"]))
        self._missing = self._sentinel(wrapper)

        self._coded = {i for i, kind in enumerate(booster.feature_types or ()) if kind == "c"}
        self._levels: dict[int, list[Any]] = {}
        offset = self._was_given_offset()
        if self._coded or offset:
            self._rewrite(getattr(booster, "written_by", self._version), drop_intercept=offset)
        # Last, since a slice loses the categories' names.
        self._keep_best_rounds(is_wrapper=saved_by is not None)
        self.estimator.set_param({"nthread": self.jobs, "device": "cpu", "verbosity": 0})

    def _keep_best_rounds(self, *, is_wrapper: bool) -> None:
        """As the wrappers do after early stopping. A plain Booster leaves that to its caller."""
        best, rounds = self.estimator.attr("best_iteration"), self.estimator.num_boosted_rounds()
        if best is None or int(best) + 1 >= rounds or self._kind == "gblinear":
            return
        kept, stated = int(best) + 1, self.config.model.rounds
        if stated is None and not is_wrapper:
            raise ModelError(
                f"Round {kept:,} of {rounds:,} was the Booster's best, and it does not record which rounds "
                "are served. If `predict` is given an `iteration_range` up to the best, set `rounds: best` "
                "under `model`. If it is called without one, paste under `model`: rounds: all"
            )
        if stated == "all":
            self.estimator.set_attr(best_iteration=None)  # or shap would stop there
        else:
            self.estimator = self.estimator[:kept]
        self.notes += (rounds_note(kept, rounds, uses_best=stated != "all"),)

    def _read_task(self, saved_by: str | None, n_classes: int) -> None:
        objective = self._objective
        self.link = "logit" if objective in _LOGIT else "log" if objective in _LOG else "identity"
        # A Booster that was trained with an objective of its author's records the default one.
        self.may_classify = self.link == "logit" or (saved_by is None and objective == "reg:squarederror")
        is_named = self.config.model.classes is not None and self.link == "logit"
        if n_classes > 1:
            self.link, self.margin_columns = "softmax", n_classes
            self.classify(range(n_classes))
        elif saved_by == "classifier" or is_named or (saved_by is None and objective.startswith("binary:")):
            self.classify(range(2), "probability" if self.link == "logit" else "margin")
            if saved_by and objective != "binary:hinge":
                self.threshold = 0.5  # the wrapper cuts there even if its scores are no probabilities

    def _sentinel(self, wrapper: Any) -> float:
        stated = self.config.model.missing
        own = np.nan if wrapper is None or wrapper.missing is None else float(wrapper.missing)
        if stated is not None and not np.isnan(own) and stated != own:
            raise ModelError(f"`model.missing` is {stated:g}, but the model stores {own:g}. Remove the key.")
        return own if stated is None else stated

    def _was_given_offset(self) -> bool:
        stated, exposure = self.config.model.base_margin, self.config.data.exposure
        if stated and self.link != "log":
            raise ModelError(
                f"`model.base_margin` stands for log(exposure), but the objective {self._objective} "
                "has no log link. Remove the key."
            )
        if stated is None and self.link == "log" and exposure:
            raise ModelError(
                "XGBoost does not record whether it was trained with log(exposure) as its base margin, and "
                "its predictions depend on that. Set `model.base_margin` to true if it was, or to false if "
                "it was fitted to rates."
            )
        if stated is None and self.link == "log":
            self.notes += (OFFSET_NOTE,)
        if stated:
            self.notes += ("The base margin is log(exposure), so predictions are per unit of exposure.",)
        return bool(stated)

    def _rewrite(self, written_by: tuple[int, ...], *, drop_intercept: bool) -> None:
        """Make the booster take plain codes, which treelite needs, and honour a base margin of zero."""
        document = json.loads(self.estimator.save_raw("json"))
        booster = document["learner"]["gradient_booster"]
        stored = booster.get("gbtree", booster)["model"].get("cats", {})
        for position, entry in enumerate(stored.get("enc", ())):
            if levels := _stored_levels(entry, written_by):
                self._levels[position] = levels
        stored.update({key: [] for key in stored})
        if drop_intercept:  # a base margin replaces it in training; log(1) is 0
            document["learner"]["learner_model_param"]["base_score"] = "1E0"
        self.estimator = load(json.dumps(document).encode(), self._xgboost)

    def column_spec(self, position: int) -> ColumnSpec:
        if position in self._levels:
            return categorical(self._levels[position], refuses_unseen=True, as_category=True)
        if position not in self._coded:
            return NUMERIC
        # Without names it was trained on an array, which held the codes themselves.
        return ColumnSpec("categorical", as_category=True, needs_levels=True) if self.names else NUMERIC

    def predict(self, matrix: Matrix) -> Any:
        if self._objective in ("multi:softmax", "binary:hinge"):  # these return labels
            return respond(self.link, np.asarray(self.margins(matrix), dtype=float))
        return self._score(matrix, margin=False)

    def margins(self, matrix: Matrix) -> Any:
        return self._score(matrix, margin=True)

    def _score(self, matrix: Matrix, *, margin: bool) -> Any:
        values = matrix.tocsr() if sparse.issparse(matrix) else with_codes(matrix, self._levels)
        if self._kind == "gblinear":
            rows = self._xgboost.DMatrix(values, missing=self._missing, nthread=self.jobs)
            return self.estimator.predict(rows, output_margin=margin, validate_features=False)
        return self.estimator.inplace_predict(
            values,
            predict_type="margin" if margin else "value",
            missing=self._missing,
            validate_features=False,
        )

    def encode(self, matrix: Matrix) -> Floats:
        if sparse.issparse(matrix):  # to XGBoost an absent entry is missing, not a zero
            check_width(matrix)
            entries = matrix.tocoo()
            values = np.full(matrix.shape, np.nan)
            values[entries.row, entries.col] = entries.data
        else:
            values = with_codes(matrix, self._levels)
        values = as_float32(values)
        values[values == np.float32(self._missing)] = np.nan
        return values

    def possible_thresholds(self, values: Floats) -> Floats:
        return values  # the edges of its histograms are training values

    def read_forest(self) -> Forest:
        import treelite.frontend

        if self._kind == "gblinear":
            raise Unsupported("its booster is linear")
        if self._version < (2, 1):
            return flatten(treelite.frontend.from_xgboost_json(self.estimator.save_raw("json")))
        return flatten(treelite.frontend.from_xgboost_ubjson(self.estimator.save_raw("ubj")))


def _wrapper_type(wrapper: Any, booster: Any) -> str | None:
    """What kind of scikit-learn wrapper holds the booster, or saved its file. None for a plain Booster."""
    if wrapper is not None:
        return "classifier" if is_a(wrapper, "XGBClassifier") else "regressor"
    marks = booster.attr("scikit_learn")
    return marks and json.loads(marks).get("_estimator_type", "regressor")  # type: ignore[no-any-return]


def _stored_levels(entry: dict[str, Any], written_by: tuple[int, ...]) -> list[Any]:
    if "offsets" not in entry:
        return list(entry["values"])
    names = bytes(byte % 256 for byte in entry["values"])
    if written_by < _KEEPS_ANY_NAME and not names.isascii():
        return []  # they were measured in characters and cut as bytes
    try:
        return [names[start:end].decode() for start, end in pairwise(entry["offsets"])]
    except UnicodeDecodeError:
        return []
