"""Any scikit-learn classifier, made to learn from encoded rows as Demur's own do.

It gets the caller's own table and classes. One that cannot take those gets numbers instead.
"""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from demur._core.arrays import Floats, Ints, softmax
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.base import ProbabilityModel
from demur.errors import InputError, listed
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

# Of scikit-learn's imputers, its `FunctionTransformer` and its histogram boosting.
_SETTINGS_OF_READERS = ("missing_values", "func", "categorical_features")
_ROUNDING = 1e-6
_SUM_ROUNDING = 0.02  # probabilities may come with two decimals
_LEAD = 1e-9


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
    inputs = _inputs(estimator, data)
    refusals = []
    for classes, reads_own, fit in product((names, codes), inputs, _ways_to_fit(estimator, labels)):
        model = ForeignModel(clone(estimator), dense, reads_own, classes, present)
        try:
            fit(model.estimator, model.input(data), classes[labels.y])
        except Exception as refusal:  # each library refuses in its own way
            refusals.append(refusal)
        else:
            return model
    raise refusals[0]


def seeded(estimator: Any, seed: int) -> Any:
    """Give an unfitted copy, with `seed` for each `random_state` that is left at None."""
    unset = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return clone(estimator).set_params(**unset) if unset else clone(estimator)


@dataclass(frozen=True)
class ForeignModel:
    """This wraps a fitted estimator from another library. It lives in memory only."""

    estimator: Any
    """This is None where training had one class."""
    dense: Dense
    reads_own: bool
    classes: np.ndarray
    """The estimator calls the classes by these names."""
    present: Ints
    """These are the classes that had training rows."""
    may_be_undefined: bool = False
    """A row with NaN is then passed on to the caller, and is not refused."""

    def input(self, data: Encoded) -> Any:
        return data.origin.own() if self.reads_own and data.origin else self.dense.transform(data)

    def probabilities(self, data: Encoded) -> Floats:
        """Lift the estimator's own answer to lead, for those who take the largest probability."""
        probabilities, answers = self.answered(data)
        (rows,) = (probabilities.argmax(axis=1) != answers).nonzero()
        lead = _LEAD * (1 + probabilities[rows, answers[rows]])
        probabilities[rows, answers[rows]] = probabilities[rows].max(axis=1) + lead
        probabilities[rows] /= probabilities[rows].sum(axis=1, keepdims=True)
        return probabilities

    def answered(self, data: Encoded) -> tuple[Floats, Ints]:
        """Give its own probabilities, and the answers of `predict`, which may have a threshold."""
        if self.estimator is None or not len(data):
            answers = self.present[:1].repeat(len(data))
            return np.eye(len(self.classes))[answers], answers
        if not self.reads_own or data.origin is None:
            return self._of(self.input(data))
        with suppress(TypeError, ValueError):
            return self._of(data.origin.own())
        # A gap or an unreadable number must neither stop the other rows nor change their gaps.
        with suppress(TypeError, ValueError):
            return self._of(data.origin.own(self._filled_numbers(data, self.dense.indicated)))
        return self._of(data.origin.own(self._filled_numbers(data)))  # frozen, and takes no gap

    def _filled_numbers(self, data: Encoded, spared: Container[int] = ()) -> dict[int, Floats]:
        numbers = zip(self.dense.numbers, self.dense.transform(data).T, strict=False)
        return {
            data.source[n]: values
            for n, values in numbers
            if not data.prescaled[n] and n not in spared
        }

    def _of(self, X: Any) -> tuple[Floats, Ints]:
        answers = self._codes(self.estimator.predict(X))
        probabilities = np.zeros((len(answers), len(self.classes)))
        if (stated := self._stated(X)) is None:
            probabilities[np.arange(len(answers)), answers] = 1
        else:
            known = self._known
            shape = len(answers), len(known)
            _check_probabilities(self.estimator, stated, shape, self.may_be_undefined)
            probabilities[:, known] = stated.clip(0, 1)
        return probabilities, answers

    def _stated(self, X: Any) -> Floats | None:
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(X), np.float64)
        if not _has_scores(self.estimator):
            return None
        # Scores only rank. The arcsinh keeps large ones from all rounding to certainty.
        scores = np.arcsinh(self.estimator.decision_function(X))
        return softmax(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores, axis=1)

    @property
    def _known(self) -> Ints:
        """Give the class behind each column of the estimator's output."""
        return self._codes(getattr(self.estimator, "classes_", np.sort(self.classes[self.present])))

    def _codes(self, answers: Any) -> Ints:
        position, distinct = pd.factorize(np.ravel(answers))
        known = {name: code for code, name in enumerate(self.classes.tolist())}
        if others := [name for name in distinct.tolist() if name not in known]:
            raise InputError(f"The estimator answers {listed(others)}, which no row has as class.")
        return np.array([known[name] for name in distinct.tolist()])[position]


def _check_probabilities(
    estimator: Any, stated: Floats, shape: tuple[int, int], allows_nan: bool
) -> None:
    """The message names no value, so that all jobs of a run give the same, which is shown once."""
    if stated.shape != shape:
        found = "an array of the wrong shape"
    elif np.isnan(stated).any() and not allows_nan:
        found = "NaN"
    elif ((stated < -_ROUNDING) | (stated > 1 + _ROUNDING)).any():
        found = "values outside 0 to 1"
    elif (np.abs(stated.sum(axis=1) - 1) > _SUM_ROUNDING).any():
        found = "rows that do not sum to 1"
    else:
        return
    named = estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator
    raise InputError(
        f"{type(named).__name__} gives {found} as probabilities. `predict_proba` must give a "
        "number from 0 to 1 for each class, and those of a row must sum to 1. Other scores belong "
        "in `decision_function`, and must be finite."
    )


def _ways_to_fit(estimator: Any, labels: Labels) -> list[Callable[[Any, Any, Any], None]]:
    """Groups go to an estimator that splits by them.

    Only metadata routing takes them to an inner search, but not every estimator supports that.
    """

    def plainly(unfitted: Any, X: Any, y: Any) -> None:
        unfitted.fit(X, y)

    def with_groups(unfitted: Any, X: Any, y: Any, is_routed: bool) -> None:
        with config_context(enable_metadata_routing=is_routed):
            unfitted.fit(X, y, groups=labels.groups)

    if labels.groups is None or not _splits_by_groups(estimator):
        return [plainly]
    return [partial(with_groups, is_routed=True), partial(with_groups, is_routed=False)]


def _splits_by_groups(estimator: Any) -> bool:
    splitters = (part for part in estimator.get_params().values() if hasattr(part, "get_n_splits"))
    return any(get_routing_for_object(each).consumes("split", ["groups"]) for each in splitters)


def _inputs(estimator: Any, data: Encoded) -> tuple[bool, ...]:
    """Tell what to offer it, in turn: the caller's own table (True), or numbers."""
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
    """Tell whether it scores each class, and not each pair of them."""
    by_pair = (getattr(part, "decision_function_shape", "") == "ovo" for part in _parts(estimator))
    return hasattr(estimator, "decision_function") and not any(by_pair)
