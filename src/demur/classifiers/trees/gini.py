"""Growing one tree of a forest, by Gini's impurity among a few random columns."""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.trees.bins import MOST_BINS
from demur.classifiers.trees.tree_sum import LEAF, GrownTree, partition

_NONE = -1


@kernel
def grow_tree(
    codes: np.ndarray,
    edges: Floats,
    y: Ints,
    weights: Floats,
    tried: int,
    least_rows: int,
    is_random: bool,
    random: np.random.Generator,
) -> GrownTree:
    """Each node tries `tried` columns, and more while none varies. `is_random` draws each
    column's threshold, as extremely randomised trees do, where others search for the best.
    """
    rows = np.flatnonzero(weights).astype(np.int32)
    spare, most = np.empty_like(rows), 2 * len(rows)
    column, threshold = np.full(most, LEAF, np.int32), np.zeros(most)
    children, counts = np.zeros((most, 2), np.int32), np.zeros(most, np.int32)
    classes, shares = np.empty(len(rows), np.int32), np.empty(len(rows), np.float32)
    total, left = np.zeros(y.max() + 1), np.zeros(y.max() + 1)
    order, heads = np.arange(len(codes)), np.full(MOST_BINS, _NONE, np.int32)
    waiting, nodes, entries = [(0, len(rows), _NONE, 0)], 0, 0
    while waiting:
        start, end, parent, constant = waiting.pop()
        own, node, nodes = rows[start:end], nodes, nodes + 1
        if parent != _NONE:
            children[parent, 0], children[parent, 1] = 1, node - parent
        total[:] = 0
        for row in own:
            total[y[row]] += weights[row]
        weight, best, last_bin = total.sum(), 0.0, 0
        # `order` starts with the columns known to be constant here, and ends with those tried.
        undrawn, untried, turn = constant, len(order), 0
        may_split = total.max() < weight and len(own) >= 2 * least_rows
        while may_split and constant < untried and (turn < tried or not best):
            turn += 1
            drawn = constant - undrawn + int(random.random() * (undrawn + untried - constant))
            if drawn < constant:
                undrawn -= 1
                continue
            candidate = order[drawn]
            low, high = _chain(own, codes[candidate], heads, spare)
            place = constant if low == high else untried - 1
            order[drawn], order[place] = order[place], candidate
            constant, untried = constant + (low == high), untried - (low != high)
            only = _random_bin(edges[candidate], low, high, random.random()) if is_random else _NONE
            purity, cut = _best_cut(
                own, y, weights, total, left, heads, spare, low, high, only, least_rows
            )
            if purity > best:
                best, last_bin, column[node] = purity, cut, candidate
        if column[node] == LEAF:
            for label in range(len(total)):
                if total[label]:
                    classes[entries], shares[entries] = label, total[label] / weight
                    entries, counts[node] = entries + 1, counts[node] + 1
            continue
        threshold[node] = edges[column[node], last_bin]
        middle = start + partition(own, codes[column[node]], last_bin, spare)
        waiting.append((middle, end, node, constant))
        waiting.append((start, middle, _NONE, constant))  # next, so that it follows its parent
    return GrownTree(
        column[:nodes].copy(),
        threshold[:nodes].copy(),
        children[:nodes].copy(),
        counts[:nodes].copy(),
        classes[:entries].copy(),
        shares[:entries].copy(),
    )


@kernel
def _chain(rows: np.ndarray, codes: np.ndarray, heads: np.ndarray, links: np.ndarray) -> tuple:
    """Link the positions of each bin's rows. Gives the first bin that has any, and the last."""
    low, high = MOST_BINS, 0
    for position in range(len(rows)):
        code = int(codes[rows[position]])
        links[position], heads[code] = heads[code], position
        low, high = min(low, code), max(high, code)
    return low, high


@kernel
def _random_bin(edges: Floats, low: int, high: int, draw: float) -> int:
    """Uniform in the values, not in their ranks."""
    if high - low < 2:
        return low
    first, last = edges[low], edges[high - 1]
    margin = (last - first) / (high - low - 1) / 2
    value = first - 2 * margin + draw * (last - first + 2 * margin)
    return low + np.searchsorted(edges[low : high - 1], value)


@kernel
def _best_cut(
    rows: np.ndarray,
    y: Ints,
    weights: Floats,
    total: Floats,
    left: Floats,
    heads: np.ndarray,
    links: np.ndarray,
    low: int,
    high: int,
    only: int,
    least_rows: int,
) -> tuple:
    """The largest sum over both sides of their classes' squared weights over their weight, and the
    last bin on the left. It is 0 where there is no cut. `heads` is left empty.
    """
    squares_left = squares_right = weight_left = weight = best = 0.0
    for label in range(len(total)):
        left[label], squares_right = 0, squares_right + total[label] ** 2
        weight += total[label]
    count, cut, before = 0, 0, low
    for code in range(low, high + 1):
        position, heads[code] = heads[code], _NONE
        if position == _NONE:
            continue
        is_allowed = only == _NONE or before <= only < code
        if is_allowed and least_rows <= count <= len(rows) - least_rows:
            purity = squares_left / weight_left + squares_right / (weight - weight_left)
            if purity > best:
                best, cut = purity, (before + code - 1) // 2 if only == _NONE else only
        if code == high or _NONE < only < code:
            heads[code : high + 1] = _NONE
            break
        while position != _NONE:
            label, own = y[rows[position]], weights[rows[position]]
            squares_left += own * (2 * left[label] + own)
            squares_right -= own * (2 * (total[label] - left[label]) - own)
            left[label], weight_left, count = left[label] + own, weight_left + own, count + 1
            position = links[position]
        before = code
    return best, cut
