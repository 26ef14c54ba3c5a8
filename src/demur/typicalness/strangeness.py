"""Any strangeness function gives transductive p-values, by the definition."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.seeds import seed_from, stream
from demur.classifiers.neighbours.distance import Metric
from demur.errors import InputError
from demur.progress import Progress
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.fitted import as_strange_as, most_typical

Strangeness = Callable[[Floats, Ints], Any]


@dataclass(frozen=True)
class ConformalModel:
    """It holds a function, so it lives in memory only."""

    strangeness: Strangeness
    metric: Metric
    points: Floats
    labels: Labels
    mondrian: bool

    @property
    def settings(self) -> dict[str, Any]:
        return {"bag_rows": len(self.points)}

    def assess(self, data: Encoded) -> Assessment:
        queries, place = np.unique(self.metric.points(data), axis=0, return_inverse=True)
        p_values, strangeness = np.empty((2, len(queries), self.labels.n_classes))
        levels = self.metric.levels(self.points)
        known = self.metric.euclidean(self.points, levels)
        progress = Progress("rows tried in every class", len(queries))
        for row in range(len(queries)):
            new = self.metric.euclidean(queries[row : row + 1], levels)
            for trial in range(self.labels.n_classes):
                p_values[row, trial], strangeness[row, trial] = self._try(known, new, trial)
            progress.advance()
        prediction = most_typical(p_values, strangeness, self.labels.counts)
        return Assessment.of(p_values, prediction).take(place.ravel())

    def _try(self, known: Floats, new: Floats, trial: int) -> tuple[float, float]:
        """Give the new row's p-value and strangeness in the trial class."""
        y = np.append(self.labels.y, trial)
        peers = y == trial if self.mondrian else slice(None)
        alphas = np.asarray(self.strangeness(np.vstack([known, new]), y), dtype=np.float64)
        if alphas.shape != y.shape or np.isnan(alphas).any():
            raise InputError(
                f"The strangeness function must give one number, not NaN, for each of the {len(y)} "
                f"rows, but gave shape {alphas.shape} with {np.isnan(alphas).sum()} NaN."
            )
        return float(np.mean(alphas[peers] >= as_strange_as(alphas[-1]))), alphas[-1]


class ConformalClassifier(TypicalnessClassifier):
    """Exactly transductive p-values from a strangeness function of your own.

    The function is called once for every distinct new row and every class.

    Parameters
    ----------
    strangeness : callable
        `strangeness(X, y)` gives one number per row of a bag, larger for a stranger row, and must
        not depend on the rows' order. `X` holds numbers whose Euclidean distance is Demur's, and
        `y` class codes from 0. A class may have one row or none.
    scale, mondrian : bool
        As for `TCMNNClassifier`.
    max_rows : int, optional
        Keep only a random sample of this many training rows in the bag. The p-values stay valid,
        and each call is cheaper.
    random_state : int, optional
        Draws that sample.

    Examples
    --------
    >>> def from_class_mean(X, y):
    ...     means = {label: X[y == label].mean(axis=0) for label in set(y)}
    ...     return np.linalg.norm(X - [means[label] for label in y], axis=1)
    >>> model = ConformalClassifier(from_class_mean).fit([[0], [1], [8], [9]], list("aabb"))
    >>> model.predict_p([[0.5]]).tolist()
    [[1.0, 0.2]]
    """

    def __init__(
        self,
        strangeness: Strangeness,
        scale: bool = True,
        mondrian: bool = False,
        max_rows: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.strangeness = strangeness
        self.scale = scale
        self.mondrian = mondrian
        self.max_rows = max_rows
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> ConformalModel:
        if not callable(self.strangeness):
            raise InputError(f"strangeness is {self.strangeness!r}, but must be a function (X, y).")
        most = len(data) if self.max_rows is None else self.max_rows
        if not isinstance(most, Integral) or most < 1:
            raise InputError(f"max_rows is {most!r}, but must be a whole number from 1, or None.")
        rows = np.sort(stream(seed_from(self.random_state), "bag").permutation(len(data))[:most])
        metric = Metric.fit(data, self.scale)
        points = metric.points(data.take(rows))
        return ConformalModel(self.strangeness, metric, points, labels.take(rows), self.mondrian)
