"""Numbers as one byte each, which is all that a tree needs of them."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints

MOST_BINS = 256
_MOST_ROWS = 100_000  # that the edges are found from
_MOST_IN_ALL = 100_000


@dataclass(frozen=True)
class Bins:
    codes: np.ndarray
    """Columns × rows. A value is in the first bin whose edge it does not exceed."""
    edges: Floats
    """Columns × bins, each halfway between two training values; then infinite."""
    counts: Ints
    """Of each column's bins."""

    @classmethod
    def of(cls, numbers: Floats, most: int = MOST_BINS) -> "Bins":
        rows, width = numbers.shape
        most = int(np.clip(_MOST_IN_ALL // max(width, 1), 16, most))
        codes, edges = np.empty((width, rows), np.uint8), np.full((width, most), np.inf)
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
