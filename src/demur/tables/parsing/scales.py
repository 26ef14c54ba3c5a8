"""Training fixes the scale of a source's scores, so that each later number is read alone.

Certainty is the first of 1, 5, 10 and 100 that 95% of the scores do not exceed. The best score,
rounded up to one digit, ends the scale, though shares and percentages that pass the middle run to
the top. A negative number is off every scale but that of log-probabilities.
"""

from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Bools, Floats
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.parsing.answers import Numbers

SUM_ROUNDING = 0.02
_ROUNDING = 1e-4
_STRAYS = 0.05
_USUAL_UNITS = (1, 5, 10, 100)
_TAIL = -10.0


class Scores(NamedTuple):
    shares: Floats
    """A share is from 0 to 1 where the number is on the scale, and NaN where there is none."""
    is_off_scale: Bools


@stored("scale")
@dataclass(frozen=True)
class Scale:
    """This tells how numbers become shares, and which numbers must be of another scale.

    >>> import pandas as pd
    >>> from demur.tables.parsing.answers import numbers_in
    >>> stars = Scale.of_scores(numbers_in(pd.Series([1, 2, 5])), "stars")
    >>> stars.read(numbers_in(pd.Series(["4", "40", "0.4", "80%"]))).is_off_scale.tolist()
    [False, True, True, True]
    """

    unit: float = 1.0
    """This is the number that stands for certainty."""
    lowest: float = 0.0
    """This is the lowest share above 0 that is on the scale."""
    highest: float = 1.0
    """This is the highest such share, or log-probability."""
    is_log: bool = False
    shares_below: float = 0.0
    """Where a source writes both 0.9 and 90, the numbers below this are shares already."""
    tail: float | None = _TAIL
    """Below this log-probability, shares fall so slowly that no sum rounds their order away."""

    @classmethod
    def of_scores(cls, numbers: Numbers, name: str) -> "Scale":
        """Give the narrowest usual scale that holds these scores, but for a few strays."""
        is_finite = np.isfinite(numbers.values)
        values = numbers.values[is_finite]
        is_percent = numbers.is_percent[is_finite]
        negative = _share(values < 0)
        positive = _share(values > _ROUNDING)
        if min(negative, positive) > _STRAYS or _share(values > 100) > _STRAYS:
            raise InputError(
                f"The given column {name!r} holds numbers from {values.min():g} to "
                f"{values.max():g}. A confidence runs from 0 to 1 or to 100, and a log-probability "
                "is at most 0. Convert it to one of those."
            )
        if negative > positive:
            best = values[values <= _ROUNDING].max()
            return cls(highest=0.0 if best > np.log(0.5) else _rounded_up(best), is_log=True)
        bare = values[~is_percent]
        unit = _unit(bare, _share(is_percent))
        if unit == 100 and _mixes_shares_and_percentages(bare):
            return cls(unit, shares_below=1.0 if _share(bare > 1) > 0.5 else 1 + _ROUNDING)
        points = np.where(is_percent, values * unit / 100, values)
        points = points[(points > 0) & (points <= unit + _ROUNDING)]
        if not len(points):
            return cls(unit)
        return cls(unit, _lowest(points.min()) / unit, _highest(points.max(), unit) / unit)

    @classmethod
    def of_probabilities(cls, numbers: Numbers, has_every_class: bool) -> "Scale":
        """Find the scale of rows × classes. Only rows that have every class show what they
        sum to.
        """
        if _share(numbers.values < 0) > _share(numbers.values > _ROUNDING):
            return cls(highest=0.0, is_log=True)
        sums = np.nansum(cls().read(numbers).shares, axis=1)
        usual = np.quantile(sums, 1 - _STRAYS, method="lower") / (1 + SUM_ROUNDING)
        unit = _rounded_up(usual) if has_every_class and 1 < usual < np.inf else 1.0
        return cls(unit, tail=None)

    def read(self, numbers: Numbers) -> Scores:
        values = numbers.values
        is_percent = numbers.is_percent
        if self.is_log:
            is_above = values > (self.highest or _ROUNDING)
            return Scores(self._of_logs(values.clip(max=0)), is_above | is_percent)
        units = np.where(values < self.shares_below, 1, self.unit)
        shares = values / np.where(is_percent, 100, units)
        is_above = shares > (1 + _ROUNDING if self.highest == 1 else self.highest)
        is_below = (shares < self.lowest) & (shares != 0)
        is_off_scale = is_above | is_below | (is_percent & (self.unit not in (1, 100)))
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(shares)
        is_in_tail = logs < (self.tail or -np.inf)
        return Scores(np.where(is_in_tail, self._of_logs(logs), shares), is_off_scale)

    def weights(self, numbers: Numbers, is_whole: Bools) -> Floats:
        """Give rows × classes, negative where off the scale. In a whole row only the
        ratios matter.
        """
        shares, is_off_scale = self.read(numbers)
        if not self.is_log:
            return np.where(shares == np.inf, np.nan, shares)
        with np.errstate(invalid="ignore"):
            ratios = np.exp(numbers.values - np.fmax.reduce(numbers.values, axis=1)[:, None])
        largest = np.where(is_whole, 1, np.fmax.reduce(shares, axis=1))
        return np.where(is_off_scale, -1, ratios * largest[:, None])

    def _of_logs(self, logs: Floats) -> Floats:
        if self.tail is None:
            return np.exp(logs)
        return np.exp(logs.clip(self.tail)) / (1 + (self.tail - logs).clip(0))


def _share(flags: Bools) -> float:
    return flags.sum() / max(flags.size, 1)


def _unit(bare: Floats, share_with_sign: float) -> float:
    """`bare` are the numbers without a percent sign."""
    if share_with_sign >= 1 - _STRAYS:
        return 100
    units = (1,) if share_with_sign > _STRAYS else _USUAL_UNITS
    return next((unit for unit in units if _share(bare > unit + _ROUNDING) <= _STRAYS), 100)


def _mixes_shares_and_percentages(bare: Floats) -> bool:
    """No percentages crowd just below 1 and then shun all from there to 10."""
    just_below = (bare >= 0.5) & (bare < 1)
    just_above = (bare > 1) & (bare <= 10)
    return _share(just_below) > max(_STRAYS, 10 * _share(just_above))


def _lowest(least: float) -> float:
    """What fits a smaller usual scale, as no score of training did, is taken to be of that."""
    smaller = [unit for unit in _USUAL_UNITS[:-1] if unit <= least]
    return min(least, smaller[-1] + _ROUNDING) if smaller else 0.0


def _highest(best: float, unit: float) -> float:
    if unit == 1 and 0.5 < best < 1:
        return np.nextafter(1, 0)  # 1 is also the worst of a scale that starts there
    return unit if unit == 100 and best > 50 else min(_rounded_up(best), unit)


def _rounded_up(number: float) -> float:
    """Round up to one significant digit."""
    return float(Context(prec=1, rounding=ROUND_CEILING).create_decimal(str(number)))
