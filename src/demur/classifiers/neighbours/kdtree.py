"""k-d trees over runs of points.

A tree's shape follows from the length of its run alone, and its boxes hold whatever points lie
there. So the order of the points decides how fast a search is, and never what it finds.
"""

from typing import NamedTuple

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.simd import Singles

SAMPLED_PAIRS = 16


class Nodes(NamedTuple):
    """The roots come first, one for each run, and every child comes after its parent."""

    start: Ints
    stop: Ints
    child: Ints
    """This is the first of two children, or 0 for a leaf."""


def nodes_over(run_lengths: Ints, leaf_size: int) -> Nodes:
    """Halve each run down to leaves, of which only a run's last is not full."""
    stop = np.cumsum(run_lengths)
    start = stop - run_lengths
    count = 0
    levels = []
    while len(start):
        split = stop - start > leaf_size
        count += len(start)
        levels.append((start, stop, np.where(split, count + 2 * np.cumsum(split) - 2, 0)))
        middle = start + ((stop - start - 1) // (2 * leaf_size) + 1) * leaf_size
        edges = np.array([start, middle, stop]).T[split]
        start = edges[:, :2].ravel()
        stop = edges[:, 1:].ravel()
    return Nodes(*map(np.concatenate, zip(*levels, strict=True)))


def tree_order(points: Floats, n_numbers: int, nodes: Nodes, order: Ints) -> Ints:
    """Rearrange `order` within its runs so that each node's points lie close together."""
    order = order.copy()
    _arrange(points, n_numbers, nodes, order, np.empty(len(order)), np.empty(points.shape[1]))
    return order


def boxes(values: Singles, nodes: Nodes) -> tuple[Singles, Singles]:
    """For each node and column, give the least and the greatest value."""
    low = np.full((len(nodes.start), values.shape[1]), np.inf, np.float32)
    high = -low
    _enclose(values, nodes, low, high)
    return low, high


@kernel
def _arrange(
    points: Floats, n_numbers: int, nodes: Nodes, order: Ints, keys: Floats, spreads: Floats
) -> None:
    for node in range(len(nodes.start)):
        if nodes.child[node]:
            start = nodes.start[node]
            stop = nodes.stop[node]
            column = _widest_column(points, n_numbers, order[start:stop], spreads)
            for at in range(start, stop):
                keys[at] = points[order[at], column]
            _partition(keys, order, start, stop - 1, nodes.stop[nodes.child[node]])


@kernel
def _widest_column(points: Floats, n_numbers: int, rows: Ints, spreads: Floats) -> int:
    """Give the column that adds most to the distances within a few pairs of the rows."""
    half = len(rows) // 2
    spreads[:] = 0
    for at in range(0, half, half // SAMPLED_PAIRS + 1):
        for column in range(len(spreads)):
            square = (points[rows[at], column] - points[rows[at + half], column]) ** 2
            spreads[column] += square if column < n_numbers else min(square, 1.0)
    widest = 0
    for column in range(len(spreads)):
        if spreads[column] > spreads[widest]:
            widest = column
    return widest


@kernel
def _partition(keys: Floats, order: Ints, first: int, last: int, middle: int) -> None:
    """Do Hoare's selection. Afterwards, no key before `middle` is above one from there on."""
    while first < last:
        pivot = keys[middle]
        left = first
        right = last
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left = left + 1
                right = right - 1
        if right < middle:
            first = left
        if middle < left:
            last = right


@kernel
def _enclose(values: Singles, nodes: Nodes, low: Singles, high: Singles) -> None:
    for node in range(len(low) - 1, -1, -1):
        child = nodes.child[node]
        lows, highs = (low, high) if child else (values, values)
        first, stop = (child, child + 2) if child else (nodes.start[node], nodes.stop[node])
        for part in range(first, stop):
            for column in range(values.shape[1]):
                low[node, column] = min(low[node, column], lows[part, column])
                high[node, column] = max(high[node, column], highs[part, column])
