"""ldc fits normal densities with one covariance for all classes."""

from demur._core.arrays import Ints
from demur.classifiers.fitted.discriminants import Linear
from demur.classifiers.prtools.gaussian import (
    RegularisedGaussian,
    linear_discriminant,
    pooled_covariance,
)
from demur.classifiers.prtools.numeric import Sample, Trainer


class LDCClassifier(RegularisedGaussian):
    """The linear discriminant classifier, PRTools' `ldc`.

    Parameters
    ----------
    r, s : float
        How far the pooled covariance is shrunk towards its diagonal, and towards a sphere.

    Examples
    --------
    >>> LDCClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[2], [3]]).tolist()
    ['a', 'b']
    """

    def prepare(self, sample: Sample) -> Trainer:
        pooled = pooled_covariance(sample)

        def train(columns: Ints) -> Linear:
            return linear_discriminant(self.whitener(pooled, columns, sample), columns, sample)

        return train
