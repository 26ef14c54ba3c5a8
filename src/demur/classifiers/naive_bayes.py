"""Naive Bayes for categories, numbers and missing values."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from demur.arrays import Floats, Ints
from demur.classifiers.base import ProbabilityClassifier
from demur.errors import InputError
from demur.plain import stored
from demur.tables.encoded import Encoded
from demur.tables.folds import Labels

FARTHEST = 1e100  # in standard deviations, so that squares stay finite
NARROWEST = 1e-100  # of a column's largest magnitude, so that no deviation is 0


class NaiveBayesClassifier(ProbabilityClassifier):
    """Naive Bayes, with smoothed frequencies for categories and normal densities for numbers.

    A missing value, an unseen category and a constant column say nothing about the class.

    Parameters
    ----------
    alpha : float, default=1.0
        Added to the count of every category in every class. 1 is Laplace's correction.

    Examples
    --------
    >>> X = [["flat", 2.0], ["flat", 3.0], ["smoke", 9.0], ["smoke", 12.0]]
    >>> bayes = NaiveBayesClassifier().fit(X, ["fixed", "fixed", "towed", "towed"])
    >>> bayes.predict_proba([["smoke", float("nan")]]).round(2).tolist()
    [[0.25, 0.75]]
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def learn(self, data: Encoded, labels: Labels) -> "NaiveBayes":
        if not (isinstance(self.alpha, Real) and 0 < self.alpha < np.inf):
            raise InputError(f"alpha must be a number above 0, not {self.alpha!r}.")
        likelihoods: list[Frequencies | Normals] = []
        for column, values in enumerate(data.values.T):
            categorical = data.levels[column] > 0
            known = values >= 0 if categorical else np.isfinite(values)
            x, y = values[known], labels.y[known]
            if len(x) == 0 or x.min() == x.max():
                continue
            if categorical:
                likelihoods.append(Frequencies.fit(column, x, y, labels.n_classes, self.alpha))
            else:
                likelihoods.append(Normals.fit(column, x, y, labels.n_classes))
        return NaiveBayes(labels.counts / len(labels), tuple(likelihoods))


@stored("naive-bayes")
@dataclass(frozen=True)
class NaiveBayes:
    """The classes' shares of the rows, and a likelihood for each column that varies."""

    priors: Floats
    likelihoods: tuple["Frequencies | Normals", ...]

    def probabilities(self, data: Encoded) -> Floats:
        scores = np.tile(np.where(self.priors > 0, 0.0, -np.inf), (len(data), 1))
        for likelihood in self.likelihoods:
            scores += likelihood.log_of(data.values[:, likelihood.column])
        joint = self.priors * np.exp(scores - scores.max(axis=1, keepdims=True))
        return joint / joint.sum(axis=1, keepdims=True)


@stored("naive-bayes-frequencies")
@dataclass(frozen=True)
class Frequencies:
    """How often each class has each category of one column."""

    column: int
    log_shares: Floats
    """Category codes × classes; 0 for a category that no training row has."""

    @classmethod
    def fit(cls, column: int, x: Floats, y: Ints, n_classes: int, alpha: float) -> "Frequencies":
        cells = x.astype(np.int64) * n_classes + y
        counts = np.bincount(cells, minlength=(int(x.max()) + 1) * n_classes).reshape(-1, n_classes)
        seen = counts.any(axis=1)
        smoothed = counts[seen] + alpha
        log_shares = np.zeros(counts.shape)
        log_shares[seen] = np.log(smoothed) - np.log(smoothed.sum(axis=0))
        return cls(column, log_shares)

    def log_of(self, x: Floats) -> Floats:
        known = (x >= 0) & (x < len(self.log_shares))
        return self.log_shares[np.where(known, x, 0).astype(np.int64)] * known[:, None]


@stored("naive-bayes-normals")
@dataclass(frozen=True)
class Normals:
    """Each class's normal density over one column, in multiples of `unit`."""

    column: int
    unit: float
    means: Floats
    deviations: Floats

    @classmethod
    def fit(cls, column: int, x: Floats, y: Ints, n_classes: int) -> "Normals":
        """A class with too few values for a mean or a variance takes the whole column's."""
        unit = float(np.abs(x).max())
        x = x / unit
        counts = np.bincount(y, minlength=n_classes)
        divisors = np.maximum(counts, 1)
        means = np.where(counts > 0, np.bincount(y, x, n_classes) / divisors, x.mean())
        squares = np.bincount(y, (x - means[y]) ** 2, n_classes)
        deviations = np.sqrt(np.where(counts > 1, squares / divisors, x.var()))
        return cls(column, unit, means, np.maximum(deviations, _rounding_deviation(x)))

    def log_of(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            z = (x[:, None] / self.unit - self.means) / self.deviations
        logs = -0.5 * np.clip(z, -FARTHEST, FARTHEST) ** 2 - np.log(self.deviations)
        return np.where(np.isfinite(x)[:, None], logs, 0.0)


def _rounding_deviation(x: Floats) -> float:
    """The spread that rounding to the column's typical step hides. No class is narrower."""
    step = np.median(np.diff(np.unique(x)))
    return max(float(step) / 12**0.5, NARROWEST)
