"""The k nearest neighbours vote, on rows of numbers, categories and missing values."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from demur._core.arrays import Floats, Ints, shares_of
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.grids import Grids
from demur.classifiers.neighbours.fitted import NeighboursModel
from demur.classifiers.neighbours.grid import Losses, NeighbourGrid
from demur.classifiers.neighbours.leave_one_out import (
    LeftOut,
    left_out_by_fold,
    untuned,
)
from demur.classifiers.neighbours.search import Neighbourhoods, Reference
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


class NeighboursClassifier(ProbabilityClassifier):
    """The classes' shares among the k nearest rows. All rows tied with the k-th vote too.

    Parameters
    ----------
    n_neighbors : int, sequence of int, or "auto"
        k. Of several, the one with the least leave-one-out Brier score is taken. With
        `groups` or `time`, whole groups or later periods are left out. The candidates of "auto"
        grow with the table.
    scale : bool
        Whether to standardise numbers, so that each weighs about as much as a category.

    Examples
    --------
    >>> model = NeighboursClassifier(n_neighbors=1).fit([[0], [2], [9]], ["a", "b", "b"])
    >>> model.predict_proba([[1], [8]]).tolist()
    [[0.5, 0.5], [0.0, 1.0]]
    """

    def __init__(
        self, n_neighbors: int | Sequence[int] | Literal["auto"] = 5, scale: bool = True
    ) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale

    def learn(self, data: Encoded, labels: Labels) -> NeighboursModel:
        grid = NeighbourGrid.of(self.n_neighbors, labels.counts)
        reference = Reference.of(data, labels, self.scale, by_class=False)
        if len(grid.usual) == 1 or len(data) == 1:
            return NeighboursModel(reference, grid.usual[0])
        parts = (
            list(left_out_by_fold(data, labels, self.scale, by_class=False))
            if labels.are_tied
            else [LeftOut.one_by_one(data, labels, reference.index())]
        )
        if not parts:
            return NeighboursModel(reference, untuned(grid.usual))

        def brier_scores(candidates: list[int]) -> Losses:
            errors = np.hstack([_squared_errors(part, candidates) for part in parts])
            return dict(zip(candidates, errors.mean(axis=1).round(12), strict=True))

        return NeighboursModel(reference, grid.best(brier_scores))

    def grids(self, class_counts: Ints) -> Grids:
        return {"n_neighbors": NeighbourGrid.of(self.n_neighbors, class_counts).candidates}


def nearest_rows(reference: Encoded, queries: Encoded, k: int) -> tuple[Ints, Floats]:
    """Give the positions of each query's k nearest rows, and their distances, nearest first.

    Of tied rows, the earlier comes first. With fewer than k rows, it gives all.
    """
    k = min(k, len(reference))
    each_its_own = Labels(np.arange(len(reference)), len(reference))
    rows = Reference.of(reference, each_its_own, scale=True, by_class=False)

    def first_k(found: Neighbourhoods) -> tuple[Ints, Floats]:
        query = found.pairs[:, 0]
        position = rows.classes[found.pairs[:, 1]]
        order = np.lexsort((position, found.distances, query))
        starts = np.searchsorted(query[order], np.arange(len(found.rows)))
        chosen = order[starts[:, None] + np.arange(k)]
        return position[chosen], found.distances[chosen]

    return rows.index().search(rows.metric.points(queries), k, first_k)


def _squared_errors(part: LeftOut, candidates: list[int]) -> Floats:
    """Give, as candidates × rows, those of the probabilities that the other rows' votes give."""
    reference = part.voters.reference
    itself = part.itself
    truths = part.y[:, None] == np.arange(reference.n_classes)
    counts = np.minimum(candidates, reference.class_counts.sum() - itself)

    def errors(found: Neighbourhoods) -> tuple[Floats, ...]:
        truth = truths[found.rows]
        others = found.nearest[:, 0, itself:]
        votes = (found.votes(others[:, k - 1]) - itself * truth for k in counts)
        return tuple(((shares_of(v, axis=1) - truth) ** 2).sum(axis=1) for v in votes)

    return np.array(part.search(counts[-1], errors))
