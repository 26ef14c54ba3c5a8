"""P-values are valid if the truth has p ≤ ε in at most a share ε of the rows."""

import numpy as np

from demur._core.arrays import Floats, Ints

SIGNIFICANCES = np.arange(101) / 100


def p_of_truth(p_values: Floats, truth: Ints) -> Floats:
    """From rows × classes, take each row's p-value for its true class."""
    return p_values[np.arange(len(truth)), truth]


def observed_error(p_true: Floats, significances: Floats = SIGNIFICANCES) -> Floats:
    """For each ε, give the share of rows whose prediction set misses the truth, or NaN without
    rows.

    >>> observed_error(np.array([0.05, 0.1, 0.5, 0.9]), np.array([0.01, 0.1])).tolist()
    [0.0, 0.5]
    """
    with np.errstate(invalid="ignore"):
        return np.searchsorted(np.sort(p_true), significances, side="right") / len(p_true)
