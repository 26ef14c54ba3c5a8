"""Small compiled pieces that Ruta's classifiers share. Singular matrices never stop them."""

import numpy as np

from demur._core.arrays import Floats
from demur._core.kernels import kernel
from demur.classifiers.prtools.blocked_sums import BLOCK_HEIGHT, BLOCK_WIDTH, sum_products


@kernel(fastmath={"contract"})
def squash(values: Floats) -> None:
    """Replace each z of a matrix by σ(z) = 1 / (1 + exp(−z)), with z clipped to ±40.

    The exponential is a Taylor series, squared six times: unlike a library call, it vectorises.
    """
    for row in range(values.shape[0]):
        for i in range(values.shape[1]):
            x = min(max(values[row, i], -40.0), 40.0) * (-1 / 64)
            power = 1.0
            for term in range(14, 0, -1):
                power = 1.0 + power * (x * (1.0 / term))
            for _ in range(6):
                power *= power
            values[row, i] = 1.0 / (1.0 + power)


@kernel(fastmath={"contract", "reassoc"})
def inner_products(a: Floats, b: Floats) -> Floats:
    """a b', for few and long lines, where BLAS spends most of its time on copying them.

    Twelve sums at a time stay in registers. At the edges, the last line stands in for missing ones.
    """
    out = np.empty((len(a), len(b)))
    for p in range(0, len(a), 3):
        q, r = min(p + 1, len(a) - 1), min(p + 2, len(a) - 1)
        for w in range(0, len(b), 4):
            x, y, z = min(w + 1, len(b) - 1), min(w + 2, len(b) - 1), min(w + 3, len(b) - 1)
            pw = px = py = pz = qw = qx = qy = qz = rw = rx = ry = rz = 0.0
            for i in range(a.shape[1]):
                ap, aq, ar = a[p, i], a[q, i], a[r, i]
                bw, bx, by, bz = b[w, i], b[x, i], b[y, i], b[z, i]
                pw, px, py, pz = pw + ap * bw, px + ap * bx, py + ap * by, pz + ap * bz
                qw, qx, qy, qz = qw + aq * bw, qx + aq * bx, qy + aq * by, qz + aq * bz
                rw, rx, ry, rz = rw + ar * bw, rx + ar * bx, ry + ar * by, rz + ar * bz
            out[p, w], out[p, x], out[p, y], out[p, z] = pw, px, py, pz
            out[q, w], out[q, x], out[q, y], out[q, z] = qw, qx, qy, qz
            out[r, w], out[r, x], out[r, y], out[r, z] = rw, rx, ry, rz
    return out


@kernel(fastmath={"contract"})
def cholesky(matrix: Floats, ridge: float, floor: float) -> Floats:
    """The upper U with U'U = matrix + ridge·I, but that no squared pivot is below `floor`.

    For a covariance, that floors each column's variance given the columns before it.
    Only the upper triangle of `matrix` is read. Columns of zeros pad U to whole blocks.
    """
    size = len(matrix)
    upper = np.zeros((size, padded_width(size)))
    known = np.empty((BLOCK_HEIGHT, upper.shape[1]))
    for first in range(0, size, BLOCK_HEIGHT):
        for start in range(first - first % BLOCK_WIDTH, size, BLOCK_WIDTH):
            sum_products(upper, upper, first, first, start, known)
        for i in range(first, min(first + BLOCK_HEIGHT, size)):
            # Unsigned positions spare the check for negative ones, which would stop vectorisation.
            rest, line = range(np.uint64(i), np.uint64(size)), i - first
            for k in range(first, i):
                above = upper[k, i]
                for j in rest:
                    known[line, j] += above * upper[k, j]
            pivot = np.sqrt(max(matrix[i, i] - known[line, i] + ridge, floor))
            inverse = 1.0 / pivot
            for j in rest:
                upper[i, j] = (matrix[i, j] - known[line, j]) * inverse
            upper[i, i] = pivot
    return upper


@kernel(fastmath={"contract", "reassoc"})
def solve(upper: Floats, vector: Floats) -> Floats:
    """(U'U)⁻¹ vector, for the U of `cholesky`."""
    answer, size = vector.copy(), len(vector)
    for i in range(size):
        answer[i] = known = answer[i] / upper[i, i]
        for j in range(np.uint64(i + 1), np.uint64(size)):
            answer[j] -= known * upper[i, j]
    for i in range(size - 1, -1, -1):
        known = 0.0
        for j in range(np.uint64(i + 1), np.uint64(size)):
            known += upper[i, j] * answer[j]
        answer[i] = (answer[i] - known) / upper[i, i]
    return answer


@kernel(inline="always")
def padded_width(size: int) -> int:
    return (size + BLOCK_WIDTH - 1) // BLOCK_WIDTH * BLOCK_WIDTH


@kernel(inline="always")
def first_best(supports: Floats, row: int) -> int:
    """The first class with the most support for a row. `supports` is classes × rows."""
    best, most = 0, supports[0, row]
    for k in range(1, len(supports)):
        best, most = (k if supports[k, row] > most else best), max(most, supports[k, row])
    return best
