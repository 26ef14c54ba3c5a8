"""These models are boosted trees and forests, once grown."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, shares_of, softmax
from demur._core.serialization import stored
from demur.classifiers.fitted.tree_sum import TreeSum
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs


@stored("boosting", start="k")
@dataclass(frozen=True)
class Boosting:
    inputs: TreeInputs
    start: Floats
    """These are the scores before any tree. A class without training rows has minus infinity."""
    trees: TreeSum | None
    rounds: int | None = None

    @property
    def chosen(self) -> dict[str, float]:
        return {"rounds": self.rounds} if self.rounds else {}

    def probabilities(self, data: Encoded) -> Floats:
        scores = np.tile(self.start, (len(data), 1))
        if self.trees is not None:
            scores += self.trees.total(self.inputs.transform(data))
        return softmax(scores, axis=1)


@stored("forest")
@dataclass(frozen=True)
class Forest:
    inputs: TreeInputs
    trees: TreeSum

    def probabilities(self, data: Encoded) -> Floats:
        votes = self.trees.total(self.inputs.transform(data))
        return shares_of(votes, axis=1)
