"""qdc: normal densities with a covariance for each class."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.classifiers.prtools.gaussian import RegularisedGaussian, class_covariances
from demur.classifiers.prtools.numeric import Sample, Trainer, softmax


@stored("quadratic-discriminant", columns="c", means="kc", whiteners="kcc", offsets="k")
@dataclass(frozen=True)
class Quadratic:
    columns: Ints
    means: Floats
    whiteners: Floats
    offsets: Floats

    def posteriors(self, x: Floats) -> Floats:
        x, squares = x[self.columns], np.empty((len(self.means), x.shape[1]))
        for mean, whitener, square in zip(self.means, self.whiteners, squares, strict=True):
            whitened = whitener @ (x - mean[:, None])
            np.einsum("ji,ji->i", whitened, whitened, out=square)
        return softmax(self.offsets[:, None] - squares / 2)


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
            return Quadratic(columns, means[:, columns], whiteners / sample.scale[columns], offsets)

        return train
