"""TCMNN's strangeness is the mean distance to a class's k nearest, over that to the others'.

A row's neighbours on one side (its class, or the others) are kept as three numbers, from which the
mean follows with or without a newcomer: the sum of the nearest k - 1 distances, how many of those
there are, and the k-th distance, which is infinite if there is none.

A p-value is then a binary search in the sorted strangeness values, corrected for the rows whose
k-th distance the new row beats.
"""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.simd import (
    WIDTH,
    Singles,
    Words,
    at_most,
    empty_vectors,
    load,
    lowest_bit,
    spread,
)
from demur.classifiers.neighbours.distance import distance
from demur.classifiers.neighbours.search import Neighbourhoods

SAME = 0
OTHER = 1
SUM = 0
COUNT = 1
KTH = 2


def trial_sides(nearest: Floats, k: int) -> Floats:
    """Give rows × trial classes × 2 sides × 3 numbers, from the least distances to each class."""
    n_rows, n_classes, _ = nearest.shape
    sides = np.zeros((n_rows, n_classes, 2, 3))
    _fill_sides(nearest, k, sides, np.empty(n_classes, np.int64))
    return sides


def strangeness_of(sides: Floats) -> Floats:
    strangeness = np.empty(sides.shape[:-2])
    _fill_strangeness(sides.reshape(-1, 2, 3), strangeness.reshape(-1))
    return strangeness


def ceilings_of(sides: Floats) -> Floats:
    """Give the strangest that each row can be, with or without a newcomer of another class."""
    touched = sides.copy()
    touched[:, OTHER, KTH] = 0
    return np.maximum(strangeness_of(sides), strangeness_of(touched))


def without_itself(nearest: Floats, y: Ints) -> Floats:
    """From training rows' k + 1 least distances to each class, take the k least to the other
    rows."""
    others = nearest[:, :, :-1].copy()
    rows = np.arange(len(y))
    others[rows, y] = nearest[rows, y, 1:]
    return others


def change_in_count(
    found: Neighbourhoods, sides: Floats, ceilings: Floats, thresholds: Floats, own_class: bool
) -> Ints:
    """Tell, as queries × trial classes, how many more training rows reach the threshold of
    strangeness once the query is among their neighbours. With `own_class`, only the trial class's
    rows count."""
    reference = found.reference
    change = np.zeros(thresholds.shape, np.int64)
    lowest = empty_vectors(-(-len(thresholds) // WIDTH) * reference.n_classes)
    lowest[:] = np.inf
    _recount(
        found.within,
        found.queries,
        reference.points,
        reference.metric.n_numbers,
        reference.classes,
        reference.counts,
        sides,
        ceilings,
        thresholds,
        own_class,
        lowest,
        change,
    )
    return change


@kernel(forceinline=True)
def _mean(sides: Floats, row: int, side: int, newcomer: float) -> float:
    """The mean is infinite where there is no neighbour at all."""
    total = sides[row, side, SUM]
    count = sides[row, side, COUNT]
    last = min(sides[row, side, KTH], newcomer)
    if last < np.inf:
        return (total + last) / (count + 1)
    return total / count if count else np.inf


@kernel(forceinline=True)
def _ratio(same: float, other: float) -> float:
    if same == np.inf:
        return np.inf
    return 1.0 if same == other else same / other


@kernel
def _fill_strangeness(sides: Floats, strangeness: Floats) -> None:
    for row in range(len(sides)):
        same = _mean(sides, row, SAME, np.inf)
        other = _mean(sides, row, OTHER, np.inf)
        strangeness[row] = _ratio(same, other)


@kernel(forceinline=True)
def _add(sides: Floats, row: int, trial: int, side: int, value: float, is_kth: bool) -> None:
    if is_kth:
        sides[row, trial, side, KTH] = value
    elif value < np.inf:
        sides[row, trial, side, SUM] += value
        sides[row, trial, side, COUNT] += 1


@kernel
def _fill_sides(nearest: Floats, k: int, sides: Floats, taken: Ints) -> None:
    n_rows, n_classes, _ = nearest.shape
    for row in range(n_rows):
        pooled = -1  # a class with no row among the k nearest: all such have the same others
        for trial in range(n_classes):
            for rank in range(k):
                _add(sides, row, trial, SAME, nearest[row, trial, rank], rank == k - 1)
            if pooled >= 0 and nearest[row, trial, 0] > sides[row, pooled, OTHER, KTH]:
                for part in range(3):
                    sides[row, trial, OTHER, part] = sides[row, pooled, OTHER, part]
                continue
            taken[:] = 0
            for rank in range(k):
                source = trial
                least = np.inf
                for other in range(n_classes):
                    if other != trial and nearest[row, other, taken[other]] < least:
                        source = other
                        least = nearest[row, other, taken[other]]
                taken[source] += 1
                _add(sides, row, trial, OTHER, least, rank == k - 1)
            if nearest[row, trial, 0] > sides[row, trial, OTHER, KTH]:
                pooled = trial


@kernel(forceinline=True)
def _fill_lowest(thresholds: Floats, lowest: Singles) -> None:
    """Give a row per packet and class, with each query's lowest threshold in any other class."""
    n_queries, n_classes = thresholds.shape
    for query in range(n_queries):
        least = second = np.inf
        for trial in range(n_classes):
            second = min(second, max(least, thresholds[query, trial]))
            least = min(least, thresholds[query, trial])
        for trial in range(n_classes):
            other = second if thresholds[query, trial] == least else least
            lowest[query // WIDTH * n_classes + trial, query % WIDTH] = other


@kernel
def _recount(
    within: Words,
    queries: Floats,
    points: Floats,
    n_numbers: int,
    classes: Ints,
    counts: Ints,
    sides: Floats,
    ceilings: Floats,
    thresholds: Floats,
    own_class: bool,
    lowest: Singles,
    change: Ints,
) -> None:
    n_classes = thresholds.shape[1]
    _fill_lowest(thresholds, lowest)
    for line in range(len(within)):
        first = within[line, 0]
        point = within[line, 1]
        own = classes[point]
        # Where classes lie apart, many queries are within a point's radius to the other classes,
        # but nearly all are stranger in those than the point can ever be.
        matters = at_most(load(lowest, first // WIDTH * n_classes + own), spread(ceilings[point]))
        as_other = 0 if own_class else within[line, 2 + OTHER] & matters
        mask = within[line, 2 + SAME] | as_other
        if not mask:
            continue
        same = _mean(sides, point, SAME, np.inf)
        other = _mean(sides, point, OTHER, np.inf)
        before = _ratio(same, other)
        rows = counts[point]
        while mask:
            bit = lowest_bit(mask)
            mask &= mask - 1
            query = first + bit
            gap = distance(queries, query, points, point, n_numbers)
            after = _ratio(_mean(sides, point, SAME, gap), other)
            bar = thresholds[query, own]
            change[query, own] += rows * (int(after >= bar) - int(before >= bar))
            if as_other >> bit & 1:
                after = _ratio(same, _mean(sides, point, OTHER, gap))
                for trial in range(n_classes):
                    bar = thresholds[query, trial]
                    weight = rows * (trial != own)
                    change[query, trial] += weight * (int(after >= bar) - int(before >= bar))
