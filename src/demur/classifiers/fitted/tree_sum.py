"""Forests and boosted trees are stored as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from demur._core.arrays import Floats
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur._core.threads import thread_map

LEAF = -1
_ROWS_PER_TASK = 4096
_LANES = 8
_NODE = np.dtype([("next", "u4", 2), ("column", "u4"), ("threshold", "f4")], align=True)

GrownTree = tuple[np.ndarray, ...]
"""This holds one tree as the fields of a `TreeSum`, from `column` on."""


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
    """This holds many trees' nodes end to end, and their leaves' outputs as a sparse matrix."""

    n_classes: int
    roots: np.ndarray
    column: np.ndarray
    threshold: Floats
    """A row goes left up to this value."""
    children: np.ndarray
    """These are nodes × 2, counted from the node itself, which compresses well."""
    output_counts: np.ndarray
    output_classes: np.ndarray
    output_values: np.ndarray

    def __post_init__(self) -> None:
        """The walk checks no bounds, so all that it relies on is checked here."""
        counts = self.output_counts
        classes = self.output_classes
        positions = self.roots, self.column, self.children, counts, classes
        if any(array.dtype.kind != "i" for array in positions):
            raise ValueError("The nodes do not hold whole numbers.")
        ends = np.append(self.roots[1:], len(self.column))
        splits = self.column >= 0
        is_binary = np.count_nonzero(self.column == LEAF) == splits.sum() + len(self.roots)
        if self.roots[0] or (ends <= self.roots).any() or not is_binary or self.column.min() < LEAF:
            raise ValueError("The nodes do not form trees.")
        # Each child comes after its parent in the same tree, so that every walk ends in a leaf.
        room = ends.astype(np.int32).repeat(ends - self.roots)
        room -= np.arange(len(room), dtype=np.int32)
        left, right = self.children.T
        if ((np.minimum(left, right) < splits) | (np.maximum(left, right) >= room)).any():
            raise ValueError("The nodes do not form trees.")
        if not 0 <= counts.min() <= counts.max() <= len(classes) or counts.sum() != len(classes):
            raise ValueError("The outputs are not those of these leaves.")
        if not 0 <= classes.min(initial=0) <= classes.max(initial=0) < self.n_classes:
            raise ValueError("An output's class is not among the classes.")

    @classmethod
    def of(cls, trees: Sequence[GrownTree], n_classes: int) -> "TreeSum":
        """Join trees in the smallest types that decide alike, so that a file is quick to open."""
        roots = np.cumsum([0, *(len(column) for column, *_ in trees[:-1])], dtype=np.int32)
        column, threshold, *whole, values = map(np.concatenate, zip(*trees, strict=True))
        children, counts, classes = map(_narrow, whole)
        return cls(
            n_classes, roots, _narrow(column), _single(threshold), children, counts, classes, values
        )

    def total(self, numbers: Floats) -> Floats:
        """Give, as rows × classes, the sum of the leaves that each row, taken as float32,
        reaches."""
        if numbers.shape[1] < self._width:
            raise ValueError("The trees test a column that the rows do not have.")
        totals = np.zeros((len(numbers), self.n_classes))

        def add_up(start: int) -> None:
            rows = slice(start, start + _ROWS_PER_TASK)
            block = np.array(numbers[rows], np.float32, order="C")
            _add_leaves(block, *self._packed, totals[rows])

        thread_map(add_up, range(0, len(numbers), _ROWS_PER_TASK))
        return totals

    @cached_property
    def _width(self) -> int:
        return int(self.column.max()) + 1

    @cached_property
    def _packed(self) -> tuple[np.ndarray, ...]:
        """Pack four nodes to a cache line. A leaf leads to itself, and no position has a sign."""
        nodes = np.empty(len(self.column), _NODE)
        splits = self.column != LEAF
        for side, children in enumerate(self.children.T):
            nodes["next"][:, side] = children * splits + np.arange(len(nodes), dtype=np.int32)
        nodes["column"] = self.column * splits
        nodes["threshold"] = _single(self.threshold)
        starts = np.zeros(len(nodes) + 1, np.uint32)
        self.output_counts.cumsum(dtype=np.uint32, out=starts[1:])
        classes = self.output_classes.astype(np.uint32)
        return self.roots.astype(np.uint32), nodes, starts, classes, self.output_values


def _narrow(whole: np.ndarray) -> np.ndarray:
    return whole.astype(np.min_scalar_type(-1 - int(whole.max(initial=0))))


def _single(thresholds: np.ndarray) -> np.ndarray:
    """Round thresholds down, so that the same float32 values exceed them."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
    return np.nextafter(nearest, -np.inf, out=nearest, where=nearest > thresholds)


@kernel
def _add_leaves(
    numbers: np.ndarray,
    roots: np.ndarray,
    nodes: np.ndarray,
    output_starts: np.ndarray,
    output_classes: np.ndarray,
    output_values: np.ndarray,
    totals: Floats,
) -> None:
    """Several rows walk together and without a branch, so that their waits for memory overlap."""
    places = np.empty(_LANES, np.uint32)
    last = len(numbers) - 1
    for root in roots:  # tree by tree, so that one tree stays in the cache
        for first in range(0, len(numbers), _LANES):
            places[:] = root
            moved = 1
            while moved:
                moved = 0
                for lane in range(_LANES):
                    node = nodes[places[lane]]
                    row = np.uint64(min(first + lane, last))
                    following = node.next[np.uint64(numbers[row, node.column] > node.threshold)]
                    moved |= following ^ places[lane]
                    places[lane] = following
            for lane in range(min(_LANES, len(numbers) - first)):
                leaf = places[lane]
                row = np.uint64(first + lane)
                for entry in range(output_starts[leaf], output_starts[leaf + np.uint32(1)]):
                    totals[row, output_classes[entry]] += output_values[entry]
