"""A trained system: its members and its combiner."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.classifiers.base import ProbabilityModel
from demur.selection.combiners import combine, normalised
from demur.tables.encoding.encoded import Encoded


@stored("combined-system")
@dataclass(frozen=True)
class SystemModel:
    combiner: str
    members: tuple[ProbabilityModel, ...]
    uses: tuple[int, ...]
    """How many times each member counts."""

    def __post_init__(self) -> None:
        if len(self.uses) != len(self.members) or not 0 < min(self.uses) <= max(self.uses) < 2**20:
            raise ValueError("The uses are not those of these members.")

    def probabilities(self, data: Encoded) -> Floats:
        posteriors = np.array([member.probabilities(data).T for member in self.members], order="C")
        if not posteriors.shape[1]:  # the combiners check no bounds
            raise ValueError("The members know no class.")
        places = np.arange(len(posteriors)).repeat(self.uses).tolist()
        return np.ascontiguousarray(normalised(combine(posteriors, [self.combiner], [places])[0]).T)
