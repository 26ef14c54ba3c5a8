"""A linear discriminant on the distances to all training rows."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur._core.simd import DOUBLES, Vector, load, root, spread_double, store
from demur.classifiers.fitted.discriminants import normalised_sigmoids
from demur.classifiers.prtools.strips import HEIGHT, as_strips, entry


@stored("pseudo-fisher", columns="c", rows="cr", weights="kr", offsets="k", multipliers="k")
@dataclass(frozen=True)
class PseudoFisher:
    columns: Ints
    rows: Floats
    weights: Floats
    offsets: Floats
    multipliers: Floats

    def scores(self, x: Floats) -> Floats:
        sums = _weighted_distances(*map(as_strips, (self.weights, self.rows, x[self.columns])))
        return sums[:, : x.shape[1]] + self.offsets[:, None]

    def posteriors(self, x: Floats) -> Floats:
        # The multipliers are huge, and would turn the rounding noise of a tie into certainty.
        return normalised_sigmoids(self.scores(x).round(9) * self.multipliers[:, None])


@kernel
def _weighted_distances(weights: Floats, rows: Floats, x: Floats) -> Floats:
    sums = np.zeros((weights.shape[1], len(x) * DOUBLES))
    for strip in range(len(x)):
        for first in range(0, len(rows) * DOUBLES, HEIGHT):
            a, b, c, d = distances(rows, first, x, strip)
            for k in range(len(sums)):
                total = a * entry(weights, k, first, 0) + b * entry(weights, k, first, 1)
                total = total + c * entry(weights, k, first, 2) + d * entry(weights, k, first, 3)
                store(sums, (k, strip * DOUBLES), load(sums, (k, strip * DOUBLES)) + total)
    return sums


@kernel(inline="always")
def distances(rows: Floats, first: int, x: Floats, strip: int) -> tuple[Vector, ...]:
    """Euclidean, from each of four rows to a strip of others. Both are strips of columns × rows."""
    a = b = c = d = spread_double(0)
    for j in range(x.shape[1]):
        line = load(x, (strip, j))
        a = a + _square(line - entry(rows, j, first, 0))
        b = b + _square(line - entry(rows, j, first, 1))
        c = c + _square(line - entry(rows, j, first, 2))
        d = d + _square(line - entry(rows, j, first, 3))
    return root(a), root(b), root(c), root(d)


@kernel(inline="always")
def _square(vector: Vector) -> Vector:
    return vector * vector
