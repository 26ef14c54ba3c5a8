"""Ruta's classifiers learn these discriminants.

Cases are columns × rows, and posteriors classes × rows.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from demur._core.arrays import Floats, Ints, shares_of, softmax
from demur._core.serialization import stored
from demur.classifiers.algebra import forward, linear_forms, squash
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded

# Between these, no square of a standardised value can overflow.
LARGEST_VALUE = 1e75
LEAST_SPREAD = 1e-50


class Discriminant(Protocol):
    def posteriors(self, x: Floats) -> Floats:
        """Give classes × rows. `x` has all columns, of which the discriminant knows its own."""


@stored("priors", priors="k")
@dataclass(frozen=True)
class Priors:
    """The priors are all that is known without a column that varies, or with a single class."""

    priors: Floats

    def posteriors(self, x: Floats) -> Floats:
        return np.repeat(self.priors[:, None], x.shape[1], axis=1)

    def probabilities(self, data: Encoded) -> Floats:
        return self.posteriors(data.values.T).T


@stored("linear-discriminant", columns="c", centre="c", weights="kc", offsets="k")
@dataclass(frozen=True)
class Linear:
    columns: Ints
    centre: Floats
    weights: Floats
    offsets: Floats
    logistic: bool
    """This tells whether scores are of one class against the rest, not logarithms of densities."""

    def posteriors(self, x: Floats) -> Floats:
        centred = x[self.columns] - self.centre[:, None]
        scores = linear_forms(self.weights, centred) + self.offsets[:, None]
        return normalised_sigmoids(scores) if self.logistic else softmax(scores, axis=0)


@stored("numeric-model", present="k")
@dataclass(frozen=True)
class NumericModel:
    dense: Dense
    present: Ints
    n_classes: int
    discriminant: Discriminant

    def probabilities(self, data: Encoded) -> Floats:
        probabilities = np.zeros((len(data), self.n_classes))
        probabilities[:, self.present] = self.discriminant.posteriors(numbers(self.dense, data)).T
        return probabilities


def numbers(dense: Dense, data: Encoded) -> Floats:
    return np.ascontiguousarray(dense.transform(data).T).clip(-LARGEST_VALUE, LARGEST_VALUE)


def normalised_sigmoids(scores: Floats) -> Floats:
    """Give σ of each `against_rest` score over their sum.

    As all may be tiny, it is computed as σ(|s|) exp(min(s, 0)).
    """
    if len(scores) == 1:
        return softmax(np.concatenate([np.zeros_like(scores), scores]), axis=0)
    shares = np.abs(scores, order="C")
    squash(shares)
    shares *= softmax(np.minimum(scores, 0), axis=0)
    return shares_of(shares, axis=0)


@stored("merged-classes", merged_into="k", shares="k")
@dataclass(frozen=True)
class Merged:
    """This discriminant takes the rare classes as one. They share its posterior by priors."""

    discriminant: Discriminant
    merged_into: Ints
    shares: Floats

    def posteriors(self, x: Floats) -> Floats:
        return self.discriminant.posteriors(x)[self.merged_into] * self.shares[:, None]


@stored("quadratic-discriminant", columns="c", means="kc", whiteners="kcc", offsets="k")
@dataclass(frozen=True)
class Quadratic:
    columns: Ints
    means: Floats
    whiteners: Floats
    offsets: Floats

    def posteriors(self, x: Floats) -> Floats:
        own = x[self.columns]
        scores = np.empty((len(self.means), x.shape[1]))
        for k, mean in enumerate(self.means):
            whitened = linear_forms(self.whiteners[k], own - mean[:, None])
            scores[k] = self.offsets[k] - np.square(whitened, out=whitened).sum(axis=0) / 2
        return softmax(scores, axis=0)


@stored("network", columns="c", lowest="c", ranges="c", weights="w")
@dataclass(frozen=True)
class Network:
    columns: Ints
    lowest: Floats
    ranges: Floats
    units: int
    weights: Floats
    """These are the hidden units' and then the outputs', each with its bias last."""

    def __post_init__(self) -> None:
        of_outputs = len(self.weights) - self.units * (len(self.columns) + 1)
        if min(self.units, of_outputs) < 1 or of_outputs % (self.units + 1):
            raise ValueError("The weights are not those of these units.")

    def posteriors(self, x: Floats) -> Floats:
        inputs = network_inputs(x[self.columns], self.lowest, self.ranges)
        outputs = forward(inputs, self.weights, self.units)[1]
        if len(outputs) == 1:
            return np.concatenate([1 - outputs, outputs])
        return shares_of(outputs, axis=0)


def network_inputs(x: Floats, lowest: Floats, ranges: Floats) -> Floats:
    inputs = np.ones((len(x) + 1, x.shape[1]))
    np.divide(x - lowest[:, None], ranges[:, None], out=inputs[:-1])
    return inputs
