"""The second moments of its inputs precondition the logistic regression."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator

from demur._core.arrays import Floats, Ints

_MOST_DECORRELATED = 300
_MOST_ROWS = 5_000


@dataclass(frozen=True)
class Moments:
    """These are the mean products of the inputs, of which the first is the intercept's 1."""

    squares: Floats
    common: Ints
    """These inputs have the largest squares. Rare indicators hardly overlap."""
    products: Floats

    @classmethod
    def of(cls, matrix: csr_array) -> "Moments":
        squares = np.append(1, matrix.power(2).mean(axis=0))
        common = np.argsort(-squares[1:], kind="stable")[:_MOST_DECORRELATED]
        common = common[squares[1:][common] > 0]
        sample = matrix[:: matrix.shape[0] // _MOST_ROWS + 1][:, common].toarray()
        sample = np.column_stack([np.ones(len(sample)), sample])
        common = np.append(0, common + 1)
        products = sample.T @ sample / len(sample)
        np.fill_diagonal(products, np.maximum(products.diagonal(), squares[common]))
        return cls(squares, common, products)

    def whitening(self, penalty: float, curvature: float) -> LinearOperator:
        """Map steps that each change the loss about equally to steps in the weights.

        L-BFGS then needs a fraction of the iterations, since a score and its rank nearly agree.
        """
        common = self.common
        scales = 1 / np.sqrt(curvature * self.squares + penalty)[:, None]
        root = cholesky(curvature * self.products + penalty * np.eye(len(common)))
        inverse = dtrtri(root)[0]

        def times(block: Floats, steps: Floats) -> Floats:
            moved = scales * steps
            moved[common] = block @ steps[common]
            return moved

        forth = partial(times, inverse)
        back = partial(times, inverse.T)
        return LinearOperator((len(scales),) * 2, forth, back, forth, float, back)
