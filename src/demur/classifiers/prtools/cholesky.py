"""Cholesky factors, which singular matrices never stop.

A factor is kept as strips, of which only the upper triangle means anything.
"""

import numpy as np

from demur._core.arrays import Floats
from demur._core.kernels import kernel
from demur._core.simd import DOUBLES, load, spread_double, store
from demur.classifiers.prtools.strips import HEIGHT, entry, strips_of, whole_blocks


@kernel
def cholesky(matrix: Floats, ridge: float, floor: float) -> Floats:
    """What `factorise` makes of a plain matrix. Columns beyond the square do no harm."""
    strips = strips_of(matrix, whole_blocks(len(matrix)))
    factorise(strips, ridge, floor)
    return strips


@kernel(fastmath={"contract"})
def factorise(u: Floats, ridge: float, floor: float) -> None:
    """Replace A by the upper U with U'U = A + ridge·I, but that no squared pivot is below `floor`.

    For a covariance, that floors each column's variance given the columns before it.
    """
    inverses = np.empty(HEIGHT)
    for top in range(0, u.shape[1], HEIGHT):
        home = top // DOUBLES
        lane = top % DOUBLES
        for strip in range(home, len(u)):
            a = load(u, (strip, top))
            b = load(u, (strip, top + 1))
            c = load(u, (strip, top + 2))
            d = load(u, (strip, top + 3))
            for k in range(top):
                line = load(u, (strip, k))
                a = a - line * entry(u, k, top, 0)
                b = b - line * entry(u, k, top, 1)
                c = c - line * entry(u, k, top, 2)
                d = d - line * entry(u, k, top, 3)
            for s, rest in enumerate((a, b, c, d)):
                for k in range(top, top + s):
                    rest = rest - load(u, (strip, k)) * entry(u, k, top, s)
                if strip == home:
                    store(u, (strip, top + s), rest)
                    pivot = np.sqrt(max(u[home, top + s, lane + s] + ridge, floor))
                    inverses[s] = 1.0 / pivot
                store(u, (strip, top + s), rest * spread_double(inverses[s]))
                if strip == home:
                    u[home, top + s, lane + s] = pivot


@kernel(fastmath={"contract", "reassoc"})
def solve(u: Floats, vector: Floats) -> Floats:
    """(U'U)⁻¹ vector."""
    size = len(vector)
    x = np.zeros(len(u) * DOUBLES)
    sums = np.empty(DOUBLES)
    for start in range(0, size, DOUBLES):
        strip = start // DOUBLES
        total = spread_double(0)
        for k in range(start):
            total = total + load(u, (strip, k)) * spread_double(x[k])
        for i in range(start, min(start + DOUBLES, size)):
            store(sums, 0, total)
            x[i] = (vector[i] - sums[i - start]) * (1.0 / u[strip, i, i - start])
            total = total + load(u, (strip, i)) * spread_double(x[i])
    for i in range(size - 1, -1, -1):
        home = i // DOUBLES
        total = spread_double(0)
        for strip in range(home + 1, len(u)):
            total = total + load(u, (strip, i)) * load(x, strip * DOUBLES)
        store(sums, 0, total)
        known = sums.sum()
        for lane in range(DOUBLES - 1, i % DOUBLES, -1):
            known += u[home, i, lane] * x[home * DOUBLES + lane]
        x[i] = (x[i] - known) * (1.0 / u[home, i, i % DOUBLES])
    return x[:size]


@kernel(fastmath={"contract"})
def inverse_factor(matrix: Floats, floor: float) -> Floats:
    """The lower W = U'⁻¹, for which W'W is the matrix's inverse."""
    u = cholesky(matrix, 0.0, floor)
    inverse = np.zeros(matrix.shape)
    for i in range(len(matrix)):
        strip = i // DOUBLES
        lane = i % DOUBLES
        inverse[i, i] = scale = 1.0 / u[strip, i, lane]
        for k in range(i):
            weight = u[strip, k, lane] * scale
            for j in range(k + 1):
                inverse[i, j] -= weight * inverse[k, j]
    return inverse
