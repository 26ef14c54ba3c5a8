"""A search can minimise any of these losses."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.algebra import first_best
from demur.rejection.metrics import augrc
from demur.rejection.sweeps import all_thresholds, sweep
from demur.selection.combiners import normalised
from demur.settings.select import SearchSettings

Loss = Callable[[Floats, Ints], Floats]
"""A loss maps supports (systems × classes × rows) and true classes to each system's loss, up to
1."""


def loss_of(settings: SearchSettings) -> Loss:
    losses: dict[str, Loss] = {
        "error": error_rate,
        "augrc": generalised_risk,
        "accepted": partial(deferral, accuracy=settings.accuracy),
    }
    return losses[settings.fitness]


@kernel
def error_rate(supports: Floats, truth: Ints) -> Floats:
    """Give the share of rows on which the first class with the most support is wrong."""
    rates = np.empty(len(supports))
    for system in range(len(supports)):
        answers = first_best(supports[system])
        errors = 0
        for i in range(len(truth)):
            errors += answers[i] != truth[i]
        rates[system] = errors / len(truth)
    return rates


@kernel(fastmath={"reassoc"})
def brier_score(supports: Floats, truth: Ints) -> Floats:
    """Give half the mean squared distance from the truth, for supports that sum to 1."""
    scores = np.empty(len(supports))
    for system in range(len(supports)):
        total = 0.0
        for k in range(supports.shape[1]):
            for i in range(len(truth)):
                total += (supports[system, k, i] - (truth[i] == k)) ** 2
        scores[system] = total / (2 * len(truth))
    return scores


def generalised_risk(supports: Floats, truth: Ints) -> Floats:
    """Give AUGRC, with the top probability as the reliability."""
    return np.array([augrc(*answers) for answers in _answers(supports, truth)])


def deferral(supports: Floats, truth: Ints, accuracy: float) -> Floats:
    """Give the share of rows not accepted at `accuracy`, to within one row.

    Many systems tie at none or all. AUGRC, which here weighs less than a row, tells them apart.
    """
    rows = len(truth)
    deferred = [
        rows * (1 - accepted_share(*answers, accuracy)) + augrc(*answers)
        for answers in _answers(supports, truth)
    ]
    return np.array(deferred) / (rows + 1)


def accepted_share(reliability: Floats, correct: Bools, accuracy: float) -> float:
    """Give the most that any threshold accepts of these rows with `accuracy` among them.

    >>> accepted_share(np.array([0.9, 0.8, 0.7, 0.6]), np.array([1, 0, 1, 0], bool), 0.6)
    0.75
    """
    rates = sweep(reliability, correct, all_thresholds(reliability))
    return float(1 - rates.rejection[rates.accuracy >= accuracy].min(initial=1))


def _answers(supports: Floats, truth: Ints) -> Iterator[tuple[Floats, Bools]]:
    """Give each system's reliability, and whether it is right."""
    return zip(normalised(supports).max(axis=1), supports.argmax(axis=1) == truth, strict=True)
