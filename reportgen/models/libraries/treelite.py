"""Turn a treelite model into a flat forest."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.forest import Forest
from reportgen.core.model import Unsupported

# The codes of treelite's model format, version 4.
_NUMERIC, _CATEGORICAL = 1, 2
_LESS, _AT_MOST, _GREATER, _AT_LEAST = 2, 3, 4, 5

_Field = Callable[[str, DTypeLike], NDArray[Any]]


def flatten(model: Any) -> Forest:
    """The margins of a `treelite.Model`, before any link, with the mean of a forest folded into its leaves.

    Values are compared in float64, so the caller casts rows as the library does.
    """
    header = model.get_header_accessor().get_field
    trees = [model.get_tree_accessor(i) for i in range(model.num_tree)]
    if not trees:
        raise Unsupported("it has no trees")
    classes = header("num_class")
    if len(classes) > 1 and classes.max() > 1:
        raise Unsupported("it predicts the classes of several targets")
    sizes = np.array([tree.get_field("num_nodes")[0] for tree in trees], np.int64)
    if sizes.sum() > np.iinfo(np.int32).max:
        raise Unsupported("its trees have more than two billion nodes")

    def field(name: str, dtype: DTypeLike) -> NDArray[Any]:
        return np.concatenate([tree.get_field(name) for tree in trees], dtype=dtype, casting="unsafe")

    kind = field("node_type", np.int8)
    threshold, swapped = _thresholds(field, kind == _NUMERIC)
    categorical = kind == _CATEGORICAL
    code_set = np.full(len(kind), -1, np.int32)
    code_set[categorical] = np.arange(categorical.sum())
    code_starts, codes = _code_sets(trees if categorical.any() else [])
    if categorical.any():
        swapped |= categorical & field("category_list_right_child", bool)
    left, right = field("cleft", np.int32), field("cright", np.int32)
    left[swapped], right[swapped] = right[swapped], left[swapped]
    column = field("split_index", np.int32)
    if ((left >= 0) & ((column < 0) | (column >= model.num_feature))).any():
        raise Unsupported("its trees split on columns that it does not have")

    first_output = np.maximum(header("target_id"), 0) + np.maximum(header("class_id"), 0)
    value = _leaf_values(trees, field, left < 0, width=int(header("leaf_vector_shape").prod()))
    if header("average_tree_output")[0]:
        value /= np.repeat(np.bincount(first_output)[first_output], sizes)[:, None]
    return Forest(
        n_columns=int(model.num_feature),
        intercept=np.array(header("base_scores"), float),
        roots=(np.cumsum(sizes) - sizes).astype(np.int32),
        sizes=sizes.astype(np.int32),
        depths=np.array(model.get_tree_depth(), np.int32),
        first_output=first_output.astype(np.int32),
        left=left,
        right=right,
        column=column,
        threshold=threshold,
        missing_left=field("default_left", bool) ^ swapped,
        code_set=code_set,
        cover=np.concatenate([_cover(tree, size) for tree, size in zip(trees, sizes, strict=True)]),
        value=value,
        code_starts=code_starts,
        codes=codes,
    )


def _thresholds(field: _Field, numeric: Mask) -> tuple[Floats, Mask]:
    """Restate every test as `x <= threshold`, and say where that swaps the children."""
    operator, threshold = field("cmp", np.int8), field("threshold", float)
    if (numeric & (operator < _LESS)).any():
        raise Unsupported("its trees test numbers for equality")
    strict = numeric & ((operator == _LESS) | (operator == _AT_LEAST))
    with np.errstate(under="ignore", over="ignore"):
        threshold[strict] = np.nextafter(threshold[strict], -np.inf)
    return threshold, numeric & (operator >= _GREATER)


def _code_sets(trees: list[Any]) -> tuple[NDArray[np.int64], Floats]:
    sets = []
    for tree in trees:
        codes, begin, end = (tree.get_field(f"category_list{part}") for part in ("", "_begin", "_end"))
        nodes = np.flatnonzero(tree.get_field("node_type") == _CATEGORICAL)
        sets += [np.sort(codes[begin[node] : end[node]]) for node in nodes]
    return np.cumsum([0, *map(len, sets)], dtype=np.int64), np.concatenate([np.empty(0), *sets])


def _leaf_values(trees: list[Any], field: _Field, is_leaf: Mask, width: int) -> Floats:
    vectors = field("leaf_vector", float)
    if not len(vectors):
        return field("leaf_value", float)[:, None]
    lengths = [len(tree.get_field("leaf_vector")) for tree in trees]
    begins = [tree.get_field("leaf_vector_begin").astype(np.int64) for tree in trees]
    begin = np.concatenate(begins) + np.repeat(np.cumsum(lengths) - lengths, [len(b) for b in begins])
    value = np.zeros((len(is_leaf), width))
    value[is_leaf] = vectors.reshape(-1, width)[begin[is_leaf] // width]
    return value


def _cover(tree: Any, size: int) -> Floats:
    if size == 1:
        return np.ones(1)
    # A forest's row counts omit bootstrap repeats and sample weights, so the weights come first.
    for name in ("sum_hess", "data_count"):
        cover = np.asarray(tree.get_field(name), float)
        if len(cover) == size and cover.any() and np.isfinite(cover).all() and cover.min() >= 0:
            return cover
    raise Unsupported("its trees do not record how much training data took each branch")
