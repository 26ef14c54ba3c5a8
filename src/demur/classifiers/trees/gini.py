"""A forest's tree is grown by Gini's impurity among a few random columns.

A node's rows stay in the order of their classes. So a class's weight is a sum over a run of rows,
and the classes that a node lacks cost it nothing.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.fitted.tree_sum import LEAF, GrownTree
from demur.classifiers.trees.bins import MOST_BINS, partition

_NONE = -1
_END, _LABEL, _TOTAL, _LEFT = range(4)  # what is kept of each run


@kernel
def grow_tree(
    codes: np.ndarray,
    edges: Floats,
    y: Ints,
    weights: Ints,
    tried: int,
    least_weight: int,
    is_random: bool,
    random: np.random.Generator,
) -> GrownTree:
    """Grow a tree for a sorted `y`.

    Each node tries `tried` columns, and more while none varies. `is_random` draws each column's
    threshold, as extremely randomised trees do, where others search for the best.
    """
    rows = np.flatnonzero(weights).astype(np.uint32)
    spare = np.empty_like(rows)
    most = 2 * len(rows)
    column = np.full(most, LEAF, np.int32)
    threshold = np.zeros(most)
    children = np.zeros((most, 2), np.int32)
    counts = np.zeros(most, np.int32)
    classes = np.empty(len(rows), np.int32)
    shares = np.empty(len(rows), np.float32)
    values = np.empty(len(rows), np.uint8)
    own = np.empty(len(rows), np.int32)
    runs = np.empty((4, y[-1] + 1), np.int64)
    order = np.arange(len(codes))
    histogram = np.zeros(MOST_BINS * (y[-1] + 1), np.int32)
    filled = np.zeros(MOST_BINS // 64, np.uint64)
    waiting = [(0, len(rows), _NONE, 0)]
    nodes = 0
    entries = 0
    while waiting:
        start, end, parent, constant = waiting.pop()
        here = rows[start:end]
        node = nodes
        nodes = nodes + 1
        if parent != _NONE:
            children[parent, 0] = 1
            children[parent, 1] = node - parent
        present, weight = _find_runs(here, y, weights, own, runs)
        # `order` starts with the columns known to be constant here, and ends with those tried.
        undrawn = constant
        untried = len(order)
        turn = 0
        best = 0.0
        last_bin = 0
        may_split = present > 1 and weight >= 2 * least_weight
        while may_split and constant < untried and (turn < tried or not best):
            turn += 1
            drawn = constant - undrawn + int(random.random() * (undrawn + untried - constant))
            if drawn < constant:
                undrawn -= 1
                continue
            candidate = order[drawn]
            low, high = _gather(here, codes, candidate, values)
            place = constant if low == high else untried - 1
            order[drawn] = order[place]
            order[place] = candidate
            constant = constant + (low == high)
            untried = untried - (low != high)
            if low == high:
                continue
            if is_random or high - low == 1:
                cut = _random_bin(edges, candidate, low, high, random.random())
                _weigh_left(values, own, cut, runs, present)
                purity = _purity(runs, present, least_weight)
            else:
                purity, cut = _best_cut(values, own, runs, present, histogram, filled, least_weight)
            if purity > best:
                best = purity
                last_bin = cut
                column[node] = candidate
        if column[node] == LEAF:
            for run in range(present):
                classes[entries + run] = runs[_LABEL, run]
                shares[entries + run] = runs[_TOTAL, run] / weight
            entries = entries + present
            counts[node] = present
            continue
        threshold[node] = edges[column[node], last_bin]
        middle = start + partition(here, codes[column[node]], last_bin, spare)
        waiting.append((middle, end, node, constant))
        waiting.append((start, middle, _NONE, constant))  # next, so that it follows its parent
    return (
        column[:nodes].copy(),
        threshold[:nodes].copy(),
        children[:nodes].copy(),
        counts[:nodes].copy(),
        classes[:entries].copy(),
        shares[:entries].copy(),
    )


@kernel
def _find_runs(rows: np.ndarray, y: Ints, weights: Ints, own: np.ndarray, runs: Ints) -> tuple:
    """Give the runs' count and weight, and leave the rows' weights in `own`."""
    run = -1
    label = _NONE
    total = 0
    weight = 0
    for position in range(len(rows)):
        row = rows[position]
        if y[row] != label:
            run = run + 1
            label = y[row]
            total = 0
        own[position] = weights[row]
        total = total + weights[row]
        weight = weight + weights[row]
        runs[_END, run] = position + 1
        runs[_LABEL, run] = label
        runs[_TOTAL, run] = total
    return run + 1, weight


@kernel
def _gather(rows: np.ndarray, codes: np.ndarray, column: int, values: np.ndarray) -> tuple:
    """Put the rows' bins side by side. Give the first bin that has any, and the last."""
    low = MOST_BINS
    high = 0
    for position in range(len(rows)):
        values[position] = code = codes[column, rows[position]]
        low = min(low, code)
        high = max(high, code)
    return low, high


@kernel
def _random_bin(edges: Floats, column: int, low: int, high: int, draw: float) -> int:
    """Draw uniformly in the values, not in their ranks."""
    if high - low < 2:
        return low
    first = edges[column, low]
    last = edges[column, high - 1]
    margin = (last - first) / (high - low - 1) / 2
    value = first - 2 * margin + draw * (last - first + 2 * margin)
    size = high - low
    while size > 1:  # a binary search without branches
        low += (edges[column, low + size // 2 - 1] < value) * (size // 2)
        size -= size // 2
    return low


@kernel
def _weigh_left(values: np.ndarray, own: np.ndarray, cut: int, runs: Ints, present: int) -> None:
    start = np.uint64(0)
    for run in range(present):
        left = 0
        end = np.uint64(runs[_END, run])
        for position in range(start, end):
            left += own[position] * (values[position] <= cut)
        runs[_LEFT, run] = left
        start = end


@kernel
def _purity(runs: Ints, present: int, least_weight: int) -> float:
    """Give the sum over both sides of their classes' squared weights over their weight, or 0 where
    a side is too light."""
    squares_left = squares_right = weight_left = weight_right = 0
    for run in range(present):
        left = runs[_LEFT, run]
        right = runs[_TOTAL, run] - runs[_LEFT, run]
        squares_left = squares_left + left * left
        weight_left = weight_left + left
        squares_right = squares_right + right * right
        weight_right = weight_right + right
    if min(weight_left, weight_right) < least_weight:
        return 0.0
    return squares_left / weight_left + squares_right / weight_right


@kernel
def _best_cut(
    values: np.ndarray,
    own: np.ndarray,
    runs: Ints,
    present: int,
    histogram: np.ndarray,
    filled: np.ndarray,
    least_weight: int,
) -> tuple:
    """Give the largest purity, and its last bin on the left.

    `filled` has a bit for each bin with rows, and it and `histogram` are left empty.
    """
    start = np.uint64(0)
    one = np.uint64(1)
    for run in range(present):
        end = np.uint64(runs[_END, run])
        for position in range(start, end):
            code = values[position]
            histogram[np.uint64(code * present + run)] += own[position]
            filled[code >> 6] |= one << np.uint64(code & 63)
        runs[_LEFT, run] = 0
        start = end
    best = 0.0
    cut = 0
    before = 0
    for word in range(len(filled)):
        bits = filled[word]
        filled[word] = 0
        while bits:
            lowest: int = trailing_zeros(bits)  # type: ignore[call-arg]
            code = 64 * word + np.int64(lowest)
            bits = bits & (bits - one)
            purity = _purity(runs, present, least_weight)
            if purity > best:
                best = purity
                cut = (before + code - 1) // 2
            for run in range(present):
                cell = np.uint64(code * present + run)
                runs[_LEFT, run] = runs[_LEFT, run] + histogram[cell]
                histogram[cell] = 0
            before = code
    return best, cut
