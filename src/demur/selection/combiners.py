"""Five combiners fuse the members' outputs. Posteriors and supports are classes × rows."""

from collections.abc import Sequence

import numpy as np

from demur._core.arrays import Floats, Ints, shares_of
from demur._core.kernels import kernel
from demur.classifiers.algebra import first_best
from demur.settings.select import COMBINERS

MEAN, MIN, MAX, PRODUCT, MAJORITY = map(
    COMBINERS.index, ("mean", "min", "max", "product", "majority")
)


def combine(posteriors: Floats, combiners: Sequence[str], members: Sequence[list[int]]) -> Floats:
    """Give the supports of several systems.

    Each has a combiner, and one or more of the posteriors.
    """
    rules = np.array([COMBINERS.index(name) for name in combiners])
    ends = np.cumsum([0, *map(len, members)])
    supports = np.empty((len(rules), *posteriors.shape[1:]))
    _combine(posteriors, rules, np.array([m for some in members for m in some]), ends, supports)
    return supports


def normalised(supports: Floats) -> Floats:
    """Divide the supports by their sum. Where `min` leaves no class any, all are equal."""
    supports = np.where(supports.any(axis=-2, keepdims=True), supports, 1)
    return shares_of(supports, axis=-2)


@kernel
def _combine(posteriors: Floats, rules: Ints, members: Ints, ends: Ints, supports: Floats) -> None:
    for system, rule in enumerate(rules):
        own = members[ends[system] : ends[system + 1]]
        support = supports[system]
        if rule == MAJORITY:
            _vote(posteriors, own, support)
        elif rule == PRODUCT:
            _geometric_mean(posteriors, own, support)
        else:
            _mean_or_extreme(posteriors, own, rule, support)


@kernel
def _mean_or_extreme(posteriors: Floats, members: Ints, rule: int, support: Floats) -> None:
    n_classes, rows = support.shape
    support.fill(np.inf if rule == MIN else 0.0)
    for k in range(n_classes):
        for m in members:
            for i in range(rows):
                so_far = support[k, i]
                p = posteriors[m, k, i]
                extreme = min(so_far, p) if rule == MIN else max(so_far, p)
                support[k, i] = so_far + p if rule == MEAN else extreme
        if rule == MEAN:
            for i in range(rows):
                support[k, i] /= len(members)


@kernel
def _geometric_mean(posteriors: Floats, members: Ints, support: Floats) -> None:
    """Take the geometric mean of p + 1e-100. Three such factors cannot underflow, so they share one
    logarithm."""
    n_classes, rows = support.shape
    support.fill(0.0)
    product = np.empty(rows)
    for k in range(n_classes):
        for first in range(0, len(members), 3):
            product.fill(1.0)
            for m in members[first : first + 3]:
                for i in range(rows):
                    product[i] *= posteriors[m, k, i] + 1e-100
            for i in range(rows):
                support[k, i] += np.log(product[i])
        for i in range(rows):
            support[k, i] = np.exp(support[k, i] / len(members))


@kernel
def _vote(posteriors: Floats, members: Ints, support: Floats) -> None:
    """Give each class (votes + 1) / (members + classes)."""
    n_classes, rows = support.shape
    support.fill(1.0)
    for m in members:
        answers = first_best(posteriors[m])
        for k in range(n_classes):
            for i in range(rows):
                support[k, i] += answers[i] == k
    for k in range(n_classes):
        for i in range(rows):
            support[k, i] /= len(members) + n_classes
