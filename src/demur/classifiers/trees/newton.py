"""A boosting round's tree is grown leaf by leaf, from histograms of the loss's derivatives."""

from typing import Any, NamedTuple

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.fitted.tree_sum import LEAF, GrownTree
from demur.classifiers.trees.bins import Bins, partition

_GRADIENT, _HESSIAN, _ROWS = range(3)
PENALTY = 0.3  # on a leaf's squared value
LARGEST_STEP = 1.0
"""No leaf moves a score by more. Newton's step for a class of share p starts at about 1 / p, and
with many classes or a rare one it would overshoot by more than later trees can mend."""
# A row is settled while its gradient is under both of these.
_SETTLED = 1e-3
_SETTLED_SHARE = 0.05  # of the mean, so that all settled rows together hold no more of the gradient
_LEAST_HESSIAN = 1e-3
_BLOCK = 8_192  # rows whose cells stay in the cache


class Table(NamedTuple):
    """Each binned row lists only the cells outside their column's commonest bin."""

    codes: np.ndarray
    edges: Floats
    firsts: Ints
    """This tells where each column starts in a histogram, and where the last one ends."""
    usual: Ints
    starts: Ints
    cells: np.ndarray

    @classmethod
    def of(cls, bins: Bins) -> "Table":
        firsts = np.append(0, bins.counts.cumsum())
        usual = np.array([np.bincount(codes).argmax() for codes in bins.codes], np.int64)
        is_listed = usual != bins.codes.T
        cells = (bins.codes.T + firsts[:-1].astype(np.uint32))[is_listed]
        starts = np.append(0, is_listed.sum(axis=1).cumsum())
        return cls(bins.codes, bins.edges, firsts, firsts[:-1] + usual, starts, cells)


@kernel
def grow_round(
    table: Table,
    train: np.ndarray,
    others: np.ndarray,
    y: Ints,
    scores: Floats,
    labels: Ints,
    *shape: Any,
) -> list[GrownTree]:
    """Grow a tree for each of the classes in `scores`, or for the second of two.

    `y` counts those.
    """
    chances = np.empty_like(scores)
    for row in train:
        top = -np.inf
        total = 0.0
        for k in range(len(scores)):
            top = max(top, scores[k, row])
        for k in range(len(scores)):
            chances[k, row] = np.exp(scores[k, row] - top)
            total += chances[k, row]
        for k in range(len(scores)):
            chances[k, row] /= total
    return [
        _grow_tree(table, train, others, chances[k], y, k, scores[k], labels[k], *shape)
        for k in range(int(len(labels) == 2), len(labels))
    ]


@kernel
def _grow_tree(
    table: Table,
    train: np.ndarray,
    others: np.ndarray,
    chances: Floats,
    y: Ints,
    k: int,
    scores: Floats,
    label: int,
    rate: float,
    least_rows: int,
    tried: int,
    histograms: Floats,
    random: np.random.Generator,
) -> GrownTree:
    """Grow a tree for the log loss of class `k`, and move the `scores` of the `train` rows and the
    `others`.

    Each node tries `tried` random columns. It may have as many leaves as there are `histograms`.
    """
    most = 2 * len(histograms) - 1
    rows, settled = _unsettled_and_settled(train, chances, y, k)
    column = np.full(most, LEAF, np.int32)
    threshold = np.zeros(most)
    children = np.zeros((most, 2), np.int32)
    spans = np.zeros((most, 2), np.int64)
    gains = np.zeros(most)
    cuts = np.zeros((most, 2), np.int64)
    sums = np.zeros((most, 3))
    slots = np.zeros(most, np.int64)
    order = np.arange(len(table.usual))
    spare = rows.copy()
    spans[0, 1] = len(rows)
    nodes = 1
    _fill(histograms[0], sums[0], table, rows, chances, y, k)
    while nodes < most:
        for node in range(max(nodes - 2, 0), nodes):
            histogram = histograms[slots[node]]
            total = sums[node]
            for turn in range(tried if sums[node, _ROWS] >= 2 * least_rows else 0):
                drawn = turn + int(random.random() * (len(order) - turn))
                order[turn], order[drawn] = order[drawn], order[turn]
                first = table.firsts[order[turn]]
                end = table.firsts[order[turn] + 1]
                gain, cut = _best_cut(histogram, first, end, total, least_rows)
                if gain > gains[node]:
                    gains[node] = gain
                    cuts[node, 0] = order[turn]
                    cuts[node, 1] = cut
        node = int(gains.argmax())
        if gains[node] <= 0:
            break
        start, end = spans[node]
        chosen, cut = cuts[node]
        column[node] = chosen
        threshold[node] = table.edges[chosen, cut]
        gains[node] = 0
        middle = start + partition(rows[start:end], table.codes[chosen], cut, spare)
        children[node, 0] = nodes - node
        children[node, 1] = nodes + 1 - node
        spans[nodes, 0] = start
        spans[nodes, 1] = middle
        spans[nodes + 1, 0] = middle
        spans[nodes + 1, 1] = end
        # The larger child's histogram is what the smaller one leaves of their parent's.
        small = nodes + (middle - start > end - middle)
        large = 2 * nodes + 1 - small
        nodes = nodes + 2
        slots[small] = nodes // 2
        slots[large] = slots[node]
        own = histograms[slots[small]]
        parents = histograms[slots[large]]
        _fill(own, sums[small], table, rows[spans[small, 0] : spans[small, 1]], chances, y, k)
        _subtract(parents.reshape(-1), own.reshape(-1))
        for part in range(3):
            sums[large, part] = sums[node, part] - sums[small, part]
    leaves = 0
    values = np.zeros(nodes, np.float32)
    counts = np.zeros(nodes, np.int32)
    outputs = np.empty(nodes // 2 + 1, np.float32)
    for node in range(nodes):
        if column[node] == LEAF:
            step = -rate * sums[node, _GRADIENT] / (sums[node, _HESSIAN] + PENALTY)
            values[node] = min(max(step, -LARGEST_STEP), LARGEST_STEP)
            counts[node] = 1
            outputs[leaves] = values[node]
            leaves = leaves + 1
            for row in rows[spans[node, 0] : spans[node, 1]]:
                scores[row] += values[node]
    _move(np.append(others, settled), table.codes, column, cuts, children, values, scores)
    labels = np.full(leaves, label, np.int32)
    return column[:nodes], threshold[:nodes], children[:nodes], counts, labels, outputs


@kernel
def _unsettled_and_settled(train: np.ndarray, chances: Floats, y: Ints, k: int) -> tuple:
    """Set apart the rows that have next to nothing left to teach about class `k`.

    This is weight trimming (Friedman, Hastie and Tibshirani, 2000). Among many classes it spares
    most rows of each tree. A row that a tree unsettles is back for the next.
    """
    total = 0.0
    for row in train:
        total += abs(float(chances[row]) - int(y[row] == k))
    least = min(_SETTLED, _SETTLED_SHARE * total / len(train))
    is_settled = np.empty(len(y), np.uint8)
    for row in train:
        is_settled[row] = abs(chances[row] - int(y[row] == k)) < least
    rows = train.copy()
    count = partition(rows, is_settled, 0, np.empty_like(rows))
    return rows[:count], rows[count:]


@kernel
def _move(
    others: np.ndarray,
    codes: np.ndarray,
    column: np.ndarray,
    cuts: Ints,
    children: np.ndarray,
    values: np.ndarray,
    scores: Floats,
) -> None:
    """Add the tree to these rows' scores. Splitting blocks of them is quicker than walking each."""
    spans = np.zeros((len(values), 2), np.int64)
    spare = np.empty(_BLOCK, np.uint32)
    for first in range(0, len(others), _BLOCK):
        rows = others[first : first + _BLOCK].copy()
        spans[0, 1] = len(rows)
        for node in range(len(values)):
            start = spans[node, 0]
            end = spans[node, 1]
            if column[node] == LEAF:
                for position in range(start, end):
                    scores[rows[position]] += values[node]
                continue
            middle = start + partition(rows[start:end], codes[column[node]], cuts[node, 1], spare)
            left = node + children[node, 0]
            spans[left, 0] = start
            spans[left, 1] = middle
            spans[left + 1, 0] = middle
            spans[left + 1, 1] = end


@kernel
def _fill(
    histogram: Floats,
    total: Floats,
    table: Table,
    rows: np.ndarray,
    chances: Floats,
    y: Ints,
    k: int,
) -> None:
    flat = histogram.reshape(-1)
    gradients = 0.0
    hessians = 0.0
    starts = table.starts
    cells = table.cells
    flat[:] = 0
    for row in rows:
        chance = float(chances[row])
        gradient = chance - int(y[row] == k)
        hessian = chance * (1 - chance)
        gradients = gradients + gradient
        hessians = hessians + hessian
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            cell = cells[entry]
            histogram[cell, _GRADIENT] += gradient
            histogram[cell, _HESSIAN] += hessian
            histogram[cell, _ROWS] += 1
    total[_GRADIENT] = gradients
    total[_HESSIAN] = hessians
    total[_ROWS] = len(rows)
    for column, usual in enumerate(table.usual):
        gradient = gradients
        hessian = hessians
        count = float(len(rows))
        for cell in range(np.uint64(table.firsts[column]), np.uint64(table.firsts[column + 1])):
            gradient -= histogram[cell, _GRADIENT]
            hessian = hessian - histogram[cell, _HESSIAN]
            count = count - histogram[cell, _ROWS]
        histogram[usual, _GRADIENT] = gradient
        histogram[usual, _HESSIAN] = hessian
        histogram[usual, _ROWS] = count


@kernel
def _subtract(values: Floats, others: Floats) -> None:
    for position in range(len(values)):  # Numba's `-=` would check for overlap, and copy
        values[position] -= others[position]


@kernel
def _best_cut(histogram: Floats, first: int, end: int, total: Floats, least_rows: int) -> tuple:
    """Give the largest fall in the loss's second-order estimate, and the last bin on the left."""
    gradient = hessian = rows = 0.0
    whole = total[_GRADIENT] ** 2 / (total[_HESSIAN] + PENALTY)
    best = whole
    cut = 0
    before = 0
    for code in range(end - first):
        cell = np.uint64(first + code)
        if not histogram[cell, _ROWS]:
            continue
        rest = total[_HESSIAN] - hessian
        if total[_ROWS] - rows < least_rows:
            break
        if rows >= least_rows and min(hessian, rest) >= _LEAST_HESSIAN:
            score = gradient**2 / (hessian + PENALTY)
            score += (total[_GRADIENT] - gradient) ** 2 / (rest + PENALTY)
            if score > best:
                best = score
                cut = (before + code - 1) // 2
        gradient += histogram[cell, _GRADIENT]
        hessian = hessian + histogram[cell, _HESSIAN]
        rows = rows + histogram[cell, _ROWS]
        before = code
    return best - whole, cut
