"""Regularised logistic regression builds on what a free text's own model answers."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from demur._core.arrays import Floats, Ints, softmax
from demur._core.seeds import seed_from, stream
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.logistic import LinearInputs, Logistic, text_logarithms
from demur.classifiers.moments import Moments
from demur.classifiers.validation import validation_splits
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

_STRENGTHS = (0.01, 0.04, 0.15, 0.6, 2.5, 10.0, 40.0, 160.0)  # scikit-learn's C
_VALIDATION_ROWS = 500
_MOST_ROWS = 200_000
_MOST_WEIGHTS = 2_000_000
# A fit goes on while its mean loss falls by at least so much.
_ROUGH = 1e-4
_FINE = 5e-6
_LEAST_SCORE = -40  # below which products are denormal, and slow
_DENSE = 0.15  # the share of entries above which a dense product is the quicker


class LogisticClassifier(ProbabilityClassifier):
    """Multinomial logistic regression whose penalty is tuned within the training rows.

    Parameters
    ----------
    random_state : int, optional
    penalty : float, optional
        In place of a tuned one. It is 1 / (rows × scikit-learn's `C`).

    Examples
    --------
    >>> X = [["red"], ["red"], ["red"], ["blue"], ["blue"], ["blue"]]
    >>> LogisticClassifier(random_state=0).fit(X, [0, 0, 0, 1, 1, 1]).predict([["blue"]])
    array([1])
    """

    def __init__(self, random_state: int | None = None, penalty: float | None = None) -> None:
        self.random_state = random_state
        self.penalty = penalty

    def learn(self, data: Encoded, labels: Labels) -> Logistic:
        seed = seed_from(self.random_state)
        if len(data) > _MOST_ROWS:
            rows = stream(seed, "rows").choice(len(data), _MOST_ROWS, replace=False)
            data = data.take(rows)
            labels = labels.take(rows)
        most_levels = _MOST_WEIGHTS // (labels.n_classes * max(1, data.categorical.sum()))
        texts = [columns for columns in data.answers if len(columns) == labels.n_classes]
        answers = np.array(texts, np.int64).reshape(-1, labels.n_classes)
        inputs = LinearInputs.fit(data, max(2, most_levels), answers)
        matrix = inputs.transform(data)
        logs = text_logarithms(data, answers)
        regression = _Regression(matrix, logs, labels)
        penalty = None
        if np.count_nonzero(labels.counts) > 1:
            strength = (
                1 / (len(labels) * self.penalty) if self.penalty else _tuned(regression, seed)
            )
            regression.fit(strength, _FINE)
            penalty = 1 / (len(labels) * strength)
        weights, intercepts, trust = regression.parts()
        return Logistic(inputs, weights, intercepts, answers, trust, penalty)


def _tuned(whole: "_Regression", seed: int) -> float:
    """Weaken the penalty for as long as the validation loss falls."""
    matrix = whole.matrix
    logs = whole.logs
    labels = whole.labels
    splits = validation_splits(labels, 4, seed)[: -(-4 * _VALIDATION_ROWS // len(labels))]
    regressions = [whole.take(rows) for rows, _ in splits]
    best = 1.0
    least_loss = np.inf
    for strength in _STRENGTHS if splits else ():
        loss = 0.0
        for regression, (_, test) in zip(regressions, splits, strict=True):
            regression.fit(strength, _ROUGH)
            scores = _scores(matrix[test], logs[:, test], *regression.parts())
            probabilities = softmax(scores, axis=1)
            loss -= np.log(probabilities[np.arange(len(test)), labels.y[test]] + 1e-6).sum()
        if loss > least_loss * 0.999:
            break
        best = strength
        least_loss = loss
        if len(regression.present) == len(whole.present):
            whole.solution = regression.solution
            whole.curvature = regression.curvature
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

    def __init__(self, matrix: Any, logs: Floats, labels: Labels, moments: Any = None) -> None:
        is_dense = issparse(matrix) and matrix.nnz > _DENSE * matrix.shape[0] * matrix.shape[1]
        self.moments = moments or Moments.of(matrix)
        # Single precision halves the time, and its rounding lies far below the fit's tolerance.
        matrix = matrix.astype(np.float32, copy=False)
        self.logs: np.ndarray = logs.astype(np.float32, copy=False)
        self.matrix = matrix.toarray() if is_dense else matrix
        self.labels = labels
        self.present = np.flatnonzero(labels.counts)
        self.scored = self.present[1:] if len(self.present) == 2 else self.present
        self.solution = np.append(
            np.ones(len(logs)), np.zeros((matrix.shape[1] + 1) * len(self.scored))
        )

        self.curvature = 1 / max(len(self.present), 4)

    def take(self, rows: Ints) -> "_Regression":
        labels = self.labels.take(rows)
        return _Regression(self.matrix[rows], self.logs[:, rows], labels, self.moments)

    def parts(self) -> tuple[Floats, Floats, Floats]:
        """Give the weights, intercepts and trust, as `Logistic` has them."""
        own, own_intercepts, trust = self._split(self.solution)
        weights = np.zeros((len(own), self.labels.n_classes))
        intercepts = np.where(self.labels.counts > 0, 0, -np.inf)
        weights[:, self.scored] = own
        intercepts[self.scored] = own_intercepts
        return weights, intercepts, trust

    def fit(self, strength: float, tolerance: float) -> None:
        from scipy.optimize import minimize

        rows = len(self.labels)
        unscored = len(self.present) - len(self.scored)
        truth = np.arange(rows), np.searchsorted(self.present, self.labels.y)
        logs = self.logs[:, :, self.scored]
        transposed = self.matrix.T
        if unscored:  # of two classes, the first keeps the score 0
            logs = logs - self.logs[:, :, self.present[:1]]

        mixing = self.moments.whitening(1 / (strength * rows), self.curvature)
        texts = len(logs)
        start = self.solution
        back = mixing.T

        def mixed(vector: Floats, by: Any) -> Floats:
            table = by @ vector[texts:].reshape(-1, len(self.scored))
            return np.concatenate([vector[:texts], table.ravel()])

        def loss_and_slope(step: Floats) -> tuple[float, Floats]:
            solution = start + mixed(step, mixing)
            weights, _, trust = self._split(solution)
            scores = np.zeros((rows, len(self.present)), np.float32, order="F")
            scores[:, unscored:] = _scores(
                self.matrix, logs, *self._split(solution.astype(np.float32))
            )
            scores -= scores.max(axis=1, keepdims=True)
            errors = np.exp(scores.clip(_LEAST_SCORE))
            totals = errors.sum(axis=1, keepdims=True)
            loss = (np.log(totals[:, 0]) - scores[truth]).sum(dtype=np.float64)
            penalty = np.square(weights).sum() / strength + np.square(trust - 1).sum()
            errors /= totals
            spread = 1 - float(np.einsum("rk,rk->r", errors, errors).mean())
            self.curvature = max(spread / len(self.present), 1e-4)
            errors[truth] -= 1
            errors = errors[:, unscored:]
            slopes = (
                np.einsum("trk,rk->t", logs, errors) + trust - 1,
                errors.sum(axis=0),
                (transposed @ errors + weights / strength).ravel(),
            )
            return (penalty / 2 + loss) / rows, mixed(np.concatenate(slopes) / rows, back)

        options = {"maxiter": 100, "maxls": 50, "gtol": 1e-6, "ftol": tolerance}
        found = minimize(loss_and_slope, 0 * start, method="L-BFGS-B", jac=True, options=options)
        self.solution = start + mixed(found.x, mixing)

    def _split(self, solution: Floats) -> tuple[Floats, Floats, Floats]:
        texts = len(self.logs)
        table = solution[texts:].reshape(-1, len(self.scored))
        return table[1:], table[0], solution[:texts]
