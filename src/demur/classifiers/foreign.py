"""Any scikit-learn classifier, made to learn from encoded rows as Demur's own do.

It gets the caller's own table and classes. One that cannot take those gets numbers instead.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from demur._core.arrays import Floats, Ints
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.base import ProbabilityModel
from demur.errors import InputError, listed
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

# Of scikit-learn's imputers, its `FunctionTransformer` and its histogram boosting.
_SETTINGS_OF_READERS = ("missing_values", "func", "categorical_features")


def learn_probabilities(
    estimator: Any, data: Encoded, labels: Labels, seed: int
) -> ProbabilityModel:
    """Fit any classifier. `seed` stands in for each `random_state` that is left at None."""
    estimator = seeded(estimator, seed)
    if isinstance(estimator, ProbabilityClassifier):
        return estimator.learn(data, labels)
    present = np.flatnonzero(labels.counts)
    is_named = labels.names is not None and len(labels.names) == labels.n_classes
    names = np.asarray(labels.names) if is_named else np.arange(labels.n_classes)
    dense = Dense.fit(data)
    if isinstance(estimator, FrozenEstimator):
        return ForeignModel(estimator, dense, data.origin is not None, names, present)
    if len(present) == 1:  # most classifiers refuse a single class
        return ForeignModel(None, dense, False, names, present)
    codes = np.full(labels.n_classes, -1)
    codes[present] = np.arange(len(present))
    refusals = []
    for classes, reads_own in product((names, codes), _inputs(estimator, data)):
        model = ForeignModel(clone(estimator), dense, reads_own, classes, present)
        try:
            model.estimator.fit(model.input(data), classes[labels.y])
        except Exception as refusal:  # each library refuses in its own way
            refusals.append(refusal)
        else:
            return model
    raise refusals[0]


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with `seed` for each `random_state` that is left at None."""
    unset = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return clone(estimator).set_params(**unset) if unset else clone(estimator)


@dataclass(frozen=True)
class ForeignModel:
    """A fitted estimator from another library. It lives in memory only."""

    estimator: Any
    """None where training had one class."""
    dense: Dense
    reads_own: bool
    classes: np.ndarray
    """What the estimator calls each class."""
    present: Ints
    """The classes that had training rows."""

    def input(self, data: Encoded) -> Any:
        return data.origin.own() if self.reads_own and data.origin else self.dense.transform(data)

    def probabilities(self, data: Encoded) -> Floats:
        if self.estimator is None or not len(data):
            return np.eye(len(self.classes))[self.present[:1].repeat(len(data))]
        try:
            return self._of(self.input(data), len(data))
        except (TypeError, ValueError):
            if not self.reads_own or data.origin is None:
                raise
            # A gap or an unreadable number, where training had none, must not stop the other rows.
            return self._of(data.origin.own(self._filled_numbers(data)), len(data))

    def _filled_numbers(self, data: Encoded) -> dict[int, Floats]:
        numbers = zip(self.dense.numbers, self.dense.transform(data).T, strict=False)
        return {data.source[n]: values for n, values in numbers if not data.prescaled[n]}

    def _of(self, X: Any, rows: int) -> Floats:
        probabilities = np.zeros((rows, len(self.classes)))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self._known] = self.estimator.predict_proba(X)
            return probabilities
        answers = np.arange(rows), self._codes(self.estimator.predict(X))
        if not _has_scores(self.estimator):
            probabilities[answers] = 1
            return probabilities
        # Scores only rank. The arcsinh keeps large ones from all rounding to certainty.
        scores = np.arcsinh(self.estimator.decision_function(X))
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        probabilities[:, self._known] = softmax(scores, axis=1)
        probabilities[answers] = np.nextafter(probabilities.max(axis=1), 1)  # its answer leads
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    @property
    def _known(self) -> Ints:
        """The class behind each column of the estimator's output."""
        return self._codes(getattr(self.estimator, "classes_", np.sort(self.classes[self.present])))

    def _codes(self, answers: Any) -> Ints:
        position, distinct = pd.factorize(np.ravel(answers))
        known = {name: code for code, name in enumerate(self.classes.tolist())}
        if others := [name for name in distinct.tolist() if name not in known]:
            raise InputError(f"The estimator answers {listed(others)}, which no row has as class.")
        return np.array([known[name] for name in distinct.tolist()])[position]


def _inputs(estimator: Any, data: Encoded) -> tuple[bool, ...]:
    """What to offer it, in turn: the caller's own table (True), or numbers."""
    if data.origin is None:
        return (False,)
    parts = list(_parts(estimator))
    picks_columns = any(isinstance(part, ColumnTransformer | FrozenEstimator) for part in parts)
    if picks_columns or data.origin.layout.is_folded:
        return (True,)
    if data.origin.layout.library != "scipy" and all(map(_takes_only_numbers, parts)):
        return (False,)  # it would take a category that is made of digits for a quantity
    return True, False


def _parts(estimator: Any) -> Iterator[Any]:
    yield estimator
    yield from (part for part in estimator.get_params().values() if hasattr(part, "fit"))


def _takes_only_numbers(part: Any) -> bool:
    if not type(part).__module__.startswith("sklearn."):
        return False
    accepts = get_tags(part).input_tags
    encodes = hasattr(part, "transform") and (accepts.string or accepts.categorical)
    return not encodes and not any(hasattr(part, name) for name in _SETTINGS_OF_READERS)


def _has_scores(estimator: Any) -> bool:
    """Whether it scores each class, and not each pair of them."""
    by_pair = (getattr(part, "decision_function_shape", "") == "ovo" for part in _parts(estimator))
    return hasattr(estimator, "decision_function") and not any(by_pair)
