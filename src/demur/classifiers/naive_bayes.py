"""Naive Bayes learns from categories, numbers and missing values.

A category's likelihood is (count in the class + alpha) / (known rows of the class + alpha ×
categories seen). A number's is normal, with the class's mean and variance (divisor n). A class with
under two known numbers takes the whole column's variance, and with none also its mean. A variance
is at least s² / 12, which is what rounding to the column's median step s hides. Apart from those
two rules, it equals scikit-learn's `CategoricalNB` and `GaussianNB(var_smoothing=0)`.
"""

from numbers import Real

import numpy as np

from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.naive_bayes import Frequencies, NaiveBayes, Normals
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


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
        return NaiveBayes(
            labels.counts / len(labels),
            Frequencies.fit(data, labels, self.alpha),
            Normals.fit(data, labels),
        )
