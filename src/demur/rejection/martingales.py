"""These tests of a rate hold however often one looks.

Where events come at no more than the stated rate, the likelihood ratio of a higher rate is a test
supermartingale, and so is any mixture of such ratios. It ever reaches 1 / level with a chance of at
most the level (Ville's inequality). Counts come in batches, within which order does not matter.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from demur._core.arrays import Bools, Floats, Ints

FALSE_ALARM_RATE = 0.05
"""This holds over a model's whole life. Half is for its claims together, and half for drift."""

_ODDS_RATIOS = np.array([1.15, 1.4, 1.9, 3.0, 6.0, 30.0])
_FROM_THE_START = 1 / 3  # of the weight; the rest is spread over all later starting points
_ROWS_OF_A_START = 500
_MOST_MONTHS = 120
_MORE_ROWS = np.unique(np.geomspace(1, 1e6, 300).astype(np.int64))


@dataclass(frozen=True)
class Bets:
    """These are bets against a rate of events, with several stakes."""

    log_gains: Floats
    """This is batches × stakes."""

    @classmethod
    def on_counts(cls, rows: ArrayLike, events: ArrayLike, rate: float) -> "Bets":
        return cls(_log_ratios(rows, events, rate))

    @classmethod
    def on_weights(
        cls, batches: Ints, weights: Floats, events: Bools, rate: float, effect: float = 1
    ) -> "Bets":
        """Each row stakes in proportion to its weight, from 0 to 1, which makes the rate one by
        weight (Waudby-Smith and Ramdas, 2024). So many rows as `effect` tell as much as one.
        """
        stakes = (_ODDS_RATIOS - 1) / (1 + rate * (_ODDS_RATIOS - 1))
        excess = weights * (events - rate)
        log_gains = [np.bincount(batches, np.log1p(stake * excess)) for stake in stakes]
        return cls(np.column_stack(log_gains) / effect)

    def until(self, end: int) -> "Bets":
        return Bets(self.log_gains[:end])

    def log_evidence(self) -> Floats:
        """After each batch, give the log of the martingale.

        >>> bool(Bets.on_counts([100, 100], [5, 25], 0.05).log_evidence()[-1] > np.log(20))
        True
        """
        return _mixed(self.log_gains.cumsum(axis=0))

    def log_evidence_of_a_rise(self, sizes: ArrayLike) -> Floats:
        """Give the same, mixed over the batch at which the rise began, so that no good past hides
        it. A batch's weight follows from the `sizes`, which no event may influence.
        """
        totals = self.log_gains.cumsum(axis=0)
        starts = _log_weights(sizes)[:, None] - (totals - self.log_gains)
        return _mixed(totals + np.logaddexp.accumulate(starts, axis=0))

    def likeliest_rise(self) -> tuple[int, float]:
        """Give the batch since which the events best fit a higher rate, and their log evidence
        alone."""
        since = _mixed(self.log_gains[::-1].cumsum(axis=0)[::-1])
        return int(since.argmax()), float(since.max())


def log_evidence(rows: ArrayLike, events: ArrayLike, rate: float) -> Floats:
    return Bets.on_counts(rows, events, rate).log_evidence()


def log_evidence_of_a_rise(rows: ArrayLike, events: ArrayLike, rate: float) -> Floats:
    return Bets.on_counts(rows, events, rate).log_evidence_of_a_rise(rows)


def rows_to_show(
    rows: float, events: float, rate: float, true_rate: float, log_needed: float
) -> int | None:
    """Tell about how many more rows at `true_rate` show that `rate` is exceeded, or None if too
    many."""
    ratios = _log_ratios(rows + _MORE_ROWS, events + _MORE_ROWS * true_rate, rate)
    enough = _MORE_ROWS[_mixed(ratios) >= log_needed]
    return int(float(f"{enough[0]:.2g}")) if len(enough) and true_rate > rate else None


def alarm_level(claims: int) -> float:
    """Give each claim's share of the false alarms."""
    return FALSE_ALARM_RATE / 2 / max(claims, 1)


def months_to_notice(
    accuracy: float, fallen_to: float, checks_per_month: float, claims: int = 1
) -> int | None:
    """Give the typical months from a fall to the alarm, after a year at the promised `accuracy`.

    `checks_per_month` are those that bear on the claim. None for more than ten years.

    >>> months_to_notice(0.95, 0.91, 150), months_to_notice(0.95, 0.949, 150)
    (5, None)
    """
    rows = np.full(12 + _MOST_MONTHS, float(checks_per_month))
    errors = rows * (1 - np.repeat([accuracy, fallen_to], [12, _MOST_MONTHS]))
    evidence = log_evidence_of_a_rise(rows, errors, 1 - accuracy)[12:]
    alarms = np.flatnonzero(evidence >= -np.log(alarm_level(claims)))
    return int(alarms[0]) + 1 if len(alarms) else None


def _log_ratios(rows: ArrayLike, events: ArrayLike, rate: float) -> Floats:
    """Give batches × higher rates."""
    rows, events = (np.asarray(counts, np.float64)[:, None] for counts in (rows, events))
    return events * np.log(_ODDS_RATIOS) - rows * np.log1p(rate * (_ODDS_RATIOS - 1))


def _mixed(log_ratios: Floats) -> Floats:
    return np.logaddexp.reduce(log_ratios, axis=1) - np.log(len(_ODDS_RATIOS))


def _log_weights(sizes: ArrayLike) -> Floats:
    """The weights sum to less than one, and fall slowly enough to leave some for a long life."""
    ends = np.cumsum(sizes)
    left = np.where(ends > 0, (1 - _FROM_THE_START) / np.sqrt(1 + ends / _ROWS_OF_A_START), 1)
    with np.errstate(divide="ignore"):
        return np.log(-np.diff(left, prepend=1))
