"""pfsvc is Fisher's least-squares discriminant on the distances to all training rows."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.fitted.discriminants import LEAST_SPREAD, Discriminant, Priors
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher, distances
from demur.classifiers.prtools.caps import CappedClassifier
from demur.classifiers.prtools.numeric import Sample, Trainer

SAME_ROW = 1e-10
"""Rows count as equal where their distance is at most this share of the largest."""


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
    first = _first_equal(between)
    distinct = np.bincount(first).nonzero()[0]
    group = distinct.searchsorted(first)
    if len(distinct) == 1:
        return Priors(sample.priors)
    if len(distinct) < len(group):
        x = x.take(distinct, axis=1)
        between = distances(x, x)
    # The least-squares score of equal rows is their mean target.
    counts = np.bincount(group)
    scores = np.array([np.bincount(group, problem) for problem in targets]) / counts
    weights, offsets = _least_norm_solution(between, scores, counts)
    multipliers = np.array(list(map(_multiplier, scores.take(group, axis=1) * targets, targets)))
    return PseudoFisher(columns, x, weights, offsets, multipliers)


def _least_norm_solution(between: Floats, scores: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Give the pseudo-inverse's weights, summed over equal rows, and offsets, from one Cholesky
    factor.

    It is the w of least Σ w²/count for which Dw − scores is constant. Taken relative to the first
    row, that is a system in the positive definite G = D₀ᵢ + D₀ⱼ − Dᵢⱼ, with Σw left free.
    G takes the place of `between`.
    """
    from_first = between[0].copy()
    gram = np.subtract(from_first, between, out=between)
    gram += from_first[:, None]
    gram[0, 0] = 1  # the rest of its first line is zero, and so is the first of each solution
    factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    sides = np.vstack([scores[:, :1] - scores, from_first])
    solved = cho_solve(factor, sides.T, check_finite=False).T
    solved[:, 0] = -solved.sum(axis=1)
    weights = solved[:-1]
    free = solved[-1]
    free[0] += 1
    weights -= (weights @ (free / counts))[:, None] * (free / (free @ (free / counts)))
    return weights, scores[:, 0] - weights @ from_first


def _first_equal(between: Floats) -> Ints:
    """Give for each row the first of those that equal it, directly or through others."""
    is_equal = between <= max(SAME_ROW * between[0].max(), LEAST_SPREAD**2)
    first = is_equal.argmax(axis=1)
    while (first[first] != first).any():
        first = first[first]
    return first


def _multiplier(margins: Floats, targets: Floats) -> float:
    """As PRTools' `cnormc` does, find the v that makes σ(v·margin) likeliest, but at least 0.1 /
    sd(margin)."""
    if (margins == margins[0]).all():
        return 0.1 / 1e-16
    share = np.mean(targets > 0)
    values, which = np.unique(margins, return_inverse=True)
    weights = np.bincount(which, np.where(targets > 0, share, 1 - share)) / len(margins)
    return max(0.1 / (margins.std() + 1e-16), _likeliest(values, weights))


@kernel
def _likeliest(margins: Floats, weights: Floats) -> float:
    """Take Newton's steps to the maximum of Σ weight · ln σ(v·margin) − 1e-7 ln(1 + v)."""
    v = 1e-10
    last = -np.inf
    for _ in range(100):
        objective = -1e-7 * np.log1p(v)
        slope = -1e-7 / (1 + v)
        curvature = 1e-300
        for i in range(len(margins)):
            right = 1 / (1 + np.exp(-v * margins[i]))
            objective += weights[i] * np.log(right)
            slope += weights[i] * margins[i] * (1 - right)
            curvature += weights[i] * margins[i] ** 2 * right * (1 - right)
        if abs(objective - last) <= 1e-6:
            break
        v = max(v + slope / curvature, 1e-10)
        last = objective
    return v
