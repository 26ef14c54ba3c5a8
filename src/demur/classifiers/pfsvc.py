"""pfsvc: Fisher's least-squares discriminant on the distances to all training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dpotrf

from demur.arrays import Floats, Ints
from demur.classifiers.algebra import cholesky
from demur.classifiers.caps import CappedClassifier
from demur.classifiers.numeric import Discriminant, Priors, Sample, Trainer, normalised_sigmoids
from demur.compute import kernel
from demur.plain import stored

SAME_ROW = 1e-10
"""Rows count as equal where their distance is at most this share of the largest."""
BLOCK_ROWS = 256


@stored("pseudo_fisher")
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


class PFSVCClassifier(CappedClassifier):
    """The pseudo-Fisher support vector classifier, PRTools' `pfsvc`.

    It interpolates the training classes, so its posteriors are 0 or 1 unless equal rows disagree.

    Parameters
    ----------
    max_rows, max_columns, max_classes : int or None
        Beyond these it learns from a stratified sample of rows, from the columns that separate
        the class means best, and with the rarest classes as one. Time is cubic in rows.
    random_state : int, RandomState or None
        Fixes the sample of rows.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> PFSVCClassifier().fit(X, y).predict([[0.9, 0.8], [0.1, 0.8]]).tolist()
    ['same', 'differ']
    """

    def __init__(
        self,
        max_rows: int | None = 3000,
        max_columns: int | None = 500,
        max_classes: int | None = 100,
        random_state: Any = None,
    ) -> None:
        super().__init__(max_rows, max_columns, max_classes, random_state)

    def prepare_capped(self, sample: Sample, seed: int) -> Trainer:
        targets = np.where(sample.against_rest, 1.0, -1.0)
        return lambda columns: _train(sample, targets, columns)


def _train(sample: Sample, targets: Floats, columns: Ints) -> Discriminant:
    x = sample.x[columns]
    between = distances(x, x)
    distinct, group, counts = _equal_rows(between)
    if len(distinct) == 1:
        return Priors(sample.priors)
    if len(distinct) < len(group):
        between = between.take(distinct, axis=0).take(distinct, axis=1)
    # The least-squares score of equal rows is their mean target.
    scores = np.array([np.bincount(group, problem) for problem in targets]) / counts
    weights = _least_norm_weights(between, scores, counts)
    offsets = targets.mean(axis=1) - weights @ (between @ counts) / len(group)
    margins = scores.take(group, axis=1) * targets
    multipliers = np.array(list(map(_multiplier, margins, targets)))
    return PseudoFisher(columns, x.take(distinct, axis=1), weights, offsets, multipliers)


def _least_norm_weights(between: Floats, scores: Floats, counts: Floats) -> Floats:
    """The pseudo-inverse's solution, summed over equal rows, for the cost of one Cholesky factor.

    It is the w of least Σ w²/count for which Dw − scores is constant. Taken relative to the first
    row, that is a system in the positive definite G = D₀ᵢ + D₀ⱼ − Dᵢⱼ, with Σw left free.
    """
    from_first = between[0, 1:]
    factor, failed = dpotrf(_gram(between).T, lower=True, overwrite_a=True, clean=False)
    if failed:
        factor = cholesky(_gram(between), 0.0, SAME_ROW * from_first.max()).T
    sides = np.vstack([scores[:, :1] - scores[:, 1:], from_first])
    solved = np.array([dtrsv(factor, dtrsv(factor, s, lower=1), lower=1, trans=1) for s in sides])
    solved = np.hstack([-solved.sum(axis=1, keepdims=True), solved])
    weights, free = solved[:-1], solved[-1]
    free[0] += 1
    return weights - np.outer(weights @ (free / counts), free) / (free @ (free / counts))


@kernel(fastmath={"contract"})
def distances(a: Floats, b: Floats) -> Floats:
    """Euclidean, from each row of `a` to each of `b`. Both are columns × rows."""
    width, rows = b.shape
    out = np.empty((a.shape[1], rows))
    for r in range(a.shape[1]):
        for i in range(rows):
            out[r, i] = 0.0
        for j in range(0, width - 3, 4):  # four columns a pass, as stores are what is slow
            p, q, s, t = a[j, r], a[j + 1, r], a[j + 2, r], a[j + 3, r]
            for i in range(rows):
                out[r, i] += ((b[j, i] - p) ** 2 + (b[j + 1, i] - q) ** 2) + (
                    (b[j + 2, i] - s) ** 2 + (b[j + 3, i] - t) ** 2
                )
        for j in range(width - width % 4, width):
            p = a[j, r]
            for i in range(rows):
                out[r, i] += (b[j, i] - p) ** 2
        for i in range(rows):
            out[r, i] = np.sqrt(out[r, i])
    return out


@kernel
def _gram(between: Floats) -> Floats:
    size = len(between) - 1
    gram = np.empty((size, size))
    for i in range(size):
        from_first = between[0, i + 1]
        for j in range(size):
            gram[i, j] = from_first + between[0, j + 1] - between[i + 1, j + 1]
    return gram


def _equal_rows(between: Floats) -> tuple[Ints, Ints, Floats]:
    """The first row of each group of equal ones, each row's group, and the groups' sizes."""
    first = (between <= SAME_ROW * between[0].max()).argmax(axis=1)
    while (first[first] != first).any():
        first = first[first]
    is_first = first == np.arange(len(first))
    group = (is_first.cumsum() - 1)[first]
    return np.flatnonzero(is_first), group, np.bincount(group).astype(np.float64)


def _multiplier(margins: Floats, targets: Floats) -> float:
    """PRTools' `cnormc`: the v that makes σ(v·margin) likeliest, but at least 0.1 / sd(margin)."""
    spread = margins.std()
    least = 0.1 / (spread + 1e-16)
    if spread == 0:
        return least
    share = np.mean(targets > 0)
    return max(least, _likeliest(margins, np.where(targets > 0, share, 1 - share) / len(margins)))


@kernel
def _likeliest(margins: Floats, weights: Floats) -> float:
    """Newton's maximum of Σ weight · ln σ(v·margin) − 1e-7 ln(1 + v)."""
    v, last = 1e-10, -np.inf
    for _ in range(100):
        objective, slope, curvature = -1e-7 * np.log1p(v), -1e-7 / (1 + v), 1e-300
        for i in range(len(margins)):
            right = 1 / (1 + np.exp(-v * margins[i]))
            objective += weights[i] * np.log(right)
            slope += weights[i] * margins[i] * (1 - right)
            curvature += weights[i] * margins[i] ** 2 * right * (1 - right)
        if abs(objective - last) <= 1e-6:
            break
        v, last = max(v + slope / curvature, 1e-10), objective
    return v
