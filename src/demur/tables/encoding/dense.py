"""Learners that know neither categories nor missing values get numbers alone."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.tables.encoding.encoded import Encoded

_CELLS = 2**16


@stored("dense", numbers="n", medians="n", indicated="i", indicated_codes="i")
@dataclass(frozen=True)
class Dense:
    """This gives numbers with the training median for a gap, then 0/1 columns for levels and for
    gaps.
    """

    numbers: Ints
    medians: Floats
    indicated: Ints
    """Per indicator, this holds the encoded column that it looks at."""
    indicated_codes: Floats
    """Per indicator, this holds the code that sets it, or NaN for a missing value."""

    @classmethod
    def fit(cls, data: Encoded, most_levels: int = 250) -> "Dense":
        """Only a column's `most_levels` most frequent levels get an indicator."""
        numbers = np.flatnonzero(~data.categorical)
        gaps = np.isnan(data.values)
        indicators: list[tuple[int, float]] = []
        for column, levels in enumerate(data.levels):
            if levels:
                codes = data.values[data.values[:, column] >= 0, column].astype(np.int64)
                counts = np.bincount(codes)
                frequent = np.argsort(-counts, kind="stable")[:most_levels]
                indicators += [(column, code) for code in np.sort(frequent[counts[frequent] > 0])]
            if gaps[:, column].any():
                indicators.append((column, np.nan))
        pairs = np.array(indicators, dtype=np.float64).reshape(-1, 2)
        medians = column_medians(data.values[:, numbers])
        return cls(numbers, medians, pairs[:, 0].astype(np.int64), pairs[:, 1].copy())

    @property
    def columns(self) -> Ints:
        """Give, per output column, the encoded column that it was made from."""
        return np.append(self.numbers, self.indicated)

    def transform(self, data: Encoded) -> Floats:
        dense = np.empty((len(data), len(self.columns)), order="F")
        self.fill(dense, data)
        return dense

    def fill(self, dense: np.ndarray, data: Encoded, largest: float = np.inf) -> None:
        """Work block by block and column by column, which needs no memory beside the cache."""
        count = len(self.numbers)
        codes = self.indicated_codes[:, None]
        of_gaps = np.isnan(self.indicated_codes)
        step = _CELLS // (dense.shape[1] + 1) + 64
        for start in range(0, len(data), step):
            lines = data.values[start : start + step].T.copy()
            block = dense[start : start + step].T
            numbers = lines[self.numbers]
            looked_at = lines[self.indicated]
            np.copyto(numbers, self.medians[:, None], where=np.isnan(numbers))
            block[:count] = numbers.clip(-largest, largest)
            block[count:] = looked_at == codes
            block[count:][of_gaps] = np.isnan(looked_at[of_gaps])


def column_medians(numbers: Floats) -> Floats:
    """Give the median of each column's known values, and 0 where none is known."""
    ordered = numbers.T.copy()
    ordered.sort()  # gaps go last
    known = (~np.isnan(ordered)).sum(axis=1)
    lines = np.arange(len(ordered))
    if not known.any():
        return np.zeros(len(ordered))
    halves = ordered[lines, (known - 1) // 2] / 2 + ordered[lines, known // 2] / 2
    return np.where(known > 0, halves, 0)
