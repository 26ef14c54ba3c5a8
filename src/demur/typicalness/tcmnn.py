"""This is the transductive confidence machine for nearest neighbours (TCMNN).

To test a class, the new row joins the n training rows under it, where it may displace their
neighbours. Its p-value is the share of the n + 1 rows that are at least as strange. The paper
leaves these cases open, which are the common ones on a table of categories:

- With fewer than k rows on a side, the mean is of those there are.
- A row's duplicates are its neighbours. Only the row itself is left out.
- 0/0 is 1 and x/0 is infinite. So is a row alone in its class; otherwise one without a row of
  another class has 0.
- Of tied p-values the smaller strangeness wins, then the class with most rows at the nearest
  distance, then the more frequent class. A class without training rows is never predicted.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.classifiers.grids import Grids
from demur.classifiers.neighbours.grid import Losses, NeighbourGrid
from demur.classifiers.neighbours.leave_one_out import (
    LeftOut,
    left_out_by_fold,
    untuned,
)
from demur.classifiers.neighbours.search import Index, Neighbourhoods, Reference
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.fitted import Peers, TCMNNModel, as_strange_as, most_typical
from demur.typicalness.ratio import (
    strangeness_of,
    trial_sides,
    without_itself,
)

Loss = Callable[[Assessment, Ints], float]


def credibility_augrc(assessment: Assessment, y: Ints) -> float:
    return augrc(assessment.credibility, assessment.prediction == y)


class TCMNNClassifier(TypicalnessClassifier):
    """Exactly transductive p-values from the distances to the k nearest rows of each class.

    Parameters
    ----------
    n_neighbors : int, sequence of int, or "auto"
        k. Of several, the one with the least leave-one-out AUGRC is taken. With `groups` or
        `time`, whole groups or later periods are left out. The candidates of "auto" grow with
        the table.
    scale : bool
        Whether to standardise numbers, so that each weighs about as much as a category.
    mondrian : bool
        Whether to rank a row among the trial class's rows alone, which makes the p-values valid
        within each class.

    Examples
    --------
    >>> model = TCMNNClassifier(n_neighbors=1).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
    >>> model.assess([[0.5]])
      prediction  credibility  confidence  p_a  p_b
    0          a          0.8         0.8  0.8  0.2
    """

    def __init__(
        self,
        n_neighbors: int | Sequence[int] | Literal["auto"] = 5,
        scale: bool = True,
        mondrian: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale
        self.mondrian = mondrian

    def learn(
        self,
        data: Encoded,
        labels: Labels,
        loss: Loss = credibility_augrc,
        known: Losses | None = None,
    ) -> TCMNNModel:
        """`loss` judges the rows that are left out, where k is tuned.

        `known` is what `leave_one_out` gave for these rows, if it has run.
        """
        grid = NeighbourGrid.of(self.n_neighbors, labels.counts)
        index = self._index(data, labels)
        k = grid.best(partial(self._losses, index, data, labels, loss), known)
        return _model(index, k, bool(self.mondrian))

    def leave_one_out(self, data: Encoded, labels: Labels) -> Losses:
        """Give the AUGRC of each usual candidate for k."""
        usual = NeighbourGrid.of(self.n_neighbors, labels.counts).usual
        return self._losses(self._index(data, labels), data, labels, credibility_augrc, usual)

    def grids(self, class_counts: Ints) -> Grids:
        return {"n_neighbors": NeighbourGrid.of(self.n_neighbors, class_counts).candidates}

    def _index(self, data: Encoded, labels: Labels) -> Index:
        return Reference.of(data, labels, self.scale, by_class=True).index()

    def _losses(
        self, index: Index, data: Encoded, labels: Labels, loss: Loss, candidates: list[int]
    ) -> Losses:
        """One search serves every k. A row that is left out is ranked among the other rows'
        strangeness as it stands: tuning needs the order of the p-values, not their last digit.

        Those others keep their own groups as neighbours, as they do in the model. So a k at which
        near copies make every new group the strangest of all is seen to rank nothing.
        """
        counts = np.minimum(candidates, len(data))
        alone = _tried(LeftOut.one_by_one(data, labels, index), counts)
        parts = [alone]
        if labels.are_tied:
            folds = left_out_by_fold(data, labels, self.scale, by_class=True)
            if not (parts := [_tried(fold, counts) for fold in folds]):
                return {untuned(candidates): 0.0}
        y, votes, by_count = map(np.concatenate, zip(*parts, strict=True))
        own = alone.strangeness[np.arange(len(alone.y)), alone.y]
        losses = {}
        for place, k in enumerate(candidates):
            strangeness = by_count[:, :, place]
            peers = Peers.of(own[:, place], alone.y, labels.n_classes, self.mondrian)
            p_values = peers.p_values(as_strange_as(strangeness))
            prediction = most_typical(p_values, strangeness, labels.counts, votes)
            losses[k] = loss(Assessment.of(p_values, prediction), y)
        return losses


class _Tried(NamedTuple):
    """These rows were left out, and each was tried in every class."""

    y: Ints
    votes: Ints
    strangeness: Floats
    """This holds rows × classes × candidates for k."""


def _tried(part: LeftOut, counts: Ints) -> _Tried:
    def judge(found: Neighbourhoods) -> tuple[Ints, Floats]:
        y = part.y[found.rows]
        nearest = without_itself(found.nearest, y) if part.itself else found.nearest
        votes = found.votes(nearest[:, :, 0].min(axis=1))
        votes[np.arange(len(y)), y] -= part.itself
        return votes, np.dstack([strangeness_of(trial_sides(nearest, k)) for k in counts])

    return _Tried(part.y, *part.search(counts[-1], judge))


def _model(index: Index, n_neighbors: int, mondrian: bool) -> TCMNNModel:
    reference = index.reference
    k = min(n_neighbors, int(reference.class_counts.sum()) + 1)

    def own_sides(found: Neighbourhoods) -> tuple[Floats]:
        y = reference.classes[found.rows]
        return (trial_sides(without_itself(found.nearest, y), k)[np.arange(len(y)), y],)

    (sides,) = index.search(reference.points, k + 1, own_sides)
    return TCMNNModel(reference, sides, n_neighbors, mondrian)
