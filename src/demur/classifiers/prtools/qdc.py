"""qdc fits normal densities with a covariance for each class."""

from collections.abc import Iterator

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.classifiers.fitted.discriminants import Quadratic
from demur.classifiers.prtools.gaussian import (
    RegularisedGaussian,
    class_covariances,
    pooled_covariance,
    rank_of,
)
from demur.classifiers.prtools.numeric import Sample, Trainer


class QDCClassifier(RegularisedGaussian):
    """The quadratic discriminant classifier, PRTools' `qdc`.

    Without `r` and `s`, a class that varies in fewer directions than the classes do together, as
    when it lacks a category, is shrunk towards their pooled covariance. Its density would
    otherwise be all but infinite, and take the other classes' rows.

    Parameters
    ----------
    r, s : float
        How far each class's covariance is shrunk towards its diagonal, and towards a sphere.

    Examples
    --------
    >>> X, y = [[-1], [1], [-9], [9]], ["narrow", "narrow", "wide", "wide"]
    >>> QDCClassifier().fit(X, y).predict([[0], [7]]).tolist()
    ['narrow', 'wide']
    """

    def prepare(self, sample: Sample) -> Trainer:
        covariances = list(class_covariances(sample))
        means = sample.means * sample.scale + sample.centre
        pooled = pooled_covariance(sample)

        def filled_out(columns: Ints) -> Iterator[Floats]:
            """The pooled covariance counts as one more row for each of its directions."""
            directions = rank_of(pooled, columns)
            for covariance, rows in zip(covariances, sample.counts, strict=True):
                if rank_of(covariance, columns) < directions:
                    share = directions / (directions + rows - 1)
                    covariance = (1 - share) * covariance + share * pooled
                yield covariance

        def train(columns: Ints) -> Quadratic:
            used = covariances if self.r or self.s else filled_out(columns)
            whiteners = np.array([self.whitener(c, columns, sample) for c in used])
            offsets = np.log(sample.priors) + np.log(whiteners.diagonal(0, 1, 2)).sum(axis=1)
            return Quadratic(
                columns, means.take(columns, axis=1), whiteners / sample.scale[columns], offsets
            )

        return train
