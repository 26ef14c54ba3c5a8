"""Split conformal prediction calibrates the last inner model on the rows that it left out."""

from collections.abc import Callable

import numpy as np

from demur._core.arrays import Floats
from demur._core.seeds import stream
from demur.confidence.rows import NewRows, TrainingRows
from demur.rejection.assessment import Assessment
from demur.rejection.validity import p_of_truth


def lac(train: TrainingRows, test: NewRows) -> Assessment:
    """A class's strangeness is 1 less its probability (Sadinle et al., 2019)."""
    return _split_conformal(lambda probabilities: -probabilities, train, test)


def aps(train: TrainingRows, test: NewRows) -> Assessment:
    """A class's strangeness is the probability of all likelier classes, plus a random share of its
    own (Romano et al., 2020)."""
    random = stream(test.seed, "aps")

    def strangeness(probabilities: Floats) -> Floats:
        order = np.argsort(-probabilities, axis=1, kind="stable")
        ordered = np.take_along_axis(probabilities, order, axis=1)
        mass = ordered.cumsum(axis=1) - random.random((len(ordered), 1)) * ordered
        # All classes of probability 0 are tied at 1, however the sum was rounded.
        return np.take_along_axis(mass.round(12), order.argsort(axis=1), axis=1)

    return _split_conformal(strangeness, train, test)


def _split_conformal(
    strangeness: Callable[[Floats], Floats], train: TrainingRows, test: NewRows
) -> Assessment:
    last = len(test.inner_probabilities) - 1
    left_out = train.inner_fold == last
    peers = np.sort(p_of_truth(strangeness(train.probabilities[left_out]), train.y[left_out]))
    probabilities = test.inner_probabilities[last]
    as_strange = len(peers) - np.searchsorted(peers, strangeness(probabilities))
    return Assessment.of((as_strange + 1) / (len(peers) + 1), probabilities.argmax(axis=1))
