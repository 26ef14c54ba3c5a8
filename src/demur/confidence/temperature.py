"""This score uses temperature scaling (Guo et al., 2017)."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from demur._core.arrays import Floats
from demur.confidence.rows import NewRows, TrainingRows

_FLOOR = 1e-12  # added to each probability, so that 0 has a logarithm
_LOG_TEMPERATURES = (-10, 10)


def temperature(train: TrainingRows, test: NewRows) -> Floats:
    """Give the top probability, at the temperature of least log loss out of fold."""
    truth = np.arange(len(train.y)), train.y

    def log_loss(log_temperature: float) -> float:
        return float(-_scaled_logarithms(train.probabilities, log_temperature)[truth].mean())

    best = minimize_scalar(log_loss, bounds=_LOG_TEMPERATURES, method="bounded").x
    return np.exp(_scaled_logarithms(np.sort(test.probabilities, axis=1), best)[:, -1])


def _scaled_logarithms(probabilities: Floats, log_temperature: float) -> Floats:
    return log_softmax(np.log(probabilities + _FLOOR) / np.exp(log_temperature), axis=1)
