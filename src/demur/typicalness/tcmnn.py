"""The transductive confidence machine for nearest neighbours (TCMNN)."""

from collections.abc import Callable, Sequence

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.classifiers.neighbours.leave_one_out import neighbour_counts, rows_to_leave_out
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

NEIGHBOUR_GRID = (1, 3, 5, 10, 20, 30, 50)


def credibility_augrc(assessment: Assessment, y: Ints) -> float:
    return augrc(assessment.credibility, assessment.prediction == y)


class TCMNNClassifier(TypicalnessClassifier):
    """Exactly transductive p-values from the distances to the k nearest rows of each class.

    Parameters
    ----------
    n_neighbors : int or sequence of int
        k. Of several, the one with the least leave-one-out AUGRC is taken.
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
        self, n_neighbors: int | Sequence[int] = 5, scale: bool = True, mondrian: bool = False
    ) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale
        self.mondrian = mondrian

    def learn(self, data: Encoded, labels: Labels, loss: Loss = credibility_augrc) -> TCMNNModel:
        """`loss` judges the rows that are left out, where k is tuned."""
        candidates = neighbour_counts(self.n_neighbors)
        index = self._index(data, labels)
        if len(candidates) > 1:
            losses = self._losses(index, data, labels, loss)
            candidates.sort(key=losses.__getitem__)
        return _model(index, candidates[0], bool(self.mondrian))

    def leave_one_out(self, data: Encoded, labels: Labels) -> dict[int, float]:
        """The AUGRC of each candidate for k."""
        return self._losses(self._index(data, labels), data, labels, credibility_augrc)

    def _index(self, data: Encoded, labels: Labels) -> Index:
        return Reference.of(data, labels, self.scale, by_class=True).index()

    def _losses(self, index: Index, data: Encoded, labels: Labels, loss: Loss) -> dict[int, float]:
        """One search serves every k. A row that is left out is ranked among the other rows'
        strangeness as it stands: tuning needs the order of the p-values, not their last digit.
        """
        candidates = neighbour_counts(self.n_neighbors)
        counts = np.minimum(candidates, len(data))
        rows = rows_to_leave_out(len(data))
        y = labels.y[rows]
        truth = y[:, None] == np.arange(labels.n_classes)

        def left_out(found: Neighbourhoods) -> tuple[np.ndarray, ...]:
            nearest = without_itself(found.nearest, y[found.rows])
            votes = found.votes(nearest[:, :, 0].min(axis=1)) - truth[found.rows]
            return votes, *(strangeness_of(trial_sides(nearest, k)) for k in counts)

        queries = index.reference.metric.points(data.take(rows))
        votes, *by_count = index.search(queries, counts[-1] + 1, left_out)
        losses = {}
        for k, strangeness in zip(candidates, by_count, strict=True):
            peers = Peers.of(strangeness[truth], y, labels.n_classes, self.mondrian)
            p_values = peers.p_values(as_strange_as(strangeness))
            prediction = most_typical(p_values, strangeness, labels.counts, votes)
            losses[k] = loss(Assessment.of(p_values, prediction), y)
        return losses


def _model(index: Index, n_neighbors: int, mondrian: bool) -> TCMNNModel:
    reference = index.reference
    k = min(n_neighbors, int(reference.class_counts.sum()) + 1)

    def own_sides(found: Neighbourhoods) -> tuple[Floats]:
        y = reference.classes[found.rows]
        return (trial_sides(without_itself(found.nearest, y), k)[np.arange(len(y)), y],)

    (sides,) = index.search(reference.points, k + 1, own_sides)
    return TCMNNModel(reference, sides, n_neighbors, mondrian)
