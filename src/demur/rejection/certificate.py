"""A certificate rests on this exact test."""

from functools import lru_cache
from math import ceil, log

import numpy as np
from numpy.typing import ArrayLike

from demur._core.arrays import Bools, Floats, Ints


def p_value(accepted: ArrayLike, errors: ArrayLike, accuracy: float) -> Floats:
    """Give the binomial chance of so few errors, in a form that also takes effective counts."""
    from scipy.special import betainc

    return betainc(np.maximum(np.subtract(accepted, errors), 0), np.add(errors, 1), accuracy)


def passes(accepted: ArrayLike, errors: ArrayLike, accuracy: float, budget: float) -> Bools:
    """Tell whether so few errors would be a fluke, at most `budget` likely, if `accuracy` did not
    hold.

    >>> passes([44, 45], [0, 0], accuracy=0.95, budget=0.1).tolist()
    [False, True]
    """
    return np.asarray(p_value(accepted, errors, accuracy) <= budget)


def interval(rows: float, hits: float, confidence_level: float) -> tuple[float, float]:
    """Give Clopper and Pearson's two-sided interval for a share.

    >>> [round(end, 3) for end in interval(100, 80, confidence_level=0.9)]
    [0.723, 0.863]
    """
    tail = (1 - confidence_level) / 2
    from scipy.special import betaincinv

    low = betaincinv(hits, rows - hits + 1, tail) if hits > 0 else 0
    return float(low), float(betaincinv(hits + 1, rows - hits, 1 - tail) if hits < rows else 1)


def design_effect(rows: np.ndarray, hits: np.ndarray, variance: float | None = None) -> float:
    """Tell by how much groups with these counts inflate the variance of the share of hits among
    rows.

    Counts over this are Korn and Graubard's effective counts. A few large groups show their
    variance poorly, so it allows for one more large group, half of whose rows differ. For sums of
    weights, `variance` is what the hits would have if the rows were independent.
    """
    groups = np.count_nonzero(rows)
    total = rows.sum()
    if not total:
        return 1.0
    share = hits.sum() / total
    unseen = max(1, rows @ rows / total / 2)
    between = ((hits - share * rows) ** 2).sum() * groups / max(groups - 1, 1)
    within = total * share * (1 - share) if variance is None else variance
    return max(1.0, float((between + unseen**2) / (within + unseen)))


def least_rows(accuracy: float, budget: float, effect: float = 1) -> int:
    """Give the fewest accepted rows that can pass, which they do only without an error."""
    return ceil(effect * log(budget) / log(accuracy))


def rows_to_pass(
    errors: Ints, most: int, accuracy: float, budget: float, effect: float = 1, *guesses: Ints
) -> Ints:
    """Give the fewest accepted rows that pass with so many errors, or `most` + 1.

    It is a bisection, which tries the `guesses` first.
    """
    fails = errors.copy()
    may_pass = np.full(len(errors), most + 1)
    waiting = list(guesses)
    while (due := may_pass - fails > 1).any():
        tried = waiting.pop() if waiting else (fails + may_pass) // 2
        tried = tried[due].clip(fails[due] + 1, may_pass[due] - 1)
        passed = passes(tried / effect, errors[due] / effect, accuracy, budget)
        fails[due] = np.where(passed, fails[due], tried)
        may_pass[due] = np.where(passed, tried, may_pass[due])
    return may_pass


@lru_cache(maxsize=256)
def table_to_pass(most: int, accuracy: float, budget: float) -> Ints:
    """Give `rows_to_pass` for 0, 1, 2… errors. The last entry is out of reach."""
    errors = np.arange(int(most * (1 - accuracy)) + 1)
    some = np.unique(np.geomspace(1, len(errors), 300).astype(np.int64)) - 1
    near = np.interp(errors, some, rows_to_pass(some, most, accuracy, budget)).astype(np.int64)
    return np.append(rows_to_pass(errors, most, accuracy, budget, 1, near + 1, near - 1), most + 1)
