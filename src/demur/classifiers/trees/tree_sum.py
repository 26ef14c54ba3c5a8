"""Forests and boosted trees as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur._core.threads import thread_map

LEAF = -1
_ROWS_PER_TASK = 4096


class GrownTree(NamedTuple):
    """The fields of a `TreeSum`, for one tree. A row goes left up to the threshold."""

    column: np.ndarray
    threshold: Floats
    children: np.ndarray
    output_counts: np.ndarray
    output_classes: np.ndarray
    output_values: np.ndarray


@stored(
    "tree-sum",
    roots="t",
    column="n",
    threshold="n",
    children="nb",
    output_counts="n",
    output_classes="e",
    output_values="e",
)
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

    def __post_init__(self) -> None:
        ends = np.append(self.roots[1:], len(self.column))
        splits = self.column >= 0
        is_binary = np.count_nonzero(self.column == LEAF) == splits.sum() + len(self.roots)
        if self.roots[0] != 0 or not is_binary or self.column.min() < LEAF:
            raise ValueError("The nodes do not form trees.")
        # Each child comes after its parent in the same tree, so that every walk ends in a leaf.
        room = ends.repeat(ends - self.roots) - np.arange(len(self.column))
        left, right = self.children.T
        if ((np.minimum(left, right) < splits) | (np.maximum(left, right) >= room)).any():
            raise ValueError("The nodes do not form trees.")
        counts, classes = self.output_counts, self.output_classes
        if counts.min() < 0 or counts.sum() != len(classes):
            raise ValueError("The outputs are not those of these leaves.")
        if not 0 <= classes.min(initial=0) <= classes.max(initial=0) < self.n_classes:
            raise ValueError("An output's class is not among the classes.")

    @classmethod
    def of(cls, trees: Sequence[GrownTree], n_classes: int) -> "TreeSum":
        roots = np.cumsum([0, *(len(tree.column) for tree in trees[:-1])], dtype=np.int32)
        return cls(n_classes, roots, *map(np.concatenate, zip(*trees, strict=True)))

    def total(self, numbers: Floats) -> Floats:
        """Rows × classes: the sum of the leaves that each row reaches."""
        if numbers.shape[1] < self._width:
            raise ValueError("The trees test a column that the rows do not have.")
        totals = np.zeros((len(numbers), self.n_classes))
        nodes = self.roots, self.column, self.threshold, self.children
        leaves = self._output_starts, self.output_classes, self.output_values

        def add_up(start: int) -> None:
            rows = slice(start, start + _ROWS_PER_TASK)
            block = np.array(numbers[rows], np.float64, order="C")
            _add_leaves(block, *nodes, *leaves, totals[rows])

        thread_map(add_up, range(0, len(numbers), _ROWS_PER_TASK))
        return totals

    @cached_property
    def _width(self) -> int:
        return int(self.column.max()) + 1

    @cached_property
    def _output_starts(self) -> Ints:
        return np.append(0, self.output_counts.cumsum(dtype=np.int64))


@kernel
def partition(rows: np.ndarray, codes: np.ndarray, last_bin: int, spare: np.ndarray) -> int:
    """Put the rows up to `last_bin` first, each side in its order. Gives their count."""
    left = right = 0
    for row in rows:  # without a branch, which the processor could not foresee
        goes_left = codes[row] <= last_bin
        rows[left] = spare[right] = row
        left, right = left + goes_left, right + 1 - goes_left
    rows[left:] = spare[:right]
    return left


@kernel(boundscheck=True)
def _add_leaves(
    numbers: Floats,
    roots: Ints,
    column: Ints,
    threshold: Floats,
    children: Ints,
    output_starts: Ints,
    output_classes: Ints,
    output_values: Floats,
    totals: Floats,
) -> None:
    for root in roots:  # tree by tree, so that one tree stays in the cache
        for row in range(len(numbers)):
            node = root
            while column[node] != LEAF:
                node += children[node, int(numbers[row, column[node]] > threshold[node])]
            for entry in range(output_starts[node], output_starts[node + 1]):
                totals[row, output_classes[entry]] += output_values[entry]
