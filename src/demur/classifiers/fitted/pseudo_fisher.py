"""This discriminant is linear in the distances to all training rows."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur._core.simd import DOUBLES, load, root, spread_double, square, store
from demur.classifiers.algebra import linear_forms
from demur.classifiers.fitted.discriminants import normalised_sigmoids

_CASES_AT_ONCE = 240  # so that their distances stay in the processor's cache


@stored("pseudo-fisher", columns="c", rows="cr", weights="kr", offsets="k", multipliers="k")
@dataclass(frozen=True)
class PseudoFisher:
    columns: Ints
    rows: Floats
    weights: Floats
    offsets: Floats
    multipliers: Floats

    def scores(self, x: Floats) -> Floats:
        own = x[self.columns]
        sums = np.empty((len(self.weights), x.shape[1]))
        for start in range(0, x.shape[1], _CASES_AT_ONCE):
            block = slice(start, start + _CASES_AT_ONCE)
            sums[:, block] = linear_forms(self.weights, distances(self.rows, own[:, block]))
        return sums + self.offsets[:, None]

    def posteriors(self, x: Floats) -> Floats:
        # The multipliers are huge, and would turn the rounding noise of a tie into certainty.
        return normalised_sigmoids(self.scores(x).round(9) * self.multipliers[:, None])


def distances(rows: Floats, cases: Floats) -> Floats:
    """Give the Euclidean distances, rows × cases. SciPy's `cdist` takes many times as long."""
    between = _distances(_padded(rows, 4), _padded(cases, DOUBLES))
    return between[: rows.shape[1], : cases.shape[1]]


def _padded(x: Floats, multiple: int) -> Floats:
    padded = np.zeros((len(x), ceil(x.shape[1] / multiple) * multiple))
    padded[:, : x.shape[1]] = x
    return padded


@kernel
def _distances(rows: Floats, cases: Floats) -> Floats:
    """The sums for four rows and a vector of cases stay in registers."""
    between = np.empty((rows.shape[1], cases.shape[1]))
    for start in range(0, cases.shape[1], DOUBLES):
        for row in range(0, rows.shape[1], 4):
            a = b = c = d = spread_double(0)
            for j in range(len(rows)):
                line = load(cases, (j, start))
                a = a + square(line - spread_double(rows[j, row]))
                b = b + square(line - spread_double(rows[j, row + 1]))
                c = c + square(line - spread_double(rows[j, row + 2]))
                d = d + square(line - spread_double(rows[j, row + 3]))
            for further, total in enumerate((a, b, c, d)):
                store(between, (row + further, start), root(total))
    return between
