"""A trained system consists of its members and its combiner."""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.classifiers.fitted.base import ProbabilityModel
from demur.selection.combiners import combine, normalised
from demur.tables.encoding.encoded import Encoded


@stored("combined-system")
@dataclass(frozen=True)
class SystemModel:
    combiner: str
    members: tuple[ProbabilityModel, ...]
    uses: tuple[int, ...]
    """This tells how many times each member counts."""

    def __post_init__(self) -> None:
        if len(self.uses) != len(self.members) or not 0 < min(self.uses) <= max(self.uses) < 2**20:
            raise ValueError("The uses are not those of these members.")

    def probabilities(self, data: Encoded) -> Floats:
        posteriors = np.array([member.probabilities(data).T for member in self.members], order="C")
        if not posteriors.shape[1]:  # the combiners check no bounds
            raise ValueError("The members know no class.")
        places = np.arange(len(posteriors)).repeat(self.uses).tolist()
        return np.ascontiguousarray(normalised(combine(posteriors, [self.combiner], [places])[0]).T)


@stored("member", columns="c")
@dataclass(frozen=True)
class MemberModel:
    columns: Ints
    model: ProbabilityModel

    def probabilities(self, data: Encoded) -> Floats:
        own = narrowed(data, self.columns, foreign=hasattr(self.model, "estimator"))
        probabilities = self.model.probabilities(own)
        # A member may be undefined on the features that the search gave it.
        undefined = np.isnan(probabilities).any(axis=1, keepdims=True)
        return np.where(undefined, 1 / probabilities.shape[1], probabilities)


def narrowed(data: Encoded, columns: Ints, foreign: bool) -> Encoded:
    """Keep these columns.

    A foreign estimator may encode for itself, and so gets the table's too.
    """
    narrowed = data.columns(columns)
    if not foreign or data.origin is None:
        return narrowed
    return replace(narrowed, origin=data.origin.narrowed(np.unique(narrowed.source)))
