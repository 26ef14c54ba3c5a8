"""These scores read the probabilities as they are."""

import numpy as np
from scipy.special import entr

from demur._core.arrays import Floats
from demur.confidence.rows import NewRows, TrainingRows


def margin(train: TrainingRows, test: NewRows) -> Floats:
    """Give the largest probability less the second largest."""
    ordered = np.sort(test.probabilities, axis=1)
    return ordered[:, -1] - ordered[:, -2]


def entropy(train: TrainingRows, test: NewRows) -> Floats:
    """Give minus the entropy. Sorting keeps the classes' order from breaking ties by rounding."""
    return -entr(np.sort(test.probabilities, axis=1)).sum(axis=1)


def variance(train: TrainingRows, test: NewRows) -> Floats:
    """Give minus the variance of the answer's probability, over the inner models."""
    of_answer = test.inner_probabilities[:, np.arange(len(test.prediction)), test.prediction]
    return -(of_answer - of_answer[0]).var(axis=0)  # so that equal values give exactly 0
