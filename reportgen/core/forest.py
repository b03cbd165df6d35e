"""The trees of any library, in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Forest:
    """margins = intercept + the values of the leaves that a row reaches, one in each tree.

    A row goes left if its value is at most the threshold or, at a categorical split, rounds down to
    one of the codes. NaN goes where `missing_left` says.
    """

    n_columns: int
    intercept: Floats  # (outputs,)

    # One entry for each tree.
    roots: NDArray[np.int32]
    sizes: NDArray[np.int32]  # a tree's nodes follow its root
    depths: NDArray[np.int32]  # the most splits on a path
    first_output: NDArray[np.int32]  # a leaf's values go to this output and the next ones

    # One entry for each node.
    left: NDArray[np.int32]  # counted from the tree's root; negative at a leaf
    right: NDArray[np.int32]
    column: NDArray[np.int32]
    threshold: Floats
    missing_left: Mask
    code_set: NDArray[np.int32]  # negative unless the split is categorical
    cover: Floats  # the training weight that reached it
    value: Floats  # (nodes, 1), or (nodes, outputs) if leaves hold vectors

    # Set s is codes[code_starts[s] : code_starts[s + 1]], in rising order.
    code_starts: NDArray[np.int64]
    codes: Floats

    @property
    def n_outputs(self) -> int:
        return len(self.intercept)

    def for_output(self, output: int) -> "Forest":
        """The forest of one output alone."""
        width = self.value.shape[1]
        kept = (self.first_output <= output) & (output < self.first_output + width)
        return replace(
            self,
            intercept=self.intercept[[output]],
            roots=self.roots[kept],
            sizes=self.sizes[kept],
            depths=self.depths[kept],
            first_output=np.zeros(kept.sum(), np.int32),
            value=self.value if width == 1 else np.ascontiguousarray(self.value[:, [output]]),
        )

    def combined(self, factors: Floats) -> "Forest":
        """The forest whose margins are these margins @ `factors`."""
        value = np.zeros((len(self.value), factors.shape[1]))
        for root, size, first in zip(self.roots, self.sizes, self.first_output, strict=True):
            own = self.value[root : root + size]
            value[root : root + size] = (own[..., None] * factors[first : first + own.shape[1]]).sum(axis=1)
        intercept = (self.intercept[:, None] * factors).sum(axis=0)
        return replace(self, intercept=intercept, first_output=np.zeros_like(self.first_output), value=value)

    def scaled(self, factor: float) -> "Forest":
        """The forest whose margins are `factor` times these."""
        return replace(self, intercept=self.intercept * factor, value=self.value * factor)


def summed(
    forests: Sequence[Forest], first_columns: Sequence[int], n_columns: int, constant: Floats
) -> Forest:
    """The trees of forests whose leaves hold the same outputs. Each reads from its first column on."""
    parts: list[Forest] = []
    nodes = sets = codes = 0
    for forest, first in zip(forests, first_columns, strict=True):
        moved = replace(
            forest,
            roots=forest.roots + np.int32(nodes),
            column=forest.column + np.int32(first),
            code_set=np.where(forest.code_set < 0, forest.code_set, forest.code_set + np.int32(sets)),
            code_starts=forest.code_starts[1 if parts else 0 :] + codes,
        )
        parts.append(moved)
        nodes, sets, codes = (
            nodes + len(forest.left),
            sets + len(forest.code_starts) - 1,
            codes + len(forest.codes),
        )
    names = (field.name for field in fields(Forest) if field.name not in ("n_columns", "intercept"))
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return Forest(n_columns, sum((forest.intercept for forest in forests), constant), **arrays)
