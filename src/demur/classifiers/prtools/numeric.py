"""Ruta's six classifiers all see numbers alone, and train on any subset of columns.

Here a matrix of cases is columns × rows, and posteriors are classes × rows. So a subset of columns
is a quick copy, and the innermost loops run along the rows.

A search spends most of its time in lmnc and pfsvc. LAPACK runs on one thread, since more would
change its rounding. `inner_products` and pfsvc's distances keep blocks of sums in registers, so the
order of their statements matters: one that needs more than AVX2's sixteen halves the speed. All is
in double precision, because pfsvc's weights grow as its closest rows approach.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from threadpoolctl import ThreadpoolController

from demur._core.arrays import Bools, Floats, Ints
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.discriminants import (
    LEAST_SPREAD,
    Discriminant,
    NumericModel,
    Priors,
    numbers,
)
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

# Work grows with the square of the columns, so the rarer levels of a category get no indicator.
MOST_LEVELS = 25
_thread_pools = cache(ThreadpoolController)  # finding the libraries takes longer than a small fit

Trainer = Callable[[Ints], Discriminant]
"""A trainer learns from some columns of a sample. What all subsets have in common is worked out
before."""


@dataclass(frozen=True)
class Sample:
    """Every class occurs among these training rows."""

    x: Floats
    y: Ints

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.y)

    @cached_property
    def priors(self) -> Floats:
        return self.counts / len(self.y)

    @cached_property
    def centre(self) -> Floats:
        return self.x.mean(axis=1)

    @cached_property
    def varies(self) -> Bools:
        return np.ptp(self.x, axis=1) > LEAST_SPREAD

    @cached_property
    def scale(self) -> Floats:
        return np.where(self.varies, self.x.std(axis=1), 1.0)

    @cached_property
    def standardised(self) -> Floats:
        return (self.x - self.centre[:, None]) / self.scale[:, None]

    @cached_property
    def means(self) -> Floats:
        """Give classes × standardised columns."""
        return np.array([rows.mean(axis=1) for rows in self.by_class()])

    @cached_property
    def against_rest(self) -> Bools:
        """Tell, as problems × rows, whether the row is of the problem's class.

        Two classes make one problem.
        """
        memberships = self.y == np.arange(len(self.counts))[:, None]
        return memberships[1:] if len(memberships) == 2 else memberships

    def by_class(self) -> list[Floats]:
        return [self.standardised.compress(self.y == k, axis=1) for k in range(len(self.counts))]


@dataclass(frozen=True)
class NumericRows:
    """These are encoded training rows, as numbers."""

    dense: Dense
    present: Ints
    sample: Sample

    @classmethod
    def of(cls, data: Encoded, labels: Labels) -> Self:
        dense = Dense.fit(data, MOST_LEVELS)
        present, y = np.unique(labels.y, return_inverse=True)
        return cls(dense, present, Sample(numbers(dense, data), y))


class NumericClassifier(ProbabilityClassifier):
    """Such a classifier sees numbers alone.

    Categories become indicators, and gaps take the median.
    """

    def prepare(self, sample: Sample) -> Trainer:
        """Give the trainer of a sample with two or more classes. It gets columns that vary."""
        raise NotImplementedError

    def trainer(self, sample: Sample) -> Trainer:
        """Give the trainer of any sample and any columns."""
        train = self.prepare(sample) if len(sample.counts) > 1 else None

        def train_on_varying(columns: Ints) -> Discriminant:
            columns = columns[sample.varies[columns]]
            return train(columns) if train and len(columns) else Priors(sample.priors)

        return train_on_varying

    def learn(self, data: Encoded, labels: Labels) -> NumericModel:
        training = NumericRows.of(data, labels)
        # Threads within LAPACK would change the rounding, and with it lmnc's path.
        with _thread_pools().limit(limits=1, user_api="blas"):
            discriminant = self.trainer(training.sample)(np.arange(len(training.sample.x)))
        return NumericModel(training.dense, training.present, labels.n_classes, discriminant)
