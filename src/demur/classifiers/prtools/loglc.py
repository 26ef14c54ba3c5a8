"""loglc is logistic regression without a penalty, of each class against the rest."""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.algebra import combine_lines, inner_products, squash
from demur.classifiers.fitted.discriminants import Linear
from demur.classifiers.prtools.caps import CappedClassifier
from demur.classifiers.prtools.lapack import solve_with_ridge
from demur.classifiers.prtools.numeric import Sample, Trainer

LEAST_GAIN = 1e-4
MOST_STEPS = 200
CELLS_FOR_BLAS = 200_000


class LOGLCClassifier(CappedClassifier):
    """The logistic linear classifier, PRTools' `loglc`.

    Parameters
    ----------
    max_rows, max_columns, max_classes : int or None
        Beyond these it learns from a stratified sample of rows, from the columns that separate
        the class means best, and with the rarest classes as one.
    random_state : int, RandomState or None
        Fixes the sample of rows.

    Examples
    --------
    >>> LOGLCClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    def prepare_capped(self, sample: Sample, seed: int) -> Trainer:
        inputs = np.vstack([np.ones(len(sample.y)), sample.standardised])
        problems = np.where(sample.against_rest, 1.0, -1.0)

        def train(columns: Ints) -> Linear:
            x = inputs[np.concatenate([[0], columns + 1])]
            fitted = np.array([_newton(x, signs) for signs in problems])
            weights = fitted[:, 1:] / sample.scale[columns]
            return Linear(columns, sample.centre[columns], weights, fitted[:, 0], logistic=True)

        return train


@kernel
def _newton(x: Floats, signs: Floats) -> Floats:
    """Take Newton's steps from zero, until the log-likelihood settles.

    A step that loses is halved.
    """
    width, rows = x.shape
    weights = np.zeros(width)
    step = np.zeros(width)
    right = np.empty((1, rows))
    weighted = np.empty((width + 1, rows))
    likelihood = -np.inf
    for _ in range(MOST_STEPS):
        reached = _log_likelihood(x, signs, weights, right)
        if abs(reached - likelihood) <= LEAST_GAIN:
            break
        if reached < likelihood:
            for j in range(width):
                step[j] /= 2
                weights[j] -= step[j]
            continue
        likelihood = reached
        for i in range(rows):
            weighted[width, i] = signs[i] * (1 - right[0, i])
            right[0, i] *= 1 - right[0, i]
        for j in range(width):
            for i in range(rows):
                weighted[j, i] = x[j, i] * right[0, i]
        # The Hessian, and beside it the gradient.
        is_small = x.size < CELLS_FOR_BLAS
        sums = inner_products(x, weighted, True) if is_small else np.dot(x, weighted.T)
        ridge = 1e-10 * sums[0, 0] + 1e-300  # redundant columns make the Hessian singular
        step = solve_with_ridge(sums, ridge, sums[:, width].copy())
        for j in range(width):
            weights[j] += step[j]
    return weights


@kernel(fastmath={"contract"})
def _log_likelihood(x: Floats, signs: Floats, weights: Floats, right: Floats) -> float:
    """Give the log-likelihood, and leave in `right` each row's probability of its own side."""
    combine_lines(weights, x, right)
    for i in range(len(signs)):
        right[0, i] *= signs[i]
    squash(right)
    total = 0.0
    product = 1.0
    for i in range(len(signs)):
        product *= right[0, i]
        if product < 1e-250:  # one logarithm for as many rows as a float can hold
            total = total + np.log(product)
            product = 1.0
    return total + np.log(product)
