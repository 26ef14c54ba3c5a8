"""What tuning by leave-one-out needs, whichever method is tuned."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur._core.seeds import stream
from demur.errors import InputError

MOST_ROWS = 4000


def rows_to_leave_out(n_rows: int) -> Ints:
    """Every row, or a fixed sample of a large table. Their neighbours come from all rows."""
    return np.sort(stream(0, "leave one out").permutation(n_rows)[:MOST_ROWS])


def as_candidates(setting: Any) -> list[Any]:
    """A setting that is one value, or several to choose from, as a list."""
    return list(setting) if isinstance(setting, Sequence | np.ndarray) else [setting]


def neighbour_counts(n_neighbors: Any) -> list[int]:
    """The candidates for k, in rising order."""
    counts = as_candidates(n_neighbors)
    if not counts or not all(isinstance(k, Integral) and int(k) >= 1 for k in counts):
        raise InputError(
            f"n_neighbors is {n_neighbors!r}, but must be a whole number from 1, or a list of them."
        )
    return sorted({int(k) for k in counts})
