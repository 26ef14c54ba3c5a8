"""Synthetic populations with heavy-tailed amounts, which are dearer where the answers are wrong.

Each gives a source's answers with their confidence and amount, and the true chance of each class.
"""

from functools import wraps

import numpy as np
import pandas as pd
from populations import drawn, yes_or_no


def _answered(confidence, amount, wrong, random):
    says_yes = random.random(len(amount)) < 0.5
    X = pd.DataFrame(
        {
            "answer": np.where(says_yes, "yes", "no"),
            "confidence": confidence,
            "amount": amount.round(2),
            "side": random.integers(2, size=len(amount)),
        }
    )
    return X, yes_or_no(np.where(says_yes, 1 - wrong, wrong))


def _calibrated(rows, random):
    """Give confidences, and chances of an error that run from 0 to 30%."""
    doubt = 0.3 * random.random(rows) ** 2
    return 1 - doubt, doubt


def equal_amounts(rows, random):
    confidence, wrong = _calibrated(rows, random)
    return _answered(confidence, np.full(rows, 25.0), wrong, random)


def unrelated_amounts(rows, random):
    confidence, wrong = _calibrated(rows, random)
    return _answered(confidence, 100 * random.lognormal(size=rows), wrong, random)


def dearer_errors(rows, random):
    """The chance of an error grows with the root of the amount, and the confidence ignores that."""
    confidence, wrong = _calibrated(rows, random)
    size = random.lognormal(sigma=1.3, size=rows)
    return _answered(confidence, 100 * size, np.minimum(wrong * size**0.5, 0.5), random)


def just_false_by_value(rows, random):
    """Half of the cases are nearly free and always right. Of the others, 10.1% are wrong."""
    is_dear = random.random(rows) < 0.5
    amount = np.where(is_dear, 100 * (1 + random.pareto(1.5, rows)), 0.01)
    return _answered(random.uniform(0.6, 1, rows), amount, 0.101 * is_dear, random)


def rare_dear_errors(rows, random):
    """One case in 200 is about 25 times as dear, and nearly always wrong."""
    is_dear = random.random(rows) < 0.005
    amount = np.where(is_dear, 2500, 100) * random.lognormal(sigma=0.3, size=rows)
    return _answered(random.uniform(0.6, 1, rows), amount, np.where(is_dear, 0.95, 0.01), random)


def without_answers(population):
    """The answer and its confidence become one feature, for a model to learn from."""

    @wraps(population)
    def as_features(rows, random):
        X, chances = population(rows, random)
        x = X.pop("confidence") * np.where(X.pop("answer") == "yes", 1, -1)
        return X.assign(x=x), chances

    return as_features


def cases(population, rows, seed=0):
    random = np.random.default_rng(seed)
    X, chances = population(rows, random)
    return X, pd.Series(drawn(chances, random), name="truth")
