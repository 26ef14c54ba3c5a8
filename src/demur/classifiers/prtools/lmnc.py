"""lmnc is a network with one hidden layer of logistic units, trained by Levenberg-Marquardt."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.seeds import stream
from demur.classifiers.fitted.discriminants import Network, network_inputs
from demur.classifiers.prtools.caps import CappedClassifier
from demur.classifiers.prtools.marquardt import marquardt
from demur.classifiers.prtools.numeric import Sample, Trainer
from demur.errors import InputError

_NETWORKS_KEPT = 4096


class LMNCClassifier(CappedClassifier):
    """The Levenberg-Marquardt neural network classifier, PRTools' `lmnc`.

    Parameters
    ----------
    hidden_units : int
        The size of its one hidden layer.
    max_epochs : int
        A last resort: training ends by itself once its errors stop falling.
    max_sampled_epochs : int or None
        The limit in its place, once there are `max_rows` rows or more.
    max_rows, max_columns, max_classes : int or None
        Beyond these it learns from a stratified sample of rows, from the columns that separate
        the class means best, and with the rarest classes as one. Time is cubic in the last two.
    random_state : int, RandomState or None
        Fixes the first weights and the sample of rows.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> LMNCClassifier(random_state=0).fit(X, y).predict(X).tolist()
    ['same', 'same', 'differ', 'differ']
    """

    def __init__(
        self,
        hidden_units: int = 5,
        max_epochs: int = 1000,
        max_sampled_epochs: int | None = None,
        max_rows: int | None = 10_000,
        max_columns: int | None = 60,
        max_classes: int | None = 50,
        random_state: Any = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.max_epochs = max_epochs
        self.max_sampled_epochs = max_sampled_epochs
        super().__init__(max_rows, max_columns, max_classes, random_state)

    def prepare_capped(self, sample: Sample, seed: int) -> Trainer:
        units = int(self.hidden_units)
        epochs = int(self.max_epochs)
        if self.max_sampled_epochs is not None and len(sample.y) >= (self.max_rows or np.inf):
            epochs = int(self.max_sampled_epochs)
        if min(units, epochs) < 1:
            raise InputError(
                f"lmnc has {units} hidden units and {epochs} epochs. Each must be at least 1."
            )
        lowest = sample.x.min(axis=1)
        ranges = np.where(sample.varies, np.ptp(sample.x, axis=1), 1)
        inputs = network_inputs(sample.x, lowest, ranges)
        targets = np.where(sample.against_rest, 0.9, 0.1)

        @cache
        def start(width: int) -> Floats:
            return first_weights(width, units, len(targets), seed)

        # Under `max_columns`, many subsets of the features come down to the same columns.
        @lru_cache(_NETWORKS_KEPT)
        def train(chosen: tuple[int, ...]) -> Network:
            columns = np.array(chosen)
            own = inputs.take([*chosen, -1], axis=0)
            weights = marquardt(own, targets, sample.y, start(len(columns)), units, epochs)
            return Network(columns, lowest[columns], ranges[columns], units, weights)

        return lambda columns: train(tuple(columns.tolist()))


def first_weights(width: int, units: int, outputs: int, seed: int) -> Floats:
    """The outputs start small. One that starts saturated has no slope, and may never recover."""
    random = stream(seed, "weights")
    hidden = _nguyen_widrow(width, units, random)
    return np.append(hidden, random.uniform(-1, 1, outputs * (units + 1)) / np.sqrt(units))


def _nguyen_widrow(inputs: int, units: int, random: np.random.Generator) -> Floats:
    """Draw units whose steep regions, from −4 to 4, are spread over inputs from 0 to 1."""
    length = 0.7 * units ** (1 / inputs)
    weights = random.uniform(-1, 1, (units, inputs))
    weights *= length / np.linalg.norm(weights, axis=1, keepdims=True)
    biases = length * np.linspace(-1, 1, units) * np.sign(weights[:, 0]) * (units > 1)
    return 4 * np.column_stack([2 * weights, biases - weights.sum(axis=1)])
