"""Which categories a CatBoost model saw in training, though it stores only their hashes.

For a column that it encodes by statistics (CTRs) it keeps a table, keyed by the hash of every
level. Of a one-hot column it keeps only the levels that it splits on, so that has no table.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from reportgen.models.host.environment import beside

# Later trees add mostly tables of combined columns, which can take seconds to export.
_TREES_READ = 200
# A key is the level's signed hash times this, squared. The code that CatBoost exports spells it out.
_MULTIPLIER = 0x4906BA494954CB65
_EMPTY_SLOT = 2**64 - 1


class CategoryTables:
    def __init__(self, model: Any) -> None:
        self._keys: dict[int, set[int]] = {}  # by the column's position
        positions = model.get_cat_feature_indices()
        if not positions or model.get_text_feature_indices():  # a model with text has no JSON form
            return
        self._model = model.copy()
        self._model.shrink(min(_TREES_READ, model.tree_count_))
        document = _exported(self._model)
        self._model.shrink(1)  # enough to have words hashed
        settings = document["model_info"].get("params", {}).get("cat_feature_params", {})
        for name, table in document.get("ctr_data", {}).items():
            column, *others = json.loads(name)["identifier"]
            keys = set(map(int, table["hash_map"][:: table["hash_stride"]])) - {_EMPTY_SLOT}
            # At the limit, or under one that is not known, it may have dropped rare levels.
            if (
                not others
                and "cat_feature_index" in column
                and len(keys) < settings.get("ctr_leaf_count_limit", 0)
            ):
                self._keys[positions[column["cat_feature_index"]]] = keys

    def __contains__(self, position: int) -> bool:
        return position in self._keys

    def seen(self, position: int, words: Sequence[str]) -> set[str]:
        """Those of these words that the column's table holds."""
        if position not in self._keys or not words:
            return set()
        rows = np.zeros((len(words), len(self._model.feature_names_)), dtype=object)
        rows[:, position] = words
        pool = beside(self._model, "catboost").Pool(
            rows, cat_features=self._model.get_cat_feature_indices(), thread_count=1
        )
        hashed = _exported(self._model, pool)["features_info"]["cat_features_hash"]
        return {entry["value"] for entry in hashed if _key(entry["hash"]) in self._keys[position]} & set(
            words
        )


def _key(unsigned_hash: int) -> int:
    signed = unsigned_hash - 2**32 * (unsigned_hash >= 2**31)
    return _MULTIPLIER**2 * signed % 2**64


def _exported(model: Any, pool: Any = None) -> Any:
    with TemporaryDirectory() as folder:
        file = Path(folder, "model.json")
        model.save_model(str(file), format="json", pool=pool)
        return json.loads(file.read_bytes())
