"""Each number becomes one byte, which is all that a tree needs of it."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel

MOST_BINS = 256
_MOST_ROWS = 100_000  # that the edges are found from
_MOST_IN_ALL = 100_000


@dataclass(frozen=True)
class Bins:
    codes: np.ndarray
    """These are columns × rows. A value is in the first bin whose edge it does not exceed."""
    edges: Floats
    """These are columns × bins. Each lies halfway between two training values, or is infinite."""
    counts: Ints
    """These count each column's bins."""

    @classmethod
    def of(cls, numbers: Floats, most: int = MOST_BINS) -> "Bins":
        rows, width = numbers.shape
        most = int(np.clip(_MOST_IN_ALL // max(width, 1), 16, most))
        codes = np.empty((width, rows), np.uint8)
        edges = np.full((width, most), np.inf)
        for column, values in enumerate(numbers.T):
            ordered = np.sort(values[:: rows // _MOST_ROWS + 1]).astype(np.float64)
            steps = np.flatnonzero(ordered[1:] > ordered[:-1])
            if len(steps) >= most:
                # A frequent value counts as one bin's worth of rows, and leaves the rest to others.
                filled = np.diff(steps, prepend=-1).clip(max=len(ordered) // most).cumsum()
                ranks = np.linspace(0, filled[-1], most + 1)[1:-1]
                steps = np.unique(steps[np.searchsorted(filled, ranks)])
            own = edges[column, : len(steps)] = (ordered[steps] + ordered[steps + 1]) / 2
            codes[column] = np.searchsorted(own, values)
        return cls(codes, edges, np.isfinite(edges).sum(axis=1) + 1)


@kernel
def partition(rows: np.ndarray, codes: np.ndarray, last_bin: int, spare: np.ndarray) -> int:
    """Put the rows up to `last_bin` first, each side in its order, and give their count."""
    left = np.uint64(0)  # unsigned, which spares each access a check for negative positions
    for position in range(len(rows)):  # without a branch, which the processor could not foresee
        row = rows[position]
        rows[left] = spare[np.uint64(position) - left] = row
        left += np.uint64(codes[row] <= last_bin)
    right = rows[left:]
    for position in range(len(right)):
        right[position] = spare[position]
    return len(rows) - len(right)
