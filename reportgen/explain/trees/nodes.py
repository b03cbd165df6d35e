"""A forest and its rows as the kernels read them. Kernels check no bounds, so shapes are checked here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask
from reportgen.core.forest import Forest
from reportgen.explain.trees import simd
from reportgen.explain.trees.compiling import inlined

Ints = NDArray[np.int64]
ColumnInputs = NDArray[np.intp]
Split = tuple[float, bool, Floats, int, int]  # threshold, missing_left, and its range of the codes


class Nodes(NamedTuple):
    """The arrays of a `Forest` that say where a row goes."""

    left: NDArray[np.int32]
    right: NDArray[np.int32]
    column: NDArray[np.int32]
    threshold: Floats
    missing_left: Mask
    code_set: NDArray[np.int32]
    code_starts: Ints
    codes: Floats


def nodes_of(forest: Forest) -> Nodes:
    return Nodes(*(getattr(forest, name) for name in Nodes._fields))


def tree_table(forest: Forest) -> Ints:
    """For each tree, its root and its first output."""
    return np.column_stack([forest.roots, forest.first_output]).astype(np.int64)


def depth_of(forest: Forest) -> int:
    return int(forest.depths.max(initial=0))


def checked_column_inputs(forest: Forest, column_inputs: ColumnInputs, n_inputs: int | None = None) -> Ints:
    players = np.array(column_inputs, np.int64)
    if players.shape != (forest.n_columns,) or players.min(initial=0) < 0:
        raise ValueError(f"Expected an input for each of {forest.n_columns} columns.")
    if n_inputs is not None and players.max(initial=-1) >= n_inputs:
        raise ValueError(f"Expected inputs below {n_inputs}.")
    return players


def checked_rows(forest: Forest, rows: Floats) -> Floats:
    if rows.shape[1:] != (forest.n_columns,):
        raise ValueError(f"Expected rows of {forest.n_columns} columns, not the shape {rows.shape}.")
    return rows


def row_shares(rows: Floats, weights: Floats) -> Floats:
    """Each row's part in a mean."""
    if weights.shape != (len(rows),) or not weights.sum() > 0:
        raise ValueError("Expected at least one row, and a weight for each.")
    return np.asarray(weights / weights.sum())


def by_column(rows: Floats, length: int) -> Floats:
    """Rows as (columns, length), padded with zeros."""
    columns = simd.aligned_zeros(rows.shape[1], length)
    columns[:, : len(rows)] = rows.T
    return columns


@inlined
def split_at(nodes: Nodes, node: int) -> Split:
    """Read a split once, so that loops keep it in registers."""
    code_set = nodes.code_set[node]
    first, end = (nodes.code_starts[code_set], nodes.code_starts[code_set + 1]) if code_set >= 0 else (-1, -1)
    return nodes.threshold[node], nodes.missing_left[node], nodes.codes, first, end


@inlined
def goes_left(split: Split, value: float) -> bool:
    threshold, missing_left, codes, first, end = split
    if first < 0:
        passes = value <= threshold
    else:  # a binary search whose branches do not depend on the value
        count = end - first
        while count > 1:
            half = count >> 1
            first += half if codes[first + half] <= value else 0
            count -= half
        passes = count == 1 and codes[first] == np.floor(value)
    return passes | (missing_left & (value != value))


@inlined
def vector_goes_left(split: Split, values: Any) -> Any:
    """`goes_left` for a vector of values, as a mask."""
    threshold, missing_left, codes, first, end = split
    if first < 0:
        mask = simd.at_most(values, threshold)
    else:
        mask, whole = 0, simd.floor(values)
        for code in codes[first:end]:
            mask |= simd.equal(whole, code)
    return mask | ~simd.equal(values, values) if missing_left else mask


@inlined
def left_share(cover: Floats, left: int, right: int) -> float:
    """The share of training weight that went left; a half if none came this way."""
    total = cover[left] + cover[right]
    return float(cover[left] / total) if total > 0 else 0.5
