"""A confidence score gets these rows in each fold.

A score is a function `score(train, test)`. It gives a number for each test row, which is larger
where the base's answer is more reliable.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from demur._core.arrays import Floats, Ints
from demur.classifiers.neighbours.distance import Metric
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


@dataclass(frozen=True)
class TrainingRows:
    probabilities: Floats
    """These are rows × classes, each from the inner model that left the row out."""
    labels: Labels
    inner_fold: Ints
    """This tells which inner model that was."""
    encode: Callable[[], Encoded]
    """Most scores need no features, so these are encoded only on demand."""

    @property
    def y(self) -> Ints:
        return self.labels.y

    @cached_property
    def X(self) -> Floats:
        return self.as_numbers(self.encode())

    def as_numbers(self, data: Encoded) -> Floats:
        """Give numbers whose Euclidean distance is Demur's, scaled by these rows alone."""
        own = self.encode()
        metric = Metric.fit(own, scale=True)
        return metric.euclidean(metric.points(data), metric.levels(metric.points(own)))


@dataclass(frozen=True)
class NewRows:
    """The test rows come without their classes."""

    probabilities: Floats
    """These are rows × classes, from the base that learnt from all training rows."""
    inner_probabilities: Floats
    """These are inner models × rows × classes."""
    seed: int
    encode: Callable[[], Encoded]
    training: TrainingRows

    @property
    def prediction(self) -> Ints:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def X(self) -> Floats:
        return self.training.as_numbers(self.encode())


Score = Callable[[TrainingRows, NewRows], Floats | Assessment]
"""A score with p-values gives an `Assessment`, which is ranked by its confidence."""
