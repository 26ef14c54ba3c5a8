"""A walk lists thresholds from strict to lax, each with the level at which it is tested."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.rejection.certificate import p_value, rows_to_pass

ACCEPT_ALL = -1.0  # below every reliability
_MOST_STEPS = 80
_LEAST_SHARE = 0.05
_ERRORS_FOR_TWO_STARTS = 50
_MOST_ERRORS = 300  # beyond which the level of a band hardly changes


@stored("walk")
@dataclass(frozen=True)
class Walk:
    """A threshold that passes hands its level on to the next, and one that fails loses it.

    With the whole budget on the first threshold, that is fixed-sequence testing, and with several
    starts Wiens's fallback procedure. Neither needs a correction for the number of tests.
    """

    thresholds: Floats
    gains: Floats
    """For each threshold, this holds the expected gain per row. Of those that pass, the largest is
    kept."""
    levels: Floats
    """Each threshold adds so much to the level that it is handed."""
    budget: float
    is_band: bool = False
    """The levels make a band over all thresholds, so one that passes hands on the whole budget."""

    @classmethod
    def in_order(cls, thresholds: Floats, gains: Floats, budget: float) -> "Walk":
        return cls(thresholds, gains, budget * (np.arange(len(thresholds)) == 0), budget)

    @classmethod
    def unplanned(
        cls,
        scores: Floats,
        gains: Floats,
        accuracy: float,
        budget: float,
        effect: float | None,
        weight: float = 1.0,
    ) -> "Walk":
        """Lay out a walk for rows that were not seen before, from their `scores` and never their
        classes.

        It is exact if `effect` is None. Otherwise so many rows tell as much as one independent row,
        and the walk starts wherever it leaves a band that a flat curve at the target would leave
        with a chance of `budget`. Rows of a smaller mean `weight` need longer to pass at all.
        """
        rows = len(scores)
        order = np.argsort(-scores, kind="stable")
        if not rows:
            return cls.in_order(scores, gains, budget)
        steps = _steps(rows, accuracy, budget, (effect or 1) / weight)
        levels = np.zeros(len(steps))
        if effect:
            capped = min(rows, int(_MOST_ERRORS / (1 - accuracy)))
            levels += _band_level(capped, accuracy, budget, effect / weight)
        else:
            allowed = rows * weight * (1 - accuracy)
            starts = [0.1, 0.4] if allowed > _ERRORS_FOR_TWO_STARTS else [0.3]
            firsts = np.searchsorted(steps, np.multiply(starts, rows)).clip(max=len(steps) - 1)
            np.add.at(levels, firsts, budget / len(starts))
        ranked = scores[order]
        accepted = np.searchsorted(-ranked, -ranked[steps - 1], side="right")  # ties stay together
        below = np.append(ranked, np.nan)[accepted]
        thresholds = np.nan_to_num((ranked[accepted - 1] + below) / 2, nan=ACCEPT_ALL)
        return cls(thresholds, gains[order].cumsum()[accepted - 1], levels, budget, bool(effect))

    def threshold(self, passes: Callable[[float, float], bool]) -> float:
        """Give the best threshold that passes at its level, or infinity if none does."""
        level = 0.0
        kept = np.inf
        most = -np.inf
        for threshold, gain, added in zip(self.thresholds, self.gains, self.levels, strict=True):
            level = min(level + added, self.budget)
            if not (level and passes(threshold, level)):
                level = 0.0
                continue
            level = self.budget if self.is_band else level
            if gain > most:
                kept = float(threshold)
                most = gain
        return kept


@lru_cache(maxsize=1024)
def _steps(rows: int, accuracy: float, budget: float, effect: float) -> Ints:
    """Give the counts of rows at which one more error can pass, and last all rows."""
    most = int(rows * (1 - accuracy))
    errors = np.arange(0, most + 1, most // _MOST_STEPS + 1)
    needed = rows_to_pass(errors, rows, accuracy, budget, effect).clip(max=rows)
    return np.unique([*needed[needed >= _LEAST_SHARE * rows], rows])


@lru_cache(maxsize=1024)
def _band_level(rows: int, accuracy: float, budget: float, effect: float) -> float:
    """Give the largest level at which independent rows of just this accuracy pass at any step with
    a chance of at most `budget`. The errors' distribution is carried from step to step."""
    from scipy.stats import binom

    steps = _steps(rows, accuracy, budget, effect)
    errors = np.arange(int(rows * (1 - accuracy)) + 1)
    added = binom.pmf(errors, np.diff(steps, prepend=0)[:, None], 1 - accuracy)
    p_values = p_value(steps[:, None], errors, accuracy)

    def chance_of_passing(level: float) -> float:
        waiting = 1.0 * (errors == 0)
        passed = 0.0
        for more, passing in zip(added, p_values <= level, strict=True):
            waiting = np.convolve(waiting, more)[: len(errors)]
            passed = passed + waiting[passing].sum()
            waiting = waiting * ~passing
        return passed

    low = budget / len(steps)
    high = budget
    for _ in range(8):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if chance_of_passing(middle) <= budget else (low, middle)
    return low
