"""pfsvc: Fisher's least-squares discriminant on the distances to all training rows."""

from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.simd import DOUBLES, at_most, load, lowest_bit, spread_double, store
from demur.classifiers.fitted.discriminants import Discriminant, Priors
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher, distances
from demur.classifiers.prtools.caps import CappedClassifier
from demur.classifiers.prtools.cholesky import factorise, solve
from demur.classifiers.prtools.numeric import Sample, Trainer
from demur.classifiers.prtools.strips import (
    HEIGHT,
    as_strips,
    empty_strips,
    upper_lines,
    whole_blocks,
)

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
    between = _between(as_strips(x), len(sample.y))
    first = _first_equal(between, len(sample.y))
    distinct = np.bincount(first).nonzero()[0]
    group = distinct.searchsorted(first)
    if len(distinct) == 1:
        return Priors(sample.priors)
    if len(distinct) < len(group):
        x = x.take(distinct, axis=1)
        between = _between(as_strips(x), len(distinct))
    # The least-squares score of equal rows is their mean target.
    counts = np.bincount(group)
    scores = np.array([np.bincount(group, problem) for problem in targets]) / counts
    weights, offsets = _least_norm_solution(between, scores, counts)
    multipliers = np.array(list(map(_multiplier, scores.take(group, axis=1) * targets, targets)))
    return PseudoFisher(columns, x, weights, offsets, multipliers)


def _least_norm_solution(between: Floats, scores: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """The pseudo-inverse's weights, summed over equal rows, and offsets, from one Cholesky factor.

    It is the w of least Σ w²/count for which Dw − scores is constant. Taken relative to the first
    row, that is a system in the positive definite G = D₀ᵢ + D₀ⱼ − Dᵢⱼ, with Σw left free.
    G takes the place of `between`. Its first line is zero, and so is that of each solution.
    """
    from_first = _turn_into_gram(between)[: len(counts)]
    factorise(between, 0.0, SAME_ROW * from_first.max())
    solved = np.array([solve(between, side) for side in [*(scores[:, :1] - scores), from_first]])
    solved[:, 0] = -solved.sum(axis=1)
    weights = solved[:-1]
    free = solved[-1]
    free[0] += 1
    weights -= (weights @ (free / counts))[:, None] * (free / (free @ (free / counts)))
    return weights, scores[:, 0] - weights @ from_first


@kernel
def _between(x: Floats, rows: int) -> Floats:
    """The upper triangle of the distances between rows, from strips and as strips."""
    strips = empty_strips(whole_blocks(rows), rows)
    for strip in range(len(strips)):
        for top in range(0, upper_lines(strips, strip), HEIGHT):
            for s, line in enumerate(distances(x, top, x, strip)):
                store(strips, (strip, top + s), line)
    return strips


@kernel
def _turn_into_gram(between: Floats) -> Floats:
    """Gives the distances from the first row."""
    from_first = between[:, 0].flatten()
    for strip in range(len(between)):
        across = load(from_first, strip * DOUBLES)
        for i in range(upper_lines(between, strip)):
            gram = spread_double(from_first[i]) + across - load(between, (strip, i))
            store(between, (strip, i), gram)
    return from_first


@kernel
def _first_equal(between: Floats, rows: int) -> Ints:
    """For each row, the first of those that equal it."""
    first = np.arange(rows)
    largest = 0.0
    for j in range(rows):
        largest = max(largest, between[j // DOUBLES, 0, j % DOUBLES])
    for strip in range(len(between)):
        unmatched = (1 << min(DOUBLES, rows - strip * DOUBLES)) - 1
        for i in range(upper_lines(between, strip)):
            near = unmatched & at_most(load(between, (strip, i)), spread_double(SAME_ROW * largest))
            unmatched -= near
            while near:
                first[strip * DOUBLES + lowest_bit(near)] = first[i]
                near &= near - 1
    return first


def _multiplier(margins: Floats, targets: Floats) -> float:
    """PRTools' `cnormc`: the v that makes σ(v·margin) likeliest, but at least 0.1 / sd(margin)."""
    if (margins == margins[0]).all():
        return 0.1 / 1e-16
    share = np.mean(targets > 0)
    values, which = np.unique(margins, return_inverse=True)
    weights = np.bincount(which, np.where(targets > 0, share, 1 - share)) / len(margins)
    return max(0.1 / (margins.std() + 1e-16), _likeliest(values, weights))


@kernel
def _likeliest(margins: Floats, weights: Floats) -> float:
    """Newton's maximum of Σ weight · ln σ(v·margin) − 1e-7 ln(1 + v)."""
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
