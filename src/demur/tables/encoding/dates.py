"""Dates as numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.errors import InputError


@stored("cycles")
@dataclass(frozen=True)
class Cycles:
    """A date as points on circles. The year itself is left out, so a later one is nothing new."""

    cycles: tuple[str, ...]

    @classmethod
    def fit(cls, column: pd.Series) -> "Cycles":
        varying = [
            name for name, phase in _phases(column).items() if pd.Series(phase).nunique() > 1
        ]
        return cls(tuple(varying or ["year"]))

    @property
    def width(self) -> int:
        return 2 * len(self.cycles)

    def encode(self, column: pd.Series) -> Floats:
        phases = _phases(column)
        angles = [2 * np.pi * phases[name] for name in self.cycles]
        # At this radius, three circles weigh one and a half mismatched categories on average.
        return 0.5 * np.column_stack([f(angle) for angle in angles for f in (np.sin, np.cos)])


def _phases(column: pd.Series) -> dict[str, Floats]:
    """How far each moment is through its year, week and day."""
    try:
        moments = pd.to_datetime(column, format="ISO8601").dt
    except (TypeError, ValueError):
        raise InputError(f"Column {column.name!r} held dates in training, but not now.") from None
    phases = {
        "year": (moments.day_of_year - 1) / (365 + moments.is_leap_year),
        "week": moments.day_of_week / 7,
        "day": (moments.hour * 60 + moments.minute) / (24 * 60),
    }
    return {name: phase.to_numpy(np.float64, na_value=np.nan) for name, phase in phases.items()}
