"""The classifiers ldc, klclc and qdc share these normal densities.

All is in standardised columns.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dpotrf, dpstrf, dtrtri

from demur._core.arrays import Floats, Ints
from demur.classifiers.fitted.discriminants import Linear
from demur.classifiers.prtools.numeric import NumericClassifier, Sample
from demur.errors import InputError

LEAST_VARIANCE = 1e-8


class RegularisedGaussian(NumericClassifier):
    """Each covariance G becomes (1 − r − s) G + r diag(G) + s mean(diag(G)) I."""

    def __init__(self, r: float = 0.0, s: float = 0.0) -> None:
        self.r = r
        self.s = s

    def whitener(self, covariance: Floats, columns: Ints, sample: Sample) -> Floats:
        """Give the triangular W with W'W = G⁻¹, for these columns of a covariance."""
        if not (self.r >= 0 and self.s >= 0 and self.r + self.s <= 1):
            raise InputError(
                f"r and s are {self.r} and {self.s}. They must be at least 0, and sum to at most 1."
            )
        part = covariance.take(columns, axis=0).take(columns, axis=1)
        if self.r or self.s:
            units = sample.scale[columns] ** 2
            variances = part.diagonal()
            diagonal = self.r * variances + self.s * np.mean(variances * units) / units
            part = (1 - self.r - self.s) * part + np.diag(diagonal)
        return dtrtri(_cholesky_factor(part))[0].T


def _cholesky_factor(covariance: Floats) -> Floats:
    """Give the upper U with U'U = G. A singular G first gains a little variance in each column."""
    factor, has_failed = dpotrf(covariance)
    if not has_failed and factor.diagonal().min() ** 2 >= LEAST_VARIANCE:
        return factor
    ridge = np.maximum(LEAST_VARIANCE, 1e-13 * covariance.diagonal())  # to outweigh rounding
    return cholesky(covariance + np.diag(ridge))


def rank_of(covariance: Floats, columns: Ints) -> int:
    """Count the directions in which these columns vary."""
    part = covariance.take(columns, axis=0).take(columns, axis=1)
    has_spread = part.diagonal().max() > LEAST_VARIANCE  # LAPACK takes any first pivot above 0
    return int(dpstrf(part, tol=LEAST_VARIANCE)[2]) if has_spread else 0


def class_covariances(sample: Sample) -> Iterator[Floats]:
    for rows, mean in zip(sample.by_class(), sample.means, strict=True):
        deviations = rows - mean[:, None]
        yield deviations @ deviations.T / max(rows.shape[1] - 1, 1)


def pooled_covariance(sample: Sample) -> Floats:
    pooled = np.zeros((len(sample.x), len(sample.x)))
    for prior, covariance in zip(sample.priors, class_covariances(sample), strict=True):
        pooled += prior * covariance
    return pooled


def linear_discriminant(whitener: Floats, columns: Ints, sample: Sample) -> Linear:
    """Give ln πₖ − |W(x − mₖ)|² / 2, less the term that all classes share."""
    means = sample.means.take(columns, axis=1) @ whitener.T
    offsets = np.log(sample.priors) - (means**2).sum(axis=1) / 2
    weights = means @ whitener / sample.scale[columns]
    return Linear(columns, sample.centre[columns], weights, offsets, logistic=False)
