"""klclc is ldc in the leading directions of the pooled within-class covariance."""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.classifiers.fitted.discriminants import Linear
from demur.classifiers.prtools.gaussian import (
    LEAST_VARIANCE,
    linear_discriminant,
    pooled_covariance,
)
from demur.classifiers.prtools.numeric import NumericClassifier, Sample, Trainer
from demur.errors import InputError


class KLCLCClassifier(NumericClassifier):
    """The linear classifier on a Karhunen-Loève expansion, PRTools' `klclc`.

    Columns are used in their own units, so the widest ones decide the directions.

    Parameters
    ----------
    keep : float
        Below 1, the share of within-class variance to exceed. From 1, the number of directions.

    Examples
    --------
    >>> KLCLCClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    def __init__(self, keep: float = 0.9) -> None:
        self.keep = keep

    def prepare(self, sample: Sample) -> Trainer:
        if not self.keep > 0:
            raise InputError(f"keep is {self.keep}. It must be above 0.")
        pooled = pooled_covariance(sample) * np.outer(sample.scale, sample.scale)

        def train(columns: Ints) -> Linear:
            variances, directions = np.linalg.eigh(pooled.take(columns, 0).take(columns, 1))
            kept = self._count(variances[::-1])
            projections = directions.T[::-1][:kept] * sample.scale[columns]
            floors = LEAST_VARIANCE * (projections**2).sum(axis=1)
            spreads = np.sqrt(np.maximum(variances[::-1][:kept], floors))
            return linear_discriminant(projections / spreads[:, None], columns, sample)

        return train

    def _count(self, falling_variances: Floats) -> int:
        if self.keep >= 1:
            return int(self.keep)
        explained = falling_variances.cumsum()
        return int(np.count_nonzero(explained <= self.keep * explained[-1])) + 1
