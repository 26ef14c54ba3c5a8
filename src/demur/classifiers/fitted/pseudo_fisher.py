"""A linear discriminant on the distances to all training rows."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur.classifiers.fitted.discriminants import normalised_sigmoids
from demur.classifiers.prtools.algebra import padded_width
from demur.classifiers.prtools.blocked_sums import (
    BLOCK_HEIGHT,
    BLOCK_WIDTH,
    sum_squared_differences,
)

BLOCK_ROWS = 128


@stored("pseudo-fisher", columns="c", rows="cr", weights="kr", offsets="k", multipliers="k")
@dataclass(frozen=True)
class PseudoFisher:
    columns: Ints
    rows: Floats
    weights: Floats
    offsets: Floats
    multipliers: Floats

    def scores(self, x: Floats) -> Floats:
        scores = np.empty((len(self.weights), x.shape[1]))
        for start in range(0, x.shape[1], BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            part = np.ascontiguousarray(x[self.columns, block])
            scores[:, block] = self.weights @ distances(self.rows, part)
        return scores + self.offsets[:, None]

    def posteriors(self, x: Floats) -> Floats:
        # The multipliers are huge, and would turn the rounding noise of a tie into certainty.
        return normalised_sigmoids(self.scores(x).round(9) * self.multipliers[:, None])


@kernel
def distances(a: Floats, b: Floats) -> Floats:
    """Euclidean, from each row of `a` to each of `b`. Both are columns × rows."""
    out = np.empty((a.shape[1], b.shape[1]))
    a, b = _padded(a), _padded(b)
    squares = np.empty((BLOCK_HEIGHT, b.shape[1]))
    for first in range(0, len(out), BLOCK_HEIGHT):
        for start in range(0, b.shape[1], BLOCK_WIDTH):
            sum_squared_differences(a, b, len(a), first, start, squares)
        for r in range(min(BLOCK_HEIGHT, len(out) - first)):
            for i in range(out.shape[1]):
                out[first + r, i] = np.sqrt(squares[r, i])
    return out


@kernel
def _padded(x: Floats) -> Floats:
    padded = np.zeros((len(x), padded_width(x.shape[1])))
    for j in range(len(x)):
        for i in range(x.shape[1]):
            padded[j, i] = x[j, i]
    return padded
