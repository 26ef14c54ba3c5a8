"""Whether a base's probabilities mean what they say."""

import numpy as np

from demur._core.arrays import Bools, Floats

_BINS = 10


def calibration_error(top_probability: Floats, correct: Bools) -> float:
    """The mean gap between top probability and accuracy, in ten about equally full bins (ECE).

    >>> calibration_error(np.array([0.5, 0.5, 1.0, 1.0]), np.array([True, False, True, False]))
    0.25
    """
    edges = np.quantile(top_probability, np.arange(1, _BINS) / _BINS)
    gaps = np.bincount(np.searchsorted(edges, top_probability), top_probability - correct)
    return float(np.abs(gaps).sum() / len(correct))
