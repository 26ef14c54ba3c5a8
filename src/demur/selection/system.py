"""A trained system: its members and its combiner."""

from dataclasses import dataclass

import numpy as np

import demur.selection.built_in  # noqa: F401  (a stored system may hold any of the six)
from demur.arrays import Floats
from demur.plain import stored
from demur.selection.combiners import combine
from demur.selection.members import MemberModel
from demur.tables.encoded import Encoded


@stored("combined_system")
@dataclass(frozen=True)
class SystemModel:
    combiner: str
    members: tuple[MemberModel, ...]

    def probabilities(self, data: Encoded) -> Floats:
        """The supports over their sum. Where `min` leaves no class any, all are equal."""
        posteriors = np.array([member.probabilities(data).T for member in self.members], order="C")
        supports = combine(posteriors, [self.combiner], [list(range(len(posteriors)))])[0].T
        supports[~supports.any(axis=1)] = 1
        return np.ascontiguousarray(supports / supports.sum(axis=1, keepdims=True))
