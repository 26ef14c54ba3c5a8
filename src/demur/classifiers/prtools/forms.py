"""Linear and quadratic forms in some columns of the cases, which are columns × rows.

A vector of rows at a time stays in the fastest cache, where NumPy would copy all of them thrice.
"""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.simd import DOUBLES, Vector, load, spread_double, store


@kernel
def linear_forms(weights: Floats, centre: Floats, x: Floats, columns: Ints) -> Floats:
    """W (x − centre)."""
    forms, centred = _room(len(weights), x, columns)
    for start in range(0, x.shape[1], DOUBLES):
        _centre(x, columns, start, centre, centred)
        for k in range(len(weights)):
            store(forms, (k, start), _combination(weights, k, centred, len(columns)))
    return forms[:, : x.shape[1]]


@kernel
def squared_lengths(whiteners: Floats, means: Floats, x: Floats, columns: Ints) -> Floats:
    """|Wₖ (x − mₖ)|², for lower triangular Wₖ."""
    forms, centred = _room(len(means), x, columns)
    for k in range(len(means)):
        whitener = whiteners[k]
        mean = means[k]
        for start in range(0, x.shape[1], DOUBLES):
            _centre(x, columns, start, mean, centred)
            total = spread_double(0)
            for j in range(len(columns)):
                whitened = _combination(whitener, j, centred, j + 1)
                total = total + whitened * whitened
            store(forms, (k, start), total)
    return forms[:, : x.shape[1]]


@kernel
def _room(count: int, x: Floats, columns: Ints) -> tuple[Floats, Floats]:
    for column in columns:
        if not 0 <= column < len(x):
            raise IndexError("The cases have no such column.")
    return np.empty((count, -(-x.shape[1] // DOUBLES) * DOUBLES)), np.zeros((len(columns), DOUBLES))


@kernel(inline="always")
def _centre(x: Floats, columns: Ints, start: int, centre: Floats, centred: Floats) -> None:
    for j in range(len(columns)):
        if start + DOUBLES <= x.shape[1]:
            store(centred, j, load(x, (columns[j], start)) - spread_double(centre[j]))
        else:
            for lane in range(x.shape[1] - start):
                centred[j, lane] = x[columns[j], start + lane] - centre[j]


@kernel(inline="always")
def _combination(weights: Floats, line: int, centred: Floats, count: int) -> Vector:
    total = spread_double(0)
    for j in range(count):
        total = total + load(centred, j) * spread_double(weights[line, j])
    return total
