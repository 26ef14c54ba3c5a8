"""Regularised logistic regression, fitted by scikit-learn and kept as arrays."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from demur._core.arrays import Floats, Ints
from demur._core.seeds import seed_from, stream
from demur._core.serialization import stored
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.validation import validation_splits
from demur.tables.encoding.dense import column_medians
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

_STRENGTHS = (0.01, 0.04, 0.15, 0.6, 2.5, 10.0, 40.0, 160.0)  # scikit-learn's C
_VALIDATION_ROWS = 1_000
_MOST_ROWS = 200_000
_MOST_WEIGHTS = 2_000_000
_LARGEST = 1e140  # so that sums of squares stay finite
_KNOTS = np.linspace(0, 1, 33)


@stored("linear-inputs", numbers="n", centres="n", spreads="n", quantiles="nq", categories="c")
@dataclass(frozen=True)
class LinearInputs:
    """Per number its standard score, its rank and a flag for a gap; per category an indicator."""

    numbers: Ints
    centres: Floats
    spreads: Floats
    quantiles: Floats
    categories: Ints
    slots: tuple[Ints, ...]
    """Per category column, for (unseen, levels…, missing): its indicator, or 0 for none."""

    def __post_init__(self) -> None:
        if any(slots.min() < 0 for slots in self.slots):  # SciPy's product checks no bounds
            raise ValueError("An indicator is not among the columns.")

    @classmethod
    def fit(cls, data: Encoded, most_levels: int) -> "LinearInputs":
        numbers, categories = np.flatnonzero(~data.categorical), np.flatnonzero(data.categorical)
        values = data.values[:, numbers].clip(-_LARGEST, _LARGEST)
        centres = column_medians(values)
        values = np.where(np.isnan(values), centres, values)
        spreads = np.where(data.prescaled[numbers], 1, values.std(axis=0))
        slots = []
        for column in categories:
            counts = np.bincount(data.slots(column), minlength=data.levels[column] + 2)
            kept = np.argsort(-counts, kind="stable")[: min(most_levels, np.count_nonzero(counts))]
            slots.append(np.zeros(len(counts), np.int64))
            slots[-1][kept] = np.arange(len(kept)) + 1
        quantiles = np.quantile(values, _KNOTS, axis=0).T
        return cls(
            numbers, centres, np.where(spreads, spreads, 1), quantiles, categories, tuple(slots)
        )

    def transform(self, data: Encoded) -> csr_array:
        values = data.values[:, self.numbers].clip(-_LARGEST, _LARGEST)
        gaps = np.isnan(values)
        values = np.where(gaps, self.centres, values)
        ranks = [_rank(column, q) for column, q in zip(values.T, self.quantiles, strict=True)]
        scores = ((values - self.centres) / self.spreads).clip(-5, 5)
        entries = np.column_stack([scores, *ranks, gaps, np.ones((len(data), len(self.slots)))])
        columns = np.tile(np.arange(entries.shape[1], dtype=np.int32), (len(data), 1))
        first = width = 3 * len(self.numbers)
        for place, (column, slots) in enumerate(
            zip(self.categories, self.slots, strict=True), first
        ):
            indicator = slots[data.slots(column)]
            entries[:, place] = indicator > 0
            columns[:, place] = width + indicator
            width += slots.max() + 1
        starts = np.arange(len(data) + 1, dtype=np.int32) * entries.shape[1]
        matrix = csr_array((entries.ravel(), columns.ravel(), starts), (len(data), width))
        matrix.eliminate_zeros()
        return matrix


def _rank(values: Floats, quantiles: Floats) -> Floats:
    """Near the share of training values below, centred and scaled. It tames long tails."""
    knots, position = np.unique(quantiles, return_inverse=True)
    shares = np.bincount(position, _KNOTS) / np.bincount(position)
    return 2 * np.interp(values, knots, shares) - 1


@stored("logistic", weights="ck", intercepts="k")
@dataclass(frozen=True)
class Logistic:
    inputs: LinearInputs
    weights: Floats
    intercepts: Floats
    """Minus infinity for a class without training rows."""

    def probabilities(self, data: Encoded) -> Floats:
        return softmax(self.inputs.transform(data) @ self.weights + self.intercepts, axis=1)


class LogisticClassifier(ProbabilityClassifier):
    """Multinomial logistic regression whose penalty is tuned within the training rows.

    >>> X = [["red"], ["red"], ["red"], ["blue"], ["blue"], ["blue"]]
    >>> LogisticClassifier(random_state=0).fit(X, [0, 0, 0, 1, 1, 1]).predict([["blue"]])
    array([1])
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Logistic:
        seed = seed_from(self.random_state)
        if len(data) > _MOST_ROWS:
            rows = stream(seed, "rows").choice(len(data), _MOST_ROWS, replace=False)
            data, labels = data.take(rows), labels.take(rows)
        most_levels = _MOST_WEIGHTS // (labels.n_classes * max(1, data.categorical.sum()))
        inputs = LinearInputs.fit(data, max(2, most_levels))
        matrix = inputs.transform(data)
        weights = np.zeros((matrix.shape[1], labels.n_classes))
        intercepts = np.where(labels.counts > 0, 0, -np.inf)
        if np.count_nonzero(labels.counts) > 1:
            fitted = _regression().set_params(C=_best_strength(matrix, labels, seed))
            _fit(fitted, matrix, labels.y)
            scored = fitted.classes_[-len(fitted.coef_) :]  # of two classes, the second
            weights[:, scored], intercepts[scored] = fitted.coef_.T, fitted.intercept_
        return Logistic(inputs, weights, intercepts)


def _best_strength(matrix: csr_array, labels: Labels, seed: int) -> float:
    """Weaken the penalty for as long as the validation loss falls."""
    splits = validation_splits(labels, 4, seed)[: -(-4 * _VALIDATION_ROWS // len(labels))]
    regressions = [_regression() for _ in splits]
    best, least_loss = 1.0, np.inf
    for strength in _STRENGTHS if splits else ():
        loss = 0.0
        for regression, (train, test) in zip(regressions, splits, strict=True):
            _fit(regression.set_params(C=strength), matrix[train], labels.y[train])
            truth = np.searchsorted(regression.classes_, labels.y[test])
            of_truth = regression.predict_proba(matrix[test])[np.arange(len(test)), truth]
            loss -= np.log(of_truth + 1e-6).sum()
        if loss > least_loss * 0.999:
            break
        best, least_loss = strength, loss
    return best


def _regression() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=100, warm_start=True)


def _fit(regression: Any, matrix: csr_array, y: Ints) -> None:
    from sklearn.exceptions import ConvergenceWarning

    # The cap on iterations is deliberate. A filter that is set and restored would race in threads.
    warnings.filterwarnings(
        "ignore", category=ConvergenceWarning, module=".*linear_model._logistic"
    )
    regression.fit(matrix, y)
