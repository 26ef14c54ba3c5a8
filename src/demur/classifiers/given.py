"""A base that is only a column: its answers come with the rows."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.classifiers.base import ProbabilityClassifier
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


@stored("given-base", fallback="k")
@dataclass(frozen=True)
class GivenModel:
    fallback: Floats
    """The classes' shares in training, for a row that has no answer."""

    def probabilities(self, data: Encoded) -> Floats:
        assert data.given is not None
        return np.where(np.isnan(data.given), self.fallback, data.given)


class GivenClassifier(ProbabilityClassifier):
    """The base `given` of a study that names such columns."""

    def learn(self, data: Encoded, labels: Labels) -> GivenModel:
        if data.given is None:
            raise InputError("This method needs given answers. Name their column as 'given'.")
        return GivenModel(labels.counts / len(labels))
