"""Regularised logistic regression, which builds on what a free text's own model answers."""

from dataclasses import dataclass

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
_LEAST_PROBABILITY = 1e-12
_DENSE = 0.15  # the share of entries above which a dense product is the quicker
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
    def fit(cls, data: Encoded, most_levels: int, left_out: Ints) -> "LinearInputs":
        numbers = np.setdiff1d(np.flatnonzero(~data.categorical), left_out)
        categories = np.flatnonzero(data.categorical)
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


@stored("logistic", weights="ck", intercepts="k", answers="tk", trust="t")
@dataclass(frozen=True)
class Logistic:
    inputs: LinearInputs
    weights: Floats
    intercepts: Floats
    """Minus infinity for a class without training rows."""
    answers: Ints | None = None
    """Per free text, the columns of its class probabilities."""
    trust: Floats | None = None
    """Per free text, the one weight with which each of their logarithms adds to its own class."""

    def probabilities(self, data: Encoded) -> Floats:
        scores = self.inputs.transform(data) @ self.weights + self.intercepts
        if self.answers is not None and self.trust is not None:
            for trust, logs in zip(self.trust, _logarithms(data, self.answers), strict=True):
                scores += trust * logs
        return softmax(scores, axis=1)


def _logarithms(data: Encoded, answers: Ints) -> Floats:
    """Texts × rows × classes."""
    return np.log(data.values[:, answers].clip(_LEAST_PROBABILITY)).transpose(1, 0, 2)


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
        texts = [columns for columns in data.answers if len(columns) == labels.n_classes]
        answers = np.array(texts, np.int64).reshape(-1, labels.n_classes)
        inputs = LinearInputs.fit(data, max(2, most_levels), answers)
        matrix, logs = inputs.transform(data), _logarithms(data, answers)
        regression = _Regression(matrix, logs, labels)
        if np.count_nonzero(labels.counts) > 1:
            regression.fit(_best_strength(matrix, logs, labels, seed))
        weights, intercepts, trust = regression.parts()
        return Logistic(inputs, weights, intercepts, answers, trust)


def _best_strength(matrix: csr_array, logs: Floats, labels: Labels, seed: int) -> float:
    """Weaken the penalty for as long as the validation loss falls."""
    splits = validation_splits(labels, 4, seed)[: -(-4 * _VALIDATION_ROWS // len(labels))]
    regressions = [
        _Regression(matrix[rows], logs[:, rows], labels.take(rows)) for rows, _ in splits
    ]
    best, least_loss = 1.0, np.inf
    for strength in _STRENGTHS if splits else ():
        loss = 0.0
        for regression, (_, test) in zip(regressions, splits, strict=True):
            regression.fit(strength)
            said = softmax(_scores(matrix[test], logs[:, test], *regression.parts()), axis=1)
            loss -= np.log(said[np.arange(len(test)), labels.y[test]] + 1e-6).sum()
        if loss > least_loss * 0.999:
            break
        best, least_loss = strength, loss
    return best


def _scores(
    matrix: csr_array, logs: Floats, weights: Floats, intercepts: Floats, trust: Floats
) -> Floats:
    scores = matrix @ weights + intercepts
    return scores + np.einsum("t,trk->rk", trust, logs) if len(trust) else scores


class _Regression:
    """scikit-learn's objective and solver, with the texts' terms that it has no place for.

    Each fit starts where the last one ended.
    """

    def __init__(self, matrix: csr_array, logs: Floats, labels: Labels) -> None:
        is_dense = matrix.nnz > _DENSE * matrix.shape[0] * matrix.shape[1]
        self.matrix, self.logs, self.labels = matrix.toarray() if is_dense else matrix, logs, labels
        self.present = np.flatnonzero(labels.counts)
        self.scored = self.present[1:] if len(self.present) == 2 else self.present
        self.solution = np.append(
            np.ones(len(logs)), np.zeros((matrix.shape[1] + 1) * len(self.scored))
        )

    def parts(self) -> tuple[Floats, Floats, Floats]:
        """Weights, intercepts and trust, as `Logistic` has them."""
        own, own_intercepts, trust = self._split(self.solution)
        weights = np.zeros((len(own), self.labels.n_classes))
        intercepts = np.where(self.labels.counts > 0, 0, -np.inf)
        weights[:, self.scored], intercepts[self.scored] = own, own_intercepts
        return weights, intercepts, trust

    def fit(self, strength: float) -> None:
        from scipy.optimize import minimize

        rows, unscored = len(self.labels), len(self.present) - len(self.scored)
        truth = np.arange(rows), np.searchsorted(self.present, self.labels.y)
        logs, transposed = self.logs[:, :, self.scored], self.matrix.T
        if unscored:  # of two classes, the first keeps the score 0
            logs = logs - self.logs[:, :, self.present[:1]]

        def loss_and_slope(solution: Floats) -> tuple[float, Floats]:
            weights, intercepts, trust = self._split(solution)
            scores = np.zeros((rows, len(self.present)), order="F")
            scores[:, unscored:] = _scores(self.matrix, logs, weights, intercepts, trust)
            scores -= scores.max(axis=1, keepdims=True)
            errors = np.exp(scores)
            totals = errors.sum(axis=1, keepdims=True)
            loss = np.log(totals).sum() - scores[truth].sum()
            penalty = np.square(weights).sum() / strength + np.square(trust - 1).sum()
            errors /= totals
            errors[truth] -= 1
            errors = errors[:, unscored:]
            slopes = (
                np.einsum("trk,rk->t", logs, errors) + trust - 1,
                errors.sum(axis=0),
                (transposed @ errors + weights / strength).ravel(),
            )
            return (penalty / 2 + loss) / rows, np.concatenate(slopes) / rows

        options = {"maxiter": 100, "maxls": 50, "gtol": 1e-4, "ftol": 1e-14}
        self.solution = minimize(
            loss_and_slope, self.solution, method="L-BFGS-B", jac=True, options=options
        ).x

    def _split(self, solution: Floats) -> tuple[Floats, Floats, Floats]:
        texts = len(self.logs)
        table = solution[texts:].reshape(-1, len(self.scored))
        return table[1:], table[0], solution[:texts]
