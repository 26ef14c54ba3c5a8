"""One-number summaries of how well reliability tells right answers from wrong ones."""

from statistics import NormalDist

import numpy as np

from demur._core.arrays import Bools, Floats, Ints


def augrc(reliability: Floats, correct: Bools) -> float:
    """Give the area under the generalised risk-coverage curve, which is 0 for a perfect classifier.

    It is the chance that of two random rows the first is wrong and is accepted before the second.

    >>> augrc(np.array([0.9, 0.8, 0.3, 0.1]), np.array([True, True, True, False]))
    0.03125
    """
    _, level, tied = np.unique(reliability, return_inverse=True, return_counts=True)
    return float(_below(tied)[level][~correct].sum() / len(correct) ** 2)


def augrc_influence(reliability: Floats, correct: Bools) -> Floats:
    """Tell how much each row moves AUGRC, as the first of a pair and as the second. The mean is 0.

    The difference of two methods' influences on the same rows is that of their AUGRCs' difference.
    """
    _, level, tied = np.unique(reliability, return_inverse=True, return_counts=True)
    wrong = np.bincount(level[~correct], minlength=len(tied))
    as_first = ~correct * _below(tied)[level]
    as_second = wrong.sum() - _below(wrong)[level]
    pairs = (as_first + as_second) / len(correct)
    return pairs - pairs.mean()


def standard_error(influence: Floats, groups: Ints | None = None) -> float:
    """Give it from each row's influence on an estimate. Rows of one group count as one draw."""
    units: np.ndarray = influence
    if groups is not None:
        units = np.bincount(np.unique(groups, return_inverse=True)[1], influence)
    if len(units) < 2:
        return np.nan
    return float(np.sqrt(len(units) * units.var(ddof=1)) / len(influence))


def margin_of_error(influence: Floats, groups: Ints | None = None, level: float = 0.95) -> float:
    """Give half the width of a normal interval."""
    return NormalDist().inv_cdf((1 + level) / 2) * standard_error(influence, groups)


def level_among(methods: int) -> float:
    """Give the level at which all intervals from the best method to another hold together at
    95%."""
    return 1 - 0.05 / max(methods - 1, 1)


def _below(counts: Ints) -> Floats:
    """For each level, count the rows at lower levels and half of those at it."""
    return np.cumsum(counts) - counts / 2
