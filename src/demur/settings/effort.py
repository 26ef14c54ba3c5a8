"""The effort says how much the race tries.

All of it counts rows and fits, so no result depends on the clock.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    screening_rows: int
    """A screened method learns from at most so many. With 0, none is tried."""
    close: float
    """To pass, its AUGRC must be under so many times the best of those that are not screened."""
    drops: bool
    """This tells whether the methods that are clearly behind after one fold stop there."""
    rows: int
    least_folds: int
    tested_rows: int
    """With a hold-out the race only chooses. So it takes at most `rows`, and stops once it has run
    `least_folds` and tested so many rows."""


EFFORTS = {
    "quick": Effort(0, 0.0, True, 30_000, 2, 0),
    "normal": Effort(1_200, 0.95, True, 100_000, 2, 5_000),
    "thorough": Effort(10_000, 1.1, False, 200_000, 5, 0),
}
