"""The exact test behind a certificate, and the walk along thresholds that uses it."""

from functools import lru_cache
from math import ceil, log

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from demur._core.arrays import Bools, Floats, Ints


def passes(accepted: ArrayLike, errors: ArrayLike, accuracy: float, budget: float) -> Bools:
    """Whether so few errors would be a fluke, at most `budget` likely, if `accuracy` did not hold.

    >>> passes([44, 45], [0, 0], accuracy=0.95, budget=0.1).tolist()
    [False, True]
    """
    return np.asarray(bdtr(errors, accepted, 1 - accuracy) <= budget)


def least_rows(accuracy: float, budget: float) -> int:
    """The fewest accepted rows that can pass, which they do only without an error."""
    return ceil(log(budget) / log(accuracy))


def walk(
    thresholds: Floats, reliability: Floats, correct: Bools, accuracy: float, budget: float
) -> int:
    """How many of the thresholds pass before the first that fails.

    The order is fixed beforehand, so the tests need no correction for their number.
    """
    accepted = count_above(reliability, thresholds)
    errors = count_above(reliability[~correct], thresholds)
    return int(np.logical_and.accumulate(passes(accepted, errors, accuracy, budget)).sum())


def count_above(values: Floats, thresholds: Floats) -> Ints:
    return len(values) - np.searchsorted(np.sort(values), thresholds, side="right")


@lru_cache(maxsize=256)
def rows_to_pass(most_rows: int, accuracy: float, budget: float) -> Ints:
    """For 0, 1, 2… errors, the fewest accepted rows that pass. The last entry is out of reach."""
    errors = np.arange(int(most_rows * (1 - accuracy)) + 2)
    fails, may_pass = errors, np.full(len(errors), most_rows + 1)
    while (may_pass - fails > 1).any():
        middle = (fails + may_pass) // 2
        passed = passes(middle, errors, accuracy, budget)
        fails, may_pass = np.where(passed, fails, middle), np.where(passed, middle, may_pass)
    may_pass[-1] = most_rows + 1
    return may_pass
