"""This module names the package's kinds of array, and holds the arithmetic that all share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Bools = NDArray[np.bool_]


def shares_of(amounts: np.ndarray, axis: int) -> Floats:
    """Divide the amounts by their sum along an axis."""
    return amounts / amounts.sum(axis=axis, keepdims=True)


def softmax(scores: Floats, axis: int) -> Floats:
    """Do as SciPy's does, whose import takes longer than a decision."""
    return shares_of(np.exp(scores - scores.max(axis=axis, keepdims=True)), axis)
