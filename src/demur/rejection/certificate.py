"""The exact test behind a certificate."""

from functools import lru_cache
from math import ceil, log

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv

from demur._core.arrays import Bools, Ints


def passes(accepted: ArrayLike, errors: ArrayLike, accuracy: float, budget: float) -> Bools:
    """Whether so few errors would be a fluke, at most `budget` likely, if `accuracy` did not hold.

    This is the binomial distribution function, in a form that also takes effective counts.

    >>> passes([44, 45], [0, 0], accuracy=0.95, budget=0.1).tolist()
    [False, True]
    """
    return np.asarray(betainc(np.subtract(accepted, errors), np.add(errors, 1), accuracy) <= budget)


def interval(rows: float, hits: float, confidence_level: float) -> tuple[float, float]:
    """Clopper and Pearson's two-sided interval for a share.

    >>> [round(end, 3) for end in interval(100, 80, confidence_level=0.9)]
    [0.723, 0.863]
    """
    tail = (1 - confidence_level) / 2
    low = betaincinv(hits, rows - hits + 1, tail) if hits > 0 else 0
    return float(low), float(betaincinv(hits + 1, rows - hits, 1 - tail) if hits < rows else 1)


def design_effect(rows: np.ndarray, hits: np.ndarray) -> float:
    """By how much groups with these counts inflate the variance of the share of hits among rows.

    Counts over this are Korn and Graubard's effective counts. A few large groups show their
    variance poorly, so it allows for one more large group, half of whose rows differ.
    """
    groups, total = np.count_nonzero(rows), rows.sum()
    if not total:
        return 1.0
    share, unseen = hits.sum() / total, max(1, rows @ rows / total / 2)
    between = ((hits - share * rows) ** 2).sum() * groups / max(groups - 1, 1)
    return max(1.0, float((between + unseen**2) / (total * share * (1 - share) + unseen)))


def least_rows(accuracy: float, budget: float) -> int:
    """The fewest accepted rows that can pass, which they do only without an error."""
    return ceil(log(budget) / log(accuracy))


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
