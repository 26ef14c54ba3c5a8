"""TCMNN, MCT and SST learn these models. These models run without scikit-learn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.classifiers.fitted.base import ProbabilityModel
from demur.classifiers.neighbours.distance import TOLERANCE
from demur.classifiers.neighbours.search import Index, Neighbourhoods, Reference
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded
from demur.typicalness.ratio import (
    KTH,
    OTHER,
    ceilings_of,
    change_in_count,
    strangeness_of,
    trial_sides,
)

CORRECT = 0
INCORRECT = 1


@dataclass(frozen=True)
class Peers:
    """Each trial class has the sorted strangeness of the rows that a new row is ranked among."""

    by_class: list[Floats]

    @classmethod
    def of(cls, strangeness: Floats, y: Ints, n_classes: int, mondrian: bool) -> "Peers":
        if mondrian:
            return cls([np.sort(strangeness[y == trial]) for trial in range(n_classes)])
        return cls([np.sort(strangeness)] * n_classes)

    def p_values(self, thresholds: Floats, change: Ints | int = 0) -> Floats:
        """Give the share of the peers, and the new row itself, that reach each threshold."""
        sizes = np.array([len(peers) + 1 for peers in self.by_class])
        below = np.column_stack(list(map(_count_below, self.by_class, thresholds.T)))
        return (sizes - below + change) / sizes


@stored("tcmnn")
@dataclass(frozen=True)
class TCMNNModel:
    reference: Reference
    sides: Floats
    """This holds each point's neighbours in its own and the other classes, as `ratio` keeps
    them."""
    n_neighbors: int
    mondrian: bool

    def __post_init__(self) -> None:
        if self.sides.shape != (len(self.reference.points), 2, 3) or not self.reference.by_class:
            raise ValueError("The neighbours are not those of these points.")

    @property
    def settings(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors}

    chosen = settings

    def assess(self, data: Encoded) -> Assessment:
        reference = self.reference
        peers = self._peers
        ceilings = self._ceilings
        k = min(self.n_neighbors, int(reference.class_counts.sum()) + 1)

        def judge(found: Neighbourhoods) -> tuple[Floats, Ints]:
            strangeness = strangeness_of(trial_sides(found.nearest, k))
            thresholds = as_strange_as(strangeness)
            change = change_in_count(found, self.sides, ceilings, thresholds, self.mondrian)
            p_values = peers.p_values(thresholds, change)
            votes = found.votes(found.nearest[:, :, 0].min(axis=1))
            return p_values, most_typical(p_values, strangeness, reference.class_counts, votes)

        return Assessment.of(*self._index.search(reference.metric.points(data), k, judge))

    @cached_property
    def _index(self) -> Index:
        radii = self.sides[:, :, KTH].copy()
        if self.mondrian:
            radii[:, OTHER] = 0
        return self.reference.index(radii)

    @cached_property
    def _ceilings(self) -> Floats:
        return ceilings_of(self.sides)

    @cached_property
    def _peers(self) -> Peers:
        reference = self.reference
        strangeness = strangeness_of(self.sides).repeat(reference.counts)
        y = reference.classes.repeat(reference.counts)
        return Peers.of(strangeness, y, reference.n_classes, self.mondrian)


def _count_below(ordered: Floats, values: Floats) -> Ints:
    order = np.argsort(values)  # NumPy finds sorted values several times as fast
    below = np.empty(len(values), np.int64)
    below[order] = np.searchsorted(ordered, values[order])
    return below


@stored("mct-meta")
@dataclass(frozen=True)
class MCTMeta:
    model: Any

    @property
    def settings(self) -> dict[str, Any]:
        return self.model.settings

    def assess(self, data: Encoded, distributions: Floats) -> Assessment:
        p = self.model.assess(data).p_values
        return Assessment(distributions.argmax(axis=1), p[:, CORRECT], 1 - p[:, INCORRECT], p)


@stored("mct")
@dataclass(frozen=True)
class MCTModel:
    base: ProbabilityModel
    meta: MCTMeta

    @property
    def settings(self) -> dict[str, Any]:
        return self.meta.settings

    def assess(self, data: Encoded) -> Assessment:
        return self.meta.assess(data, self.base.probabilities(data))


@stored("sst-meta")
@dataclass(frozen=True)
class SSTMeta:
    model: Any
    weight: float

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.model.settings, "weight": self.weight}

    def assess(self, data: Encoded, distributions: Floats) -> Assessment:
        return self.model.assess(data.joined(self.weight * distributions))


@stored("sst")
@dataclass(frozen=True)
class SSTModel:
    bases: tuple[ProbabilityModel, ...]
    meta: SSTMeta

    @property
    def settings(self) -> dict[str, Any]:
        return self.meta.settings

    def assess(self, data: Encoded) -> Assessment:
        return self.meta.assess(data, np.hstack([base.probabilities(data) for base in self.bases]))


def most_typical(p_values: Floats, strangeness: Floats, class_counts: Ints, votes: Any = 0) -> Ints:
    """Give the class with the largest p-value, among those that have training rows.

    Ties go to the smaller strangeness, then to more `votes`, then to the more frequent class.
    """
    # NumPy reduces many short rows slowly, so these are laid out by column.
    p_values = np.asfortranarray(p_values)
    strangeness = np.asfortranarray(strangeness)
    p_values = np.where(class_counts > 0, p_values, -1)
    tied = p_values == p_values.max(axis=1, keepdims=True)
    least = np.where(tied, strangeness, np.inf).min(axis=1, keepdims=True)
    tied &= as_strange_as(strangeness) <= least
    return np.where(tied, votes * (class_counts.max() + 1) + class_counts, -1).argmax(axis=1)


def as_strange_as(strangeness: Floats) -> Floats:
    """Give the least value that counts as at least this strange."""
    return strangeness * (1 - TOLERANCE * np.sign(strangeness))
