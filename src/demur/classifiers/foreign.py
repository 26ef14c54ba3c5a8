"""Any scikit-learn classifier, made to learn from encoded rows as Demur's own do."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags

from demur._core.arrays import Floats, Ints
from demur.classifiers.base import ProbabilityClassifier, ProbabilityModel
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


def learn_probabilities(
    estimator: Any, data: Encoded, labels: Labels, seed: int
) -> ProbabilityModel:
    """Fit any classifier. `seed` stands in for each `random_state` that is left at None."""
    estimator = seeded(estimator, seed)
    if isinstance(estimator, ProbabilityClassifier):
        return estimator.learn(data, labels)
    present = np.flatnonzero(labels.counts)
    if len(present) == 1:  # most classifiers refuse a single class
        return ForeignModel(None, None, present, labels.n_classes)
    dense = None if data.origin and _encodes_for_itself(estimator) else Dense.fit(data)
    estimator.fit(_input(data, dense), np.searchsorted(present, labels.y))
    return ForeignModel(estimator, dense, present, labels.n_classes)


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with `seed` for each `random_state` that is left at None."""
    unset = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return clone(estimator).set_params(**unset)


@dataclass(frozen=True)
class ForeignModel:
    """A fitted estimator from another library. It lives in memory only."""

    estimator: Any
    dense: Dense | None
    present: Ints
    n_classes: int

    def probabilities(self, data: Encoded) -> Floats:
        probabilities = np.zeros((len(data), self.n_classes))
        if self.estimator is None:
            probabilities[:, self.present] = 1
        elif hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.present] = self.estimator.predict_proba(_input(data, self.dense))
        else:
            answers = self.present[self.estimator.predict(_input(data, self.dense))]
            probabilities[np.arange(len(data)), answers] = 1
        return probabilities


def _encodes_for_itself(estimator: Any) -> bool:
    """Whether it starts by picking or encoding columns, and so needs the table as it was given."""
    while isinstance(estimator, Pipeline) or hasattr(estimator, "param_grid"):
        estimator = estimator[0] if isinstance(estimator, Pipeline) else estimator.estimator
    if isinstance(estimator, ColumnTransformer):
        return True
    if not hasattr(estimator, "transform") or not hasattr(estimator, "__sklearn_tags__"):
        return False
    accepts = get_tags(estimator).input_tags
    return accepts.string or accepts.categorical


def _input(data: Encoded, dense: Dense | None) -> Any:
    if dense is not None:
        return dense.transform(data)
    assert data.origin is not None
    return _safe_indexing(*data.origin)
