"""The nearest training rows vote on a new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur._core.arrays import Floats, shares_of
from demur._core.serialization import stored
from demur.classifiers.neighbours.search import Index, Reference
from demur.tables.encoding.encoded import Encoded


@stored("neighbours")
@dataclass(frozen=True)
class NeighboursModel:
    reference: Reference
    n_neighbors: int

    @property
    def settings(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors}

    chosen = settings

    def probabilities(self, data: Encoded) -> Floats:
        k = min(self.n_neighbors, int(self.reference.class_counts.sum()))
        votes = self._index.votes(data, k)
        return shares_of(votes, axis=1)

    @cached_property
    def _index(self) -> Index:
        return self.reference.index()
