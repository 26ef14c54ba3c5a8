"""qdc: normal densities with a covariance for each class."""

import numpy as np

from demur._core.arrays import Ints
from demur.classifiers.fitted.discriminants import Quadratic
from demur.classifiers.prtools.gaussian import RegularisedGaussian, class_covariances
from demur.classifiers.prtools.numeric import Sample, Trainer


class QDCClassifier(RegularisedGaussian):
    """The quadratic discriminant classifier, PRTools' `qdc`.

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

        def train(columns: Ints) -> Quadratic:
            whiteners = np.array([self.whitener(c, columns, sample) for c in covariances])
            offsets = np.log(sample.priors) + np.log(whiteners.diagonal(0, 1, 2)).sum(axis=1)
            return Quadratic(
                columns, means.take(columns, axis=1), whiteners / sample.scale[columns], offsets
            )

        return train
