"""The arrays that every learner takes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Floats, Ints

UNSEEN = -1.0


@dataclass(frozen=True)
class Encoded:
    """Rows as one matrix. A category is its code from 0, or UNSEEN; a missing value is NaN."""

    values: Floats
    levels: Ints
    """Per column: its number of categories, or 0 for a number."""
    source: Ints
    """Per column: the feature (column of the user's table) that it was made from."""
    prescaled: Bools
    """Per column: a number that already has its weight in distances, and is not standardised."""
    origin: tuple[Any, Ints] | None = field(default=None, repr=False)
    """The user's table and these rows' positions in it, for estimators that encode for
    themselves. None once the columns no longer mirror that table."""
    given: Floats | None = None
    """Rows × classes: what an outside source answered, or NaN. It is a base, and no feature."""

    @classmethod
    def of(cls, values: Any, levels: Any = None) -> "Encoded":
        """A matrix as it stands: all numbers, unless `levels` says otherwise."""
        values = np.asarray(values, dtype=np.float64)
        width = values.shape[1]
        levels = np.zeros(width, np.int64) if levels is None else np.asarray(levels, np.int64)
        return cls(values, levels, np.arange(width), np.zeros(width, bool))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def categorical(self) -> Bools:
        return self.levels > 0

    @property
    def unseen(self) -> Bools:
        """Per cell, whether it holds a category that training did not."""
        return (self.values == UNSEEN) & self.categorical

    def slots(self, column: int | np.integer) -> Ints:
        """A category column as positions in a table of (unseen, levels…, missing)."""
        return np.nan_to_num(self.values[:, column], nan=self.levels[column]).astype(np.int64) + 1

    def take(self, rows: Ints | Bools | slice) -> "Encoded":
        origin = self.origin and (self.origin[0], self.origin[1][rows])
        given = None if self.given is None else self.given[rows]
        return replace(self, values=self.values[rows], origin=origin, given=given)

    def columns(self, kept: Ints | Bools) -> "Encoded":
        values = np.ascontiguousarray(self.values[:, kept])
        return Encoded(values, self.levels[kept], self.source[kept], self.prescaled[kept])

    def joined(self, numbers: Floats) -> "Encoded":
        """These rows with further prescaled numbers, which together are one more feature."""
        width = numbers.shape[1]
        return Encoded(
            np.hstack([self.values, numbers]),
            np.append(self.levels, np.zeros(width, np.int64)),
            np.append(self.source, np.full(width, self.source.max(initial=-1) + 1)),
            np.append(self.prescaled, np.ones(width, bool)),
        )
