"""One-number summaries of how well reliability tells right answers from wrong ones."""

import numpy as np

from demur.arrays import Bools, Floats


def augrc(reliability: Floats, correct: Bools) -> float:
    """The area under the generalised risk-coverage curve; 0 for a perfect classifier.

    It is the chance that of two random rows the first is wrong and is accepted before the second.

    >>> augrc(np.array([0.9, 0.8, 0.3, 0.1]), np.array([True, True, True, False]))
    0.03125
    """
    _, level, tied = np.unique(reliability, return_inverse=True, return_counts=True)
    less_reliable = np.cumsum(tied) - tied / 2
    return float(less_reliable[level][~correct].sum() / len(correct) ** 2)
