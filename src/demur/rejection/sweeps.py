"""A sweep sets accuracy against rejection, as the threshold on reliability rises.

A row is accepted where its reliability is above the threshold, so tied rows move together. Given
one class's rows alone, the same functions give that class's rejection rate and true positive rate.
"""

from typing import NamedTuple

import numpy as np

from demur._core.arrays import Bools, Floats


class Sweep(NamedTuple):
    rejection: Floats
    accuracy: Floats
    """This is among the accepted rows, and NaN where there is none."""


def all_thresholds(reliability: Floats) -> Floats:
    """Give one that rejects nothing, and the lower end of each gap between distinct values.

    >>> all_thresholds(np.array([0.9, 0.4, 0.4, 0.6])).tolist()
    [0.0, 0.4, 0.6]
    """
    values = np.unique(reliability)
    below = min(values[0] - 1, np.nextafter(values[0], -np.inf))
    return np.append(0.0 if values[0] > 0 else below, values[:-1])


def spaced_thresholds(reliability: Floats, steps: int) -> Floats:
    """Give some of `all_thresholds`: its ends, and the first to reach each 1/`steps` of
    rejection."""
    thresholds = all_thresholds(reliability)
    reaching = np.sort(reliability)[(np.arange(1, steps + 1) * len(reliability) - 1) // steps]
    return np.union1d(thresholds[0], np.minimum(reaching, thresholds[-1]))


def sweep(reliability: Floats, correct: Bools, thresholds: Floats) -> Sweep:
    """Give the rates at each threshold.

    >>> sweep(np.array([0.9, 0.4, 0.4, 0.6]), np.array([1, 1, 0, 1], bool), np.array([0, 0.4]))
    Sweep(rejection=array([0. , 0.5]), accuracy=array([0.75, 1.  ]))
    """
    rejected = np.searchsorted(np.sort(reliability), thresholds, side="right")
    right = correct.sum() - np.searchsorted(np.sort(reliability[correct]), thresholds, side="right")
    with np.errstate(invalid="ignore"):
        return Sweep(rejected / len(correct), right / (len(correct) - rejected))


def faultless_threshold(reliability: Floats, correct: Bools) -> float:
    """Give the least threshold that accepts no wrong row."""
    return float(reliability[~correct].max(initial=-np.inf))


def faultless_rejection(reliability: Floats, correct: Bools) -> float:
    """Give the paper's R, the least rejection rate with accuracy 1, or NaN if that rejects all."""
    rejected = reliability <= faultless_threshold(reliability, correct)
    return np.nan if rejected.all() else float(rejected.mean())
