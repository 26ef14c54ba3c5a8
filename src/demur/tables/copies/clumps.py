"""This search finds a class that lies in small clumps among the evenly spread rows of another.

Oversampling leaves that even where coarse rounding hides its lines, or much noise its copies.
Such clumps run into each other, so they cannot be told apart as records.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.tables.copies.fields import Field, neighbours, points_of, sampled_classes

_FEWEST_ROWS = 200  # of a class
_NEAR = 24
_FAR = 96  # neighbours
_LEAST_APART = 0.8
_TIMES_COARSE = 1.5
_TIMES_OTHER = 1.8
_LEAST_OVERLAP = 0.05
_TIMES_PURER = 6


@dataclass(frozen=True)
class _Growth:
    """This measures how fast the distance grows with a neighbour's rank, both in logarithms.

    Among independent rows it is one over their dimension, for near and far neighbours alike.
    """

    near: float
    far: float

    @classmethod
    def of(cls, points: Floats, probes: int) -> "_Growth | None":
        """There is none where the numbers are too few to tell most rows apart."""
        distances = neighbours(points, probes, _FAR)[0]
        is_apart = distances[:, 1] > 0
        if is_apart.mean() < _LEAST_APART:
            return None
        logs = np.log(distances[is_apart][:, [1, _NEAR, _FAR]])
        near, far = np.median(np.diff(logs), axis=0)
        first_rank = np.log(2)  # the median share of the nearest neighbour, in rows
        return cls(near / np.log(_NEAR / first_rank), far / np.log(_FAR / _NEAR))

    def is_clumped_beside(self, other: "_Growth") -> bool:
        return (
            self.near > _TIMES_COARSE * self.far
            and self.near > _TIMES_OTHER * other.near
            and self.near * other.far > _TIMES_COARSE * self.far * other.near
        )


def clumped_class(fields: Sequence[Field], y: Ints) -> int | None:
    """Only large classes are compared, since oversampling leaves no class rare."""
    numbers = [field for field in fields if field.kind == "number"]
    sampled = sampled_classes(y)
    fewest = max([_FEWEST_ROWS, *(len(rows) / 4 for rows, _ in sampled)])
    large = [(rows, probes) for rows, probes in sampled if len(rows) >= fewest]
    if len(numbers) < 2 or len(large) < 2:
        return None
    points = points_of(numbers)
    growths = [_Growth.of(points[rows], probes) for rows, probes in large]
    even = min(filter(None, growths), key=lambda growth: growth.near, default=None)
    for (rows, probes), growth in zip(large, growths, strict=True):
        is_clumped = growth and even and growth.is_clumped_beside(even)
        if is_clumped and _overlaps_from_afar(points, rows, probes):
            return int(y[rows[0]])
    return None


def _overlaps_from_afar(points: Floats, rows: Ints, probes: int) -> bool:
    """Tell whether other classes lie around these rows, and yet are hardly ever the nearest."""
    others = np.setdiff1d(np.arange(len(points)), rows)
    is_other = neighbours(points[np.concatenate([rows, others])], probes, _FAR)[1] >= len(rows)
    around = is_other[:, _NEAR:].mean()
    return bool(around >= max(_LEAST_OVERLAP, _TIMES_PURER * is_other[:, 1].mean()))
