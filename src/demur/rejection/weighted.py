"""This is the test of a claim whose rows have weights from 0 to 1.

The claim holds where the mean of weight × (error − allowed rate) is at most 0. Gaffke's test of
such a bounded mean is exact (Vlassis and Thomas, 2026). It adds one error of full weight, gives
each row an exponential multiplier, and asks how likely the sum is to be positive. With equal
weights it is the binomial test, and it passes wherever a betting test with one stake would.
"""

import numpy as np
from numpy.typing import ArrayLike

from demur._core.arrays import Bools, Floats

_NO_VERDICT = 1.0
_TINY = 1e-12


def p_value(weights: Floats, errors: Bools, accuracy: float, effect: float = 1) -> float:
    """Give Gaffke's p-value by Lugannani and Rice's saddlepoint formula, or 1 where the errors
    weigh too much for any pass. So many rows as `effect` tell as much as one.

    >>> round(p_value(np.ones(45), np.zeros(45, bool), 0.95), 3), round(0.95**45, 3)
    (0.1, 0.099)
    """
    from scipy.optimize import brentq
    from scipy.special import ndtr

    excess = np.append(weights * (errors - (1 - accuracy)) / accuracy, 1.0)
    counts = np.append(np.full(len(weights), 1 / effect), 1.0)

    def slope(stake: float) -> float:
        return float(np.sum(counts * excess / (1 - stake * excess)))

    if slope(0) > -0.01 * np.sqrt(np.sum(counts * excess**2)):
        return _NO_VERDICT
    stake = brentq(slope, 0, 1 - _TINY)
    root = np.sqrt(2 * np.sum(counts * np.log1p(-stake * excess)))
    curvature = np.sum(counts * (excess / (1 - stake * excess)) ** 2)
    density = np.exp(-(root**2) / 2) / np.sqrt(2 * np.pi)
    return float(ndtr(-root) + density * (1 / (stake * np.sqrt(curvature)) - 1 / root))


def moments(weights: ArrayLike) -> Floats:
    """Give the weights and their squares, along a new first axis."""
    return np.stack([weights, np.square(weights)])


def standard_score(right: Floats, wrong: Floats, accuracy: float) -> Floats:
    """Estimate the p-value as a normal score, from the summed `moments` of the right rows and of
    the wrong ones. It serves for planning, and is Paulson's formula for a ratio of gamma variables.
    """
    credit, credit_variance = _cube_root(right + _TINY, 1 - accuracy)
    debt, debt_variance = _cube_root(wrong + 1, accuracy)
    return (credit - debt) / np.sqrt(credit_variance + debt_variance)


def _cube_root(sums: Floats, factor: float) -> tuple[Floats, Floats]:
    """Give the mean and variance of the cube root of a gamma variable, which is nearly normal."""
    total, squares = sums
    spread = np.minimum(squares / total**2, 1) / 9
    root = np.cbrt(factor * total)
    return root * (1 - spread), root**2 * spread
