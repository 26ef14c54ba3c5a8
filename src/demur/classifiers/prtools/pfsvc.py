"""pfsvc: Fisher's least-squares discriminant on the distances to all training rows."""

from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.fitted.discriminants import Discriminant, Priors
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher, distances
from demur.classifiers.prtools.algebra import cholesky, solve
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
    distinct, group, counts = _equal_rows(between)
    if len(distinct) == 1:
        return Priors(sample.priors)
    if len(distinct) < len(group):
        between = between.take(distinct, axis=0).take(distinct, axis=1)
    # The least-squares score of equal rows is their mean target.
    scores = np.array([np.bincount(group, problem) for problem in targets]) / counts
    centre = between @ counts / len(group)
    weights = _least_norm_weights(between, scores, counts)
    offsets = targets.mean(axis=1) - weights @ centre
    margins = scores.take(group, axis=1) * targets
    multipliers = np.array(list(map(_multiplier, margins, targets)))
    return PseudoFisher(columns, x.take(distinct, axis=1), weights, offsets, multipliers)


def _least_norm_weights(between: Floats, scores: Floats, counts: Floats) -> Floats:
    """The pseudo-inverse's solution, summed over equal rows, for the cost of one Cholesky factor.

    It is the w of least Σ w²/count for which Dw − scores is constant. Taken relative to the first
    row, that is a system in the positive definite G = D₀ᵢ + D₀ⱼ − Dᵢⱼ, with Σw left free.
    G takes the place of `between`. Its first line is zero, and so is that of each solution.
    """
    from_first = between[0].copy()
    _turn_into_gram(between, from_first)
    factor = cholesky(between, 0.0, SAME_ROW * from_first.max())
    solved = np.array([solve(factor, side) for side in [*(scores[:, :1] - scores), from_first]])
    solved[:, 0] = -solved.sum(axis=1)
    weights, free = solved[:-1], solved[-1]
    free[0] += 1
    return weights - np.outer(weights @ (free / counts), free) / (free @ (free / counts))


@kernel
def _turn_into_gram(between: Floats, from_first: Floats) -> None:
    for i in range(len(between)):
        own = from_first[i]
        for j in range(len(between)):
            between[i, j] = own + from_first[j] - between[i, j]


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
