"""The risk is the share wrong among the accepted rows, as ever more rows are accepted.

Tied rows could be accepted in any order. Every measure here is the exact mean over those orders.
"""

import numpy as np

from demur._core.arrays import Bools, Floats, Ints


def risk_at(reliability: Floats, correct: Bools, coverage: Floats) -> Floats:
    """Give the risk where each of these shares of the rows is accepted.

    >>> risk_at(np.array([0.9, 0.5, 0.5, 0.1]), np.array([1, 1, 0, 0], bool), np.array([0.5, 1]))
    array([0.25, 0.5 ])
    """
    _, tied, wrong = _levels(reliability, correct)
    accepted = coverage * len(correct)
    errors = np.interp(accepted, np.append(0, tied.cumsum()), np.append(0, wrong.cumsum()))
    return errors / accepted


def aurc(reliability: Floats, correct: Bools) -> float:
    """Give the area under the risk-coverage curve: the mean risk at 1, 2, … accepted rows."""
    rows = len(correct)
    return float(risk_at(reliability, correct, np.arange(1, rows + 1) / rows).mean())


def excess_aurc(reliability: Floats, correct: Bools) -> float:
    """Give AURC less that of the same answers with every wrong one last (Geifman et al., 2019)."""
    return aurc(reliability, correct) - aurc(correct.astype(np.float64), correct)


def failure_auroc(reliability: Floats, correct: Bools) -> float:
    """Give the chance that a right answer ranks above a wrong one, or NaN without both kinds."""
    _, tied, wrong = _levels(reliability, correct)
    right = tied - wrong
    pairs = right.sum() * wrong.sum()
    return float(wrong @ (right.cumsum() - right / 2) / pairs) if pairs else np.nan


def aurc_influence(reliability: Floats, correct: Bools) -> Floats:
    """Tell how much each row moves AURC. The mean is 0.

    An error in place i weighs 1/i + … + 1/n. A row adds its own weight if it is wrong, and
    lightens each error that it pushes back: all below it, and those tied with it in part.
    """
    level, tied, wrong = _levels(reliability, correct)
    ends = tied.cumsum()
    inverses = 1 / np.arange(1, len(correct) + 1)
    weights = inverses[::-1].cumsum()[::-1]
    weight = np.add.reduceat(weights, ends - tied) / tied
    from_above = wrong * np.add.reduceat(inverses, ends - tied) / tied
    from_within = wrong * (weight - np.append(weights, 0)[ends]) / (tied + 1)
    lightened = from_above.sum() - from_above.cumsum() + from_within
    influence = ~correct * weight[level] - lightened[level]
    return influence - influence.mean()


def _levels(reliability: Floats, correct: Bools) -> tuple[Ints, Ints, Ints]:
    """Give each row's level from the most reliable down, and each level's rows and errors."""
    _, level, tied = np.unique(-reliability, return_inverse=True, return_counts=True)
    return level, tied, np.bincount(level[~correct], minlength=len(tied))
