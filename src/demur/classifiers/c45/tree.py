"""A finished C4.5 tree can be stored, predict, and be written as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from demur._core.arrays import Floats, Ints, shares_of
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur.classifiers.c45.walk import EPS, NONE, Columns, Draft
from demur.tables.encoding.encoded import Encoded


@stored("c45-tree", columns="n", thresholds="n", branches="n", children="s", counts="nk")
@dataclass(frozen=True)
class Tree:
    """Nodes come level by level from the root. A branch that no training row took has no node."""

    columns: np.ndarray
    """These are the columns that the nodes test, with -1 in a leaf."""
    thresholds: Floats
    """Numbers up to a node's threshold take branch 0, and others branch 1. Categories have NaN."""
    branches: np.ndarray
    """This is what leads from the parent to each node: 0, 1 or a category's code, rising among
    siblings."""
    children: Ints
    """The children of node i are the nodes from `children[i]` to before `children[i + 1]`."""
    counts: Floats
    """As nodes × classes, this holds the weight of the training rows."""
    laplace: bool

    def __post_init__(self) -> None:
        n_nodes = len(self.columns)
        first = self.children[:-1]
        stop = self.children[1:]
        if len(first) != n_nodes or stop[-1] != n_nodes:
            raise ValueError("The children are not those of these nodes.")
        # Each node then has one parent, which comes before it, so that every walk ends.
        is_sound = (first > np.arange(n_nodes)) & (stop >= first)
        if not (is_sound & (self.columns >= np.where(stop > first, 0, NONE))).all():
            raise ValueError("The nodes do not form a tree.")

    @classmethod
    def of(cls, draft: Draft, columns: Columns, laplace: bool) -> "Tree":
        kept, children = _level_order(draft)
        nodes = draft.nodes[kept]
        offsets = columns.offsets[nodes["column"]]
        has_cut = (nodes["column"] != NONE) & (nodes["cut"] != NONE)
        thresholds = np.full(len(nodes), np.nan)
        thresholds[has_cut] = columns.values[(offsets + nodes["cut"])[has_cut]]
        parents = np.repeat(np.arange(len(nodes)), np.diff(children))
        codes = nodes["branch"][1:]
        below_root = np.where(has_cut[parents], codes - 1, columns.values[offsets[parents] + codes])
        branches = np.append(0, below_root).astype(np.int64)
        tested = nodes["column"].copy()
        return cls(tested, thresholds, branches, children, draft.counts[kept], laplace)

    @cached_property
    def weights(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def distributions(self) -> Floats:
        counts = self.counts + (self.counts[0] > 0) if self.laplace else self.counts
        return shares_of(counts, axis=1)

    def probabilities(self, data: Encoded) -> Floats:
        if self.columns.max() >= len(data.levels):
            raise ValueError("The tree tests a column that the rows do not have.")
        result = np.zeros((len(data), self.counts.shape[1]))
        tests = (self.columns, self.thresholds, self.branches, self.children)
        stack = np.empty(len(self.columns), np.int64), np.empty(len(self.columns))
        values = np.ascontiguousarray(data.values)
        _predict(values, *tests, self.weights, self.distributions, *stack, result)
        return result

    def lines(
        self, columns: Sequence[tuple[str, Sequence[str] | None]], classes: Sequence[str]
    ) -> Iterator[str]:
        """Yield a line for each branch, from each column's name and categories."""
        if self.columns[0] == NONE:
            yield self._verdict(0, classes)
        pending = [(0, child, 0) for child in self._children_of(0)[::-1]]
        while pending:
            parent, node, depth = pending.pop()
            name, levels = columns[self.columns[parent]]
            branch = self.branches[node]
            if levels is None:
                test = f"{'>' if branch else '<='} {self.thresholds[parent]:.15g}"
            else:
                test = f"= {levels[branch]}"
            verdict = f": {self._verdict(node, classes)}" if self.columns[node] == NONE else ""
            yield f"{'|   ' * depth}{name} {test}{verdict}"
            pending += [(node, child, depth + 1) for child in self._children_of(node)[::-1]]

    def _children_of(self, node: int) -> range:
        return range(self.children[node], self.children[node + 1])

    def _verdict(self, node: int, classes: Sequence[str]) -> str:
        weight = self.weights[node]
        errors = self.weights[node] - self.counts[node].max()
        shown = (weight, errors) if errors > EPS else (weight,)
        sizes = "/".join(f"{round(size, 2):.15g}" for size in shown)
        return f"{classes[self.counts[node].argmax()]} ({sizes})"


def _level_order(draft: Draft) -> tuple[list[int], Ints]:
    """Give the nodes that are still in the tree and have weight, and where their children start."""
    nodes = draft.nodes[: draft.size[0]]
    first, following, weights = (
        nodes[f].tolist() for f in ("first_child", "next_sibling", "weight")
    )
    kept = [0]
    children = [1]
    for node in kept:
        child = first[node]
        while child != NONE:
            if weights[child] >= EPS:
                kept.append(child)
            child = following[child]
        children.append(len(kept))
    return kept, np.array(children)


@kernel(boundscheck=True)  # the arrays may come from a damaged file
def _predict(
    values: Floats,
    columns: Ints,
    thresholds: Floats,
    branches: Ints,
    children: Ints,
    weights: Floats,
    distributions: Floats,
    pending: Ints,
    shares: Floats,
    result: Floats,
) -> None:
    """A row stops where it has no branch to take, and takes all where its value is missing."""
    for row in range(len(values)):
        pending[0] = 0
        shares[0] = 1.0
        n_pending = 1
        while n_pending:
            n_pending -= 1
            node = pending[n_pending]
            share = shares[n_pending]
            low = children[node]
            high = children[node + 1]
            if low < high:
                value = values[row, columns[node]]
                threshold = thresholds[node]
                if value != value:
                    for child in range(low, high):
                        pending[n_pending] = child
                        shares[n_pending] = share * weights[child] / weights[node]
                        n_pending += 1
                    continue
                if threshold == threshold:
                    value = 0.0 if value <= threshold + EPS else 1.0
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if branches[middle] <= value else (low, middle)
                if branches[low] == value:
                    pending[n_pending] = low
                    n_pending += 1
                    continue
            for k in range(result.shape[1]):
                result[row, k] += share * distributions[node, k]
