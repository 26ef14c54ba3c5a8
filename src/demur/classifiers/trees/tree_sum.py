"""Forests and boosted trees as plain arrays, which outlive the library that grew them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur._core.threads import thread_map

LEAF = -1
_ROWS_PER_TASK = 4096


@dataclass(frozen=True)
class GrownTree:
    """Nodes with the root first. A row goes left where its value is at most the threshold."""

    column: Ints
    """LEAF for a leaf."""
    threshold: Floats
    left: Ints
    right: Ints
    output: csr_array
    """Nodes × classes: what a leaf adds. Empty for the other nodes."""


@stored("tree-sum")
@dataclass(frozen=True)
class TreeSum:
    """The nodes of many trees end to end, and their leaves' outputs as a sparse matrix."""

    n_classes: int
    roots: np.ndarray
    column: np.ndarray
    threshold: Floats
    children: np.ndarray
    """Nodes × 2, counted from the node itself, which compresses well."""
    output_counts: np.ndarray
    output_classes: np.ndarray
    output_values: np.ndarray

    @classmethod
    def of(cls, trees: Sequence[GrownTree]) -> "TreeSum":
        column = np.concatenate([tree.column for tree in trees])
        splits = column != LEAF
        children = [np.stack([t.left, t.right]) - np.arange(len(t.left)) for t in trees]
        output = vstack([tree.output for tree in trees], format="csr")
        return cls(
            output.shape[1],
            np.cumsum([0, *(len(tree.column) for tree in trees[:-1])], dtype=np.int32),
            column.astype(np.int32),
            np.where(splits, np.concatenate([tree.threshold for tree in trees]), 0),
            np.ascontiguousarray((np.hstack(children) * splits).T, dtype=np.int32),
            np.diff(output.indptr).astype(np.int32),
            output.indices.astype(np.int32),
            output.data.astype(np.float32),
        )

    def total(self, numbers: Floats) -> Floats:
        """Rows × classes: the sum of the leaves that each row reaches."""
        totals = np.zeros((len(numbers), self.n_classes))
        nodes = self.roots, self.column, self.threshold, self.children
        outputs = self.output_counts.cumsum(dtype=np.int64), self.output_counts
        leaves = *outputs, self.output_classes, self.output_values

        def add_up(start: int) -> None:
            rows = slice(start, start + _ROWS_PER_TASK)
            block = np.array(numbers[rows], np.float64, order="C")
            _add_leaves(block, *nodes, *leaves, totals[rows])

        thread_map(add_up, range(0, len(numbers), _ROWS_PER_TASK))
        return totals


@kernel(boundscheck=True)
def _add_leaves(
    numbers: Floats,
    roots: Ints,
    column: Ints,
    threshold: Floats,
    children: Ints,
    output_ends: Ints,
    output_counts: Ints,
    output_classes: Ints,
    output_values: Floats,
    totals: Floats,
) -> None:
    for root in roots:  # tree by tree, so that one tree stays in the cache
        for row in range(len(numbers)):
            node = root
            while column[node] != LEAF:
                node += children[node, int(numbers[row, column[node]] > threshold[node])]
            for entry in range(output_ends[node] - output_counts[node], output_ends[node]):
                totals[row, output_classes[entry]] += output_values[entry]
