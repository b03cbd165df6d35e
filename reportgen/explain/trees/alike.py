"""Margins of rows that resemble their neighbours, as those of a curve or of a SHAP walk do.

A block of rows goes down each tree as one mask, and parts only where its rows disagree.
"""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.forest import Forest
from reportgen.explain.trees import simd
from reportgen.explain.trees.compiling import kernel
from reportgen.explain.trees.nodes import (
    Ints,
    Nodes,
    checked_rows,
    depth_of,
    nodes_of,
    split_at,
    tree_table,
    vector_goes_left,
)
from reportgen.explain.trees.tasks import kernel_calls

_BLOCK = 64  # rows, one for each bit of a mask
_VECTOR_BITS = 2**simd.WIDTH - 1


def margins_of_alike(forest: Forest, X: Floats) -> Floats:
    """(rows, outputs), for any rows."""
    count = -(-len(checked_rows(forest, X)) // _BLOCK)
    blocks = simd.aligned_zeros(count, forest.n_columns, _BLOCK)
    padded = np.pad(X, ((0, count * _BLOCK - len(X)), (0, 0)), mode="edge")
    blocks[:] = padded.reshape(count, _BLOCK, -1).swapaxes(1, 2)
    sums = simd.aligned_zeros(count, forest.n_outputs, _BLOCK)
    trees, nodes, waiting = (
        tree_table(forest),
        nodes_of(forest),
        np.zeros((depth_of(forest) + 2, 2), np.int64),
    )
    for call in kernel_calls(forest):
        _descend(trees[call], nodes, forest.value, blocks, waiting, sums)
    return np.asarray(sums.swapaxes(1, 2).reshape(-1, forest.n_outputs)[: len(X)] + forest.intercept)


@kernel
def _descend(trees: Ints, nodes: Nodes, value: Floats, blocks: Floats, waiting: Ints, sums: Floats) -> None:
    for block in range(len(blocks)):
        for tree in range(len(trees)):
            root, first_output = trees[tree, 0], trees[tree, 1]
            waiting[0, 0], waiting[0, 1], top = root, -1, 1
            while top:
                top -= 1
                node, mask = np.uint64(waiting[top, 0]), waiting[top, 1]
                while nodes.left[node] >= 0:
                    split, left = split_at(nodes, node), 0  # type: ignore[arg-type]
                    start = (block * blocks.shape[1] + nodes.column[node]) * _BLOCK
                    for row in range(0, _BLOCK, simd.WIDTH):
                        left |= (
                            vector_goes_left(split, simd.load(blocks, start + row)) & _VECTOR_BITS
                        ) << row
                    left &= mask
                    # Written whether or not it is needed, since a branch could not be predicted.
                    waiting[top, 0], waiting[top, 1] = root + nodes.right[node], mask ^ left
                    top += (left != 0) & (left != mask)
                    node = np.uint64(root + (nodes.left[node] if left else nodes.right[node]))
                    mask = left if left else mask
                for output in range(value.shape[1]):
                    start = (block * sums.shape[1] + first_output + output) * _BLOCK
                    for row in range(0, _BLOCK, simd.WIDTH):
                        added = simd.where(mask >> row, value[node, output], 0.0)
                        simd.store(sums, start + row, simd.load(sums, start + row) + added)
