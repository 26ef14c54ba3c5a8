"""A member's training set decides how it must be shown new rows and be understood."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.classifiers.fitted.base import ProbabilityModel
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

NEIGHBOURS = 5
FENCE = 1.5
"""Tukey's fences lie so many interquartile ranges beyond the quartiles."""


@stored("member-view", limits="ec", sides="ks")
@dataclass(frozen=True)
class View:
    """A view holds a member's ranges and its split of the classes.

    Without them it changes nothing.
    """

    limits: Floats | None = None
    """These are the lowest values, and under them the highest, of each encoded column."""
    sides: Floats | None = None
    """As classes × 2, this holds each class's share of its side's posterior."""

    def shown(self, data: Encoded) -> Encoded:
        return data if self.limits is None else replace(data, values=data.values.clip(*self.limits))

    def understood(self, posteriors: Floats) -> Floats:
        """Give classes × rows, from the member's own posteriors."""
        return posteriors if self.sides is None else self.sides @ posteriors


@stored("viewed-member")
@dataclass(frozen=True)
class ViewedModel:
    view: View
    model: ProbabilityModel

    def probabilities(self, data: Encoded) -> Floats:
        return self.view.understood(self.model.probabilities(self.view.shown(data)).T).T


@dataclass(frozen=True)
class TrainingPart:
    """These training rows alone say which rows and values are odd."""

    data: Encoded
    labels: Labels

    @cached_property
    def agreeing(self) -> Ints:
        """For each row, tell how many of its `NEIGHBOURS` nearest share its class.

        Tied rows all count.
        """
        from demur.classifiers.neighbours.search import Reference

        if len(self.data) <= NEIGHBOURS:
            return np.full(len(self.data), NEIGHBOURS)
        reference = Reference.of(self.data, self.labels, scale=True, by_class=False)
        # A row finds itself first: look one further, and take its own vote away.
        votes = reference.index().votes(self.data, NEIGHBOURS + 1)
        share = (votes[np.arange(len(votes)), self.labels.y] - 1) / (votes.sum(axis=1) - 1)
        return np.rint(NEIGHBOURS * share).astype(np.int64)

    @cached_property
    def fences(self) -> Floats:
        return fences_of(self.data)


@dataclass(frozen=True)
class TrainingSet:
    """This is a training part, as one member's genes leave it."""

    part: TrainingPart
    rows: Ints
    labels: Labels
    """These are the labels of all rows of the part."""
    view: View = View()

    @cached_property
    def table(self) -> tuple[Encoded, Labels]:
        rows = slice(None) if len(self.rows) == len(self.labels) else self.rows
        return self.view.shown(self.part.data.take(rows)), self.labels.take(rows)


def fences_of(data: Encoded) -> Floats:
    """Give lower and upper fences × columns. Only numbers have them, unless they are mostly one
    value.

    >>> fences_of(Encoded.of([[1, 0], [2, 0], [3, 0], [4, 0], [50, 9]])).tolist()
    [[-1.0, -inf], [7.0, inf]]
    """
    fences = np.repeat([[-np.inf], [np.inf]], len(data.levels), axis=1)
    for column in np.flatnonzero(~data.categorical & ~data.prescaled):
        known = data.values[np.isfinite(data.values[:, column]), column]
        low, high = np.quantile(known, [0.25, 0.75]).tolist() if len(known) else (0, 0)
        if low < high:
            fences[:, column] = low - FENCE * (high - low), high + FENCE * (high - low)
    return fences
