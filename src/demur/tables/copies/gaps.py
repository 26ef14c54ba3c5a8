"""This test tells whether rows are far nearer to a few others than chance allows.

A row's *ratios* are those of the distance of each of its neighbours to that of the next. Among
independent rows a ratio under r is no more frequent than one between r and 2r, in any number of
dimensions and at any density. Copies make the small ones more frequent.
"""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints

MOST_COPIES = 128
LINKING_RATIO = 2 / 3
_SMALL_RATIOS = (1 / 3, 1 / 6, 1 / 12, 1 / 24, 1 / 48, 1 / 200, 1 / 2)  # in order of preference


@dataclass(frozen=True)
class Gaps:
    distances: Floats
    """These run from each sampled row to its neighbours, nearest first."""

    def small_ratios(self) -> list[float]:
        """Give the ratios under which more rows fall than independent ones would."""
        return [ratio for ratio in _SMALL_RATIOS if self.exceed(ratio, self._by_chance(ratio))]

    def count(self, low: float, high: float) -> int:
        """Count the rows whose smallest ratio is in this range."""
        least = ratios(self.distances).min(axis=1)
        return int(((low <= least) & (least < high)).sum())

    def exceed(self, ratio: float, chance: int) -> bool:
        found = self.count(0, ratio)
        return bool(found - 1.5 * chance >= 3 * np.sqrt(found + chance) > 0)

    def copies(self, ratio: float) -> Ints:
        """Count, per row, the neighbours that come before its last ratio under this one."""
        return before_last(ratios(self.distances) < ratio).sum(axis=1)

    def width(self, ratio: float) -> float:
        """Give the distance within which most rows have all their copies."""
        copies = self.copies(ratio)
        return float(np.quantile(self.distances[copies > 0, copies[copies > 0] - 1], 0.9))

    def _by_chance(self, ratio: float) -> int:
        if 2 * ratio < 1:
            return self.count(ratio, 2 * ratio)
        # In many dimensions nearly all ratios are just under 1, so a valley before them must do.
        return 3 * self.count(ratio, LINKING_RATIO)


def ratios(distances: Floats) -> Floats:
    """Rows that coincide show no gap, since rounding may have put them together."""
    nearer = distances[:, :-1]
    farther = distances[:, 1:]
    return np.divide(nearer, farther, out=np.ones_like(nearer), where=nearer > 0)


def before_last(is_gap: Bools) -> Bools:
    return np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]
