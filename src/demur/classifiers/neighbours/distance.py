"""Nearest neighbours and typicalness share this one distance between rows.

Its square is the sum of squared differences of numbers, plus the number of differing categories.
"""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur.tables.encoding.dense import column_medians
from demur.tables.encoding.encoded import Encoded

TOLERANCE = 1e-9
"""Values this close, relatively, are tied: rounding must not split what is equal on paper."""

MISSING_LEVEL = -2.0
LARGEST = 1e150  # its square is still a float


@stored("metric", numbers="n", categories="c", medians="n", centres="n", units="n", flagged="f")
@dataclass(frozen=True)
class Metric:
    """A metric turns rows into points: `n_numbers` scaled numbers, then category codes."""

    numbers: Ints
    categories: Ints
    medians: Floats
    centres: Floats
    units: Floats
    flagged: Ints
    """This tells which of `numbers` had a gap in training."""

    @classmethod
    def fit(cls, data: Encoded, scale: bool) -> "Metric":
        numbers = np.flatnonzero(~data.categorical)
        values = np.clip(data.values[:, numbers], -LARGEST, LARGEST)
        gaps = np.isnan(values)
        medians = column_medians(values)
        offsets = np.where(gaps, 0, values - medians)
        # Two random rows then differ by 1 in the mean square, as two different categories do.
        units = np.sqrt(2 * offsets.var(axis=0))
        scaled = scale & ~data.prescaled[numbers] & (units > 0)
        return cls(
            numbers,
            np.flatnonzero(data.categorical),
            medians,
            np.where(scaled, medians, 0),
            np.where(scaled, units, 1),
            np.flatnonzero(gaps.any(axis=0)),
        )

    @property
    def n_numbers(self) -> int:
        return len(self.numbers) + len(self.flagged) + 1

    def points(self, data: Encoded) -> Floats:
        numbers = data.values.take(self.numbers, axis=1)
        codes = data.values.take(self.categories, axis=1)
        gaps = np.isnan(numbers)
        np.copyto(numbers, self.medians, where=gaps)
        np.copyto(codes, MISSING_LEVEL, where=np.isnan(codes))
        with np.errstate(over="ignore"):
            numbers -= self.centres
            numbers /= self.units
        flags = gaps[:, self.flagged]
        # Flags that no training row has set are equally far from all, so one column holds them.
        new_flags = np.sqrt(gaps.sum(axis=1) - flags.sum(axis=1))
        numbers.clip(-LARGEST, LARGEST, out=numbers)
        return np.ascontiguousarray(np.hstack([numbers, flags, new_flags[:, None], codes]))

    def levels(self, points: Floats) -> list[Floats]:
        return [np.unique(codes) for codes in points.T[self.n_numbers :]]

    def euclidean(self, points: Floats, levels: list[Floats]) -> Floats:
        """Give the numbers, then for each category a column per level and one for any other."""
        parts = [points[:, : self.n_numbers]]
        for codes, known in zip(points.T[self.n_numbers :], levels, strict=True):
            is_level = codes[:, None] == known
            # Two rows of different levels differ in two columns, which must add up to 1.
            parts.append(np.column_stack([is_level, ~is_level.any(axis=1)]) * np.sqrt(0.5))
        return np.hstack(parts)


@kernel(fastmath={"reassoc"})
def distance(these: Floats, this: int, those: Floats, that: int, n_numbers: int) -> float:
    """Give the distance between the points `these[this]` and `those[that]`."""
    total = 0.0
    for column in range(n_numbers):
        total += (these[this, column] - those[that, column]) ** 2
    for column in range(np.uint64(n_numbers), np.uint64(these.shape[1])):
        total += these[this, column] != those[that, column]
    return np.sqrt(total)
