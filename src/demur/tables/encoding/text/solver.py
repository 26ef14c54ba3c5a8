"""Stochastic dual coordinate ascent fits a logistic regression on a wide sparse matrix.

Each training row takes many fits, so that it is answered out of fold. A few passes over the rows
predict as well as scikit-learn's solvers do at convergence, in a small part of their time.
"""

from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.seeds import stream


def fit_weights(matrix: Any, y: Ints, n_classes: int, strength: float, passes: int = 6) -> Floats:
    """Give the weights as columns × classes. `strength` is scikit-learn's C, and there is no
    intercept.
    """
    weights = np.zeros((matrix.shape[1], n_classes), np.float32)
    beliefs = np.zeros((len(y), n_classes))
    beliefs[np.arange(len(y)), y] = 1
    rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data
    for number in range(passes):
        _ascend(*rows, stream(0, "pass", number).permutation(len(y)), strength, beliefs, weights)
    return weights


@kernel
def _ascend(
    starts: Ints,
    columns: Ints,
    values: Floats,
    order: Ints,
    strength: float,
    beliefs: Floats,
    weights: Floats,
) -> None:
    """Move each row's belief towards the model's probabilities. At the optimum the two agree.

    Throughout, weights = strength × matrixᵀ (true classes − beliefs).
    """
    n_classes = weights.shape[1]
    scores = np.empty(n_classes, np.float32)
    change = np.empty(n_classes, np.float32)
    for row in order:
        scores[:] = 0
        square = 0.0
        for entry in range(starts[row], starts[row + 1]):
            own = weights[columns[entry]]
            value = values[entry]
            square += value * value
            for k in range(n_classes):
                scores[k] += value * own[k]
        predicted = np.exp(scores - scores.max())
        belief = beliefs[row]
        predicted /= predicted.sum()
        variance = 0.0  # the largest on the way, twice which bounds the loss's curvature
        for k in range(n_classes):
            nearest = min(max(0.5, min(predicted[k], belief[k])), max(predicted[k], belief[k]))
            variance = max(variance, nearest * (1 - nearest))
        step = 1 / (1 + 2 * variance * strength * square)
        for k in range(n_classes):
            move = step * (predicted[k] - belief[k])
            belief[k] += move
            change[k] = -strength * move
        for entry in range(starts[row], starts[row + 1]):
            own = weights[columns[entry]]
            value = values[entry]
            for k in range(n_classes):
                own[k] += value * change[k]
