"""A forecast tells what a proof would cost now, at the best chance of a check."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from demur._core.arrays import Floats, Ints
from demur.evidence.batch import Batch

_LUCK = np.array([0.1, 0.3, 0.5, 0.7, 0.9])  # quantiles of where a walk stops
_MISJUDGED = np.array([0.5, 1.0, 1.7])  # factors by which the risks may be off
_ERRORS_TO_TRY = np.unique(np.geomspace(1, 2000, 30).astype(np.int64)) - 1
_SPARE = 50  # one error in so many is kept for rows on which nobody can tell


@dataclass(frozen=True)
class Forecast:
    rate: float
    checks: int
    """So many records would be drawn, or lie beyond the walk."""
    beyond: int
    """So many would typically lie beyond it, and go to a person anyway."""


def forecast(batch: Batch, latest: Ints, orders: Ints, risks: Floats) -> Forecast:
    """`orders` and `risks` are by claim."""
    size = orders.shape[1]
    allowances = [batch.allowance(claim, latest) for claim in batch.claims]
    if min(allowances) < 0 or not size:
        return Forecast(0.0, size, size)
    least = min(allowances)
    rates = batch.least_rates(least - least // _SPARE, _ERRORS_TO_TRY) + 1e-9
    weights = batch.weights[orders]
    risks = np.take_along_axis(risks, orders, axis=1)
    best = Forecast(0.0, size, size)
    for rate in rates[rates < 1]:
        drawn = -np.expm1(weights * np.log1p(-rate))
        found = (drawn * risks).cumsum(axis=1)
        ends = np.min(
            [
                _ends(own, batch.most_errors(a, rate))
                for own, a in zip(found, allowances, strict=True)
            ],
            axis=0,
        )
        saved = np.append(0, (1 - drawn[0]).cumsum())[ends].mean()
        if size - saved < best.checks:
            best = Forecast(float(rate), int(size - saved), int(size - np.median(ends)))
    return best


def _ends(found: Floats, most_errors: int) -> Ints:
    """Give where a walk stops, by misjudgement and luck. `found` sums the errors to be expected."""
    return np.searchsorted(found, gammaincinv(most_errors + 1, _LUCK) / _MISJUDGED[:, None])
