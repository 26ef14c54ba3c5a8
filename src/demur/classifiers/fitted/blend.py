"""A fitted blend gives the mean of several models' probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.classifiers.fitted.base import ProbabilityModel
from demur.tables.encoding.encoded import Encoded


@stored("blend")
@dataclass(frozen=True)
class Blend:
    members: tuple[ProbabilityModel, ...]

    def probabilities(self, data: Encoded) -> Floats:
        return blended([member.probabilities(data) for member in self.members])


def blended(distributions: Sequence[Floats]) -> Floats:
    return np.mean(distributions, axis=0)
