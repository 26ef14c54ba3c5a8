"""This search finds copies with a little noise or other rounding."""

from collections.abc import Sequence

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.seeds import stream
from demur.tables.copies.fields import NO_PAIRS, Field, neighbours, points_of, probe_count
from demur.tables.copies.gaps import LINKING_RATIO, MOST_COPIES, Gaps, before_last, ratios

_CLUSTER_ROWS = 15
_MOST_CLUSTERS = 100
_TIGHT = 1 / 12  # a ratio that natural clusters seldom show
_MANY_LEVELS = 100
_ROWS_AT_ONCE = 20_000


def jittered_pairs(fields: Sequence[Field]) -> Ints:
    """Give pairs of near copies, or none unless a sample shows more of them than chance would."""
    if not any(map(_is_measured, fields)):
        return NO_PAIRS
    points = points_of(fields)
    gaps = _gaps(points)
    if not (small := gaps.small_ratios()):
        return NO_PAIRS
    # Rows that share all their categories are near, too, if the measurements have long tails.
    shuffled = _gaps(points_of([_shuffled(f) if _is_measured(f) else f for f in fields]))
    if not (small := [ratio for ratio in small if gaps.exceed(ratio, shuffled.count(0, ratio))]):
        return NO_PAIRS
    copies = gaps.copies(small[0])
    if _TIGHT not in small and _are_few_clusters(copies, len(points)):
        return NO_PAIRS
    most = min(2 * int(copies.max()) + 4, MOST_COPIES)
    return _pairs(points, 2 * gaps.width(small[0]), most)


def _are_few_clusters(copies: Ints, rows: int) -> bool:
    """Tell whether the whole table is in a few large sets, as well parted kinds of case
    would be.
    """
    size = np.quantile(copies, 0.1) + 1
    return bool(size >= max(_CLUSTER_ROWS, rows / _MOST_CLUSTERS))


def _gaps(points: Floats) -> Gaps:
    return Gaps(neighbours(points, probe_count(len(points)), MOST_COPIES + 1)[0][:, 1:])


def _pairs(points: Floats, radius: float, most: int) -> Ints:
    """Pair each row with those of its neighbours within `radius` that a gap parts from
    the others.
    """
    from scipy.spatial import KDTree

    tree = KDTree(points)
    reach = 1.01 * radius / LINKING_RATIO
    pairs = []
    for rows in np.array_split(tree.indices, len(points) // _ROWS_AT_ONCE + 1):
        distances, nearest = tree.query(points[rows], most + 2, eps=3, distance_upper_bound=reach)
        distances = np.minimum(distances[:, 1:], reach)
        is_gap = (ratios(distances) < LINKING_RATIO) & (distances[:, :-1] <= radius)
        row, rank = before_last(is_gap).nonzero()
        pairs.append(np.column_stack([nearest[row, 0], nearest[row, rank + 1]]))
    return np.vstack(pairs)


def _is_measured(field: Field) -> bool:
    return len(field.levels) > min(_MANY_LEVELS, len(field.hashes) / 10)


def _shuffled(field: Field) -> Field:
    return field.take(stream(0, "shuffle", field.name).permutation(len(field.hashes)))
