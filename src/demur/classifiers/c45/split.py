"""C4.5 chooses the test with the best gain ratio among columns of at least average gain."""

from math import log2
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.c45.walk import (
    EPS,
    MISSING,
    NONE,
    ROW_BITS,
    ROW_MASK,
    Columns,
    Node,
    RankedRows,
    sort_rows,
)
from demur.tables.folds import Labels

LEAST_GAP = 1e-5  # no cut passes between closer values
GAIN_SLACK = 1e-3
NO_GAIN = -1.0  # of a column that offers no valid test: below any average
NO_TEST = (NO_GAIN, 0.0, NONE)


class Criterion(NamedTuple):
    """This holds the settings of the choice, and room to work in."""

    min_leaf: float
    n_classes: int
    """This counts the classes that have a training row."""
    averaged: Bools
    """For each column, this tells whether its gain counts toward the average."""
    spent: Bools
    """For each column, this tells whether a node above has a branch per category, so that it cannot
    split again."""
    xlogx: Floats
    """This holds x log2 x for whole numbers, which most weights are."""
    per_category: Floats
    """This is codes × classes, and all 0 between uses."""
    per_class: Floats
    per_column: Floats
    moved: Ints

    @classmethod
    def of(cls, rows: RankedRows, columns: Columns, labels: Labels, min_leaf: int) -> "Criterion":
        many_valued = np.zeros(len(rows.codes), bool)
        n_codes = np.diff(columns.offsets)
        many = 0.3 * len(labels) - EPS
        for j in np.flatnonzero(columns.categorical & (n_codes >= many)):
            many_valued[j] = np.count_nonzero(np.unique(rows.codes[j])) >= many
        whole = np.arange(len(labels) + 2.0)
        return cls(
            float(min_leaf),
            int(np.count_nonzero(labels.counts)),
            ~many_valued | many_valued.all(),
            np.zeros(len(n_codes), bool),
            whole * np.log2(np.maximum(whole, 1)),
            np.zeros((n_codes[columns.categorical].max(initial=0), labels.n_classes)),
            np.zeros((4, labels.n_classes)),
            np.zeros((3, len(n_codes))),
            np.zeros(labels.n_classes, np.int64),
        )


@kernel
def choose_test(
    rows: RankedRows, columns: Columns, criterion: Criterion, node: Node, counts: Floats
) -> None:
    """Set the column and cut of a leaf with these class weights, if any test is worth making."""
    gains = criterion.per_column[0]
    ratios = criterion.per_column[1]
    cuts = criterion.per_column[2]
    known = criterion.per_class[0]
    total_gain = 0.0
    n_averaged = 0
    node.cut = NONE
    for j in range(len(gains)):
        for k in range(len(counts)):
            known[k] = counts[k]  # the tests take away the rows that lack a value
        values = columns.values[columns.offsets[j] : columns.offsets[j + 1]]
        if criterion.spent[j]:
            gain, branch_terms, cut = NO_TEST
        elif columns.categorical[j]:
            gain, branch_terms, cut = _test_categories(rows, node, j, len(values), criterion)
        else:
            gain, branch_terms, cut = _test_cuts(rows, node, j, values, criterion)
        split_info = _h(node.weight, criterion.xlogx) - branch_terms
        gains[j] = gain
        cuts[j] = cut
        ratios[j] = gain * node.weight / split_info if split_info > EPS else 0.0
        if gain != NO_GAIN and criterion.averaged[j]:
            total_gain += gain
            n_averaged += 1
    best_ratio = 0.0
    for j in range(len(gains) if n_averaged else 0):
        if gains[j] >= total_gain / n_averaged - GAIN_SLACK and ratios[j] - best_ratio > EPS:
            best_ratio = ratios[j]
            node.column = j
            node.cut = np.int64(cuts[j])


@kernel
def _h(x: float, xlogx: Floats) -> float:
    """Give x log2 x. The information in class weights c is h(sum of c) - sum of h(c)."""
    if x < EPS:
        return 0.0
    whole = np.int64(x)
    return xlogx[np.uint64(whole)] if whole == x else x * log2(x)


@kernel
def _gain(information: float, known_weight: float, weight: float) -> float:
    """Dividing by all the weight, known or not, is the discount for missing values."""
    return information / weight if information * known_weight >= EPS * weight else 0.0


@kernel
def _test_categories(
    rows: RankedRows, node: Node, column: int, n_codes: int, criterion: Criterion
) -> tuple[float, float, int]:
    """Give the gain of a branch per category, the sum of h over the branches' weights, and no
    cut."""
    order = rows.order[node.start : node.end]
    codes = rows.codes[column]
    y = rows.y
    weights = rows.weights
    table = criterion.per_category
    known = criterion.per_class[0]
    xlogx = criterion.xlogx
    for i in range(len(order)):
        table[codes[order[i]], y[order[i]]] += weights[order[i]]
    information = branch_terms = known_weight = 0.0
    for k in range(len(known)):
        information -= _h(known[k] - table[MISSING, k], xlogx)
        table[MISSING, k] = 0.0
    n_large = 0
    weight = node.weight
    for i in range(min(n_codes, len(order))):  # a small node finds its codes through its rows
        code = i if n_codes <= len(order) else np.int64(codes[order[i]])
        branch_weight = 0.0
        for k in range(len(known)):
            information += _h(table[code, k], xlogx)
            branch_weight += table[code, k]
            table[code, k] = 0.0
        branch_terms += _h(branch_weight, xlogx)
        known_weight += branch_weight
        n_large += branch_weight > criterion.min_leaf - EPS
    if n_large < 2:
        return NO_TEST
    gain = _gain(information + _h(known_weight, xlogx) - branch_terms, known_weight, weight)
    return gain, branch_terms + _h(weight - known_weight, xlogx), NONE


@kernel
def _test_cuts(
    rows: RankedRows, node: Node, column: int, values: Floats, criterion: Criterion
) -> tuple[float, float, int]:
    """Give the gain of the best cut, the sum of h over its branches' weights, and the cut."""
    y = rows.y
    weights = rows.weights
    xlogx = criterion.xlogx
    moved = criterion.moved
    known = criterion.per_class[0]
    left = criterion.per_class[1]
    terms = criterion.per_class[2]
    is_moved = criterion.per_class[3]
    entries = sort_rows(rows, node, column)
    n_missing = 0
    while n_missing < len(entries) and entries[n_missing] >> ROW_BITS == MISSING:
        known[y[entries[n_missing] & ROW_MASK]] -= weights[entries[n_missing] & ROW_MASK]
        n_missing += 1
    entries = entries[n_missing:]
    weight = node.weight
    known_weight = 0.0
    for k in range(len(known)):
        left[k] = 0.0
        terms[k] = _h(known[k], xlogx)
        is_moved[k] = 0.0
        known_weight += known[k]
    least = 0.1 * known_weight / criterion.n_classes
    least = criterion.min_leaf if least < criterion.min_leaf + EPS else min(least, 25.0)
    if 2 * least - len(entries) > EPS:
        return NO_TEST

    class_terms = _h(known_weight, xlogx)
    left_weight = 0.0
    best_gain = 0.0
    best_terms = 0.0
    n_moved = n_cuts = best = 0
    for i in range(len(entries) - 1):
        row = entries[i] & ROW_MASK
        left[y[row]] += weights[row]
        left_weight += weights[row]
        if not is_moved[y[row]]:
            is_moved[y[row]] = 1.0
            moved[n_moved] = y[row]
            n_moved += 1
        code = entries[i] >> ROW_BITS
        next_code = entries[i + 1] >> ROW_BITS
        if code == next_code or not values[code] + LEAST_GAP < values[next_code]:
            continue
        if left_weight <= least - EPS or known_weight - left_weight <= least - EPS:
            continue
        while n_moved:  # only classes that had a row since the last cut have new terms
            n_moved -= 1
            k = moved[n_moved]
            term = _h(left[k], xlogx) + _h(known[k] - left[k], xlogx)
            class_terms += term - terms[k]
            terms[k] = term
            is_moved[k] = 0.0
        branch_terms = _h(left_weight, xlogx) + _h(known_weight - left_weight, xlogx)
        gain = _gain(class_terms - branch_terms, known_weight, weight)
        n_cuts += 1
        if gain - best_gain > EPS:
            best_gain = gain
            best_terms = branch_terms
            best = i

    gain = best_gain - log2(n_cuts) / weight if n_cuts else 0.0  # the cost of naming the cut
    if gain < EPS:
        return NO_TEST
    cut = _cut_between(values, entries[best] >> ROW_BITS, entries[best + 1] >> ROW_BITS)
    return gain, best_terms + _h(weight - known_weight, xlogx), cut


@kernel
def _cut_between(values: Floats, low: int, high: int) -> int:
    """Give the code of the whole table's largest value that is not above the middle of two
    codes'."""
    middle = values[low] / 2 + values[high] / 2
    while high - low > 1:
        code = (low + high) >> 1
        if values[code] - middle < EPS:
            low = code
        else:
            high = code
    return low
