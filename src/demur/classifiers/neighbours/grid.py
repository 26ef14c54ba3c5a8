"""Tuning chooses k among these candidates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import sqrt
from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur.classifiers.grids import is_auto
from demur.classifiers.neighbours.leave_one_out import as_candidates
from demur.errors import InputError

USUAL = (1, 3, 5, 10, 20, 30, 50)

Losses = Mapping[int, float]


@dataclass(frozen=True)
class NeighbourGrid:
    usual: list[int]
    further: list[int]
    """These take a wider search, so they are tried only where the largest usual one wins."""

    @classmethod
    def of(cls, n_neighbors: Any, class_counts: Ints) -> "NeighbourGrid":
        """Under `auto`, k doubles up to 8 √rows, and to no more than a class's mean size.

        >>> NeighbourGrid.of("auto", np.array([2000, 1000])).further
        [100, 200, 400]
        """
        if is_auto(n_neighbors):
            rows = int(class_counts.sum())
            most = min(8 * sqrt(rows), rows / max(1, int(np.count_nonzero(class_counts))))
            doubled = (USUAL[-1] * 2**step for step in range(1, rows.bit_length()))
            return cls(list(USUAL), [k for k in doubled if k <= most])
        counts = as_candidates(n_neighbors)
        if not counts or not all(isinstance(k, Integral) and int(k) >= 1 for k in counts):
            raise InputError(
                f"n_neighbors is {n_neighbors!r}, but must be a whole number from 1, a list of "
                "them, or 'auto'."
            )
        return cls(sorted({int(k) for k in counts}), [])

    @property
    def candidates(self) -> list[int]:
        return [*self.usual, *self.further]

    def best(self, losses_of: Callable[[list[int]], Losses], usual: Losses | None = None) -> int:
        """Give the least k of least loss. The `usual` ones' losses may be known already."""
        if len(self.usual) == 1:
            return self.usual[0]
        losses = dict(usual or losses_of(self.usual))
        if self.further and min(losses, key=losses.__getitem__) == self.usual[-1]:
            losses |= losses_of(self.further)
        return min(losses, key=losses.__getitem__)
