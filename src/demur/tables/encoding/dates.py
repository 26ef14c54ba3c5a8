"""Dates are encoded as numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.parsing.notation import DAY
from demur.tables.parsing.zones import clock_of, zone_of

_QUANTILES = np.linspace(0, 1, 21)


@stored("cycles")
@dataclass(frozen=True)
class Cycles:
    """This encodes a date as points on circles, and as its rank in time among the training dates.

    The rank stops at either end, so a later date counts as the latest known one, and is nothing
    new. A placeholder such as 9999-12-31 squeezes no other date.
    """

    cycles: tuple[str, ...]
    quantiles: tuple[float, ...] = ()
    """These are of the training dates, as whole days from 1970. There are none if all fell on one
    day.
    """
    zone: str = ""
    """This is the clock that zoned times are read on. Without one, they count as written."""

    @classmethod
    def fit(cls, column: pd.Series) -> "Cycles":
        zoned = _moments(column)
        clock = clock_of(zoned.dropna())
        varying = [name for name, phase in _phases(clock).items() if (phase != phase[:1]).any()]
        days = clock // DAY
        quantiles = np.unique(np.quantile(days, _QUANTILES).round()) if len(days) else days
        kept = tuple(quantiles.tolist()) if len(quantiles) > 1 else ()
        return cls(tuple(varying or ["year"]), kept, zone_of(zoned))

    @property
    def width(self) -> int:
        return 2 * len(self.cycles) + bool(self.quantiles)

    def encode(self, column: pd.Series) -> Floats:
        clock = clock_of(_moments(column, self.zone))
        phases = _phases(clock)
        angles = [2 * np.pi * phases[name] for name in self.cycles]
        # At this radius, three circles weigh one and a half mismatched categories on average.
        columns = [0.5 * f(angle) for angle in angles for f in (np.sin, np.cos)]
        if self.quantiles:  # it weighs a little more than a circle
            ranks = np.linspace(-1, 1, len(self.quantiles))
            columns.append(np.interp(clock // DAY, self.quantiles, ranks))
        return np.column_stack(columns)


def _moments(column: pd.Series, zone: str = "") -> pd.DatetimeIndex:
    try:
        is_typed = column.dtype.kind == "M"
        moments = pd.DatetimeIndex(column if is_typed else pd.to_datetime(column, format="ISO8601"))
    except (TypeError, ValueError):
        raise InputError(f"Column {column.name!r} held dates in training, but not now.") from None
    return moments.tz_convert(zone) if zone and moments.tz else moments


def _phases(clock: Floats) -> dict[str, Floats]:
    """Tell how far each moment is through its year, week and day."""
    days, seconds = np.divmod(clock, DAY)
    years = np.nan_to_num(days).astype("M8[D]").astype("M8[Y]")
    first, following = (
        (years + n).astype("M8[D]").astype(np.int64) for n in np.arange(2).astype("m8[Y]")
    )
    return {
        "year": (days - first) / (following - first),
        "week": (days + 3) % 7 / 7,  # from Monday, as 1970 began on a Thursday
        "day": seconds // 60 / (24 * 60),
    }
