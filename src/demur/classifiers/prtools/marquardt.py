"""Levenberg-Marquardt trains a network with one hidden layer.

Inputs are columns × rows, and end in a column of ones. The Jacobian J, which has a line for each
row and output, is never built: J'J is put together from much smaller matrix products.
"""

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur.classifiers.algebra import first_best, forward, inner_products
from demur.classifiers.prtools.lapack import solve_with_ridge


@kernel
def marquardt(
    x: Floats, targets: Floats, y: Ints, start: Floats, units: int, epochs: int
) -> Floats:
    """Give the weights of the first epoch that has the fewest training errors."""
    pairs = _pairs(x)
    weights = start
    best = start
    hidden, outputs = forward(x, weights, units)
    loss = _squared_error(outputs, targets)
    damping = 1e-3
    fewest = len(y) + 1
    best_epoch = 0
    for epoch in range(1, epochs + 1):
        curvature, gradient = _normal_equations(x, pairs, weights, hidden, outputs, targets)
        trace = 0.0
        steepness = 0.0
        for p in range(len(weights)):
            trace += curvature[p, p]
            steepness += gradient[p] ** 2
        if steepness < 1e-12:
            break
        while True:
            ridge = damping + 1e-13 * trace  # else J'J + μI is singular once μ is tiny
            tried = solve_with_ridge(curvature, ridge, gradient)
            for p in range(len(weights)):
                tried[p] += weights[p]
            hidden, outputs = forward(x, tried, units)
            reached = _squared_error(outputs, targets)
            if reached < loss:
                break
            damping *= 10
            if damping > 1e10:
                return best
        weights = tried
        loss = reached
        damping = max(damping / 10, 1e-20)
        errors = _errors(outputs, y)
        if errors < fewest:
            best = weights
            fewest = errors
            best_epoch = epoch
        stalled = epoch >= 50 and epoch > 2 * best_epoch
        if errors == 0 or stalled or loss / targets.size < 0.02 / len(y):
            break
    return best


@kernel
def _normal_equations(
    x: Floats, pairs: Floats, weights: Floats, hidden: Floats, outputs: Floats, targets: Floats
) -> tuple[Floats, Floats]:
    """Give the upper triangle of J'J, and J'e."""
    width, rows = x.shape
    units = len(hidden) - 1
    n_outputs = len(outputs)
    upward = weights[units * width :].reshape((n_outputs, units + 1))
    slopes = np.empty((units, rows))
    back = np.empty((units, rows))
    gains = np.empty((n_outputs, rows))
    pulls = np.empty((n_outputs, rows))
    for k in range(n_outputs):
        for i in range(rows):
            slope = outputs[k, i] * (1 - outputs[k, i])
            gains[k, i] = slope * slope
            pulls[k, i] = slope * (targets[k, i] - outputs[k, i])
    for h in range(units):
        for i in range(rows):
            slopes[h, i] = hidden[h, i] * (1 - hidden[h, i])
        for k in range(n_outputs):
            weight = upward[k, h]
            for i in range(rows):
                back[h, i] = (back[h, i] if k else 0.0) + weight * pulls[k, i] * slopes[h, i]
    curvature = np.zeros((len(weights), len(weights)))
    _hidden_block(curvature, pairs, width, upward, slopes, gains)
    _output_blocks(curvature, x, hidden, upward, slopes, gains)
    parts = inner_products(back, x).ravel(), inner_products(pulls, hidden).ravel()
    return curvature, np.concatenate(parts)


@kernel
def _hidden_block(
    curvature: Floats, pairs: Floats, width: int, upward: Floats, slopes: Floats, gains: Floats
) -> None:
    """For inputs j, m of units h, g, sum over the rows a factor for (h, g) times xⱼ xₘ."""
    units, rows = slopes.shape
    factors = np.empty((units * (units + 1) // 2, rows))
    line = 0
    for h in range(units):
        for g in range(h, units):
            for k in range(len(gains)):
                weight = upward[k, h] * upward[k, g]
                for i in range(rows):
                    term = weight * gains[k, i] * slopes[h, i] * slopes[g, i]
                    factors[line, i] = factors[line, i] + term if k else term
            line += 1
    sums = inner_products(factors, pairs)
    line = 0
    for h in range(units):
        for g in range(h, units):
            block = curvature[h * width :, g * width :]
            pair = 0
            for j in range(np.uint64(width)):
                for m in range(j, np.uint64(width)):
                    block[j, m] = block[m, j] = sums[line, pair]
                    pair += 1
            line += 1


@kernel
def _output_blocks(
    curvature: Floats, x: Floats, hidden: Floats, upward: Floats, slopes: Floats, gains: Floats
) -> None:
    """Fill in each output's weights against the hidden weights and themselves.

    Outputs do not interact.
    """
    width, rows = x.shape
    units = len(slopes)
    own = np.empty((units + 1, rows))
    crossed = np.empty(((units + 1) * units, rows))
    for k in range(len(gains)):
        for g in range(units + 1):
            for i in range(rows):
                own[g, i] = gains[k, i] * hidden[g, i]
            for h in range(units):
                weight = upward[k, h]
                line = g * units + h
                for i in range(rows):
                    crossed[line, i] = weight * own[g, i] * slopes[h, i]
        with_inputs = inner_products(crossed, x)
        with_units = inner_products(own, hidden, True)
        first = units * width + k * (units + 1)
        for g in range(units + 1):
            for h in range(units):
                for j in range(width):
                    curvature[h * width + j, first + g] = with_inputs[g * units + h, j]
            for h in range(g + 1):
                curvature[first + h, first + g] = with_units[h, g]


@kernel
def _pairs(x: Floats) -> Floats:
    """Give xⱼ xₘ for each j ≤ m."""
    width, rows = x.shape
    pairs = np.empty((width * (width + 1) // 2, rows))
    pair = 0
    for j in range(width):
        for m in range(j, width):
            for i in range(rows):
                pairs[pair, i] = x[j, i] * x[m, i]
            pair += 1
    return pairs


@kernel(fastmath={"reassoc"})
def _squared_error(outputs: Floats, targets: Floats) -> float:
    total = 0.0
    for k in range(outputs.shape[0]):
        for i in range(outputs.shape[1]):
            total += (outputs[k, i] - targets[k, i]) ** 2
    return total


@kernel
def _errors(outputs: Floats, y: Ints) -> int:
    errors = 0
    if len(outputs) == 1:
        for i in range(len(y)):
            errors += (outputs[0, i] > 0.5) != (y[i] == 1)
        return errors
    for i, answer in enumerate(first_best(outputs)):
        errors += answer != y[i]
    return errors
