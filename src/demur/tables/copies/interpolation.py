"""SMOTE's rows are found on the straight line between two others of their class.

A sample of rows is probed. Each probe has a *decoy*, a point a few rounding steps beside it, and by
chance a line passes through the probe about as often as through the decoy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.seeds import stream
from demur.tables.copies.fields import Field, neighbours, sampled_classes

_MOST_COLUMNS = 16
_FEWEST_LEVELS = 10
_THINNED_ROWS = 500
_NEAR_ENDS = 4
_FAR_ENDS = (6, 24)  # chance puts the nearest neighbours in line less often
_PRECISIONS = (1e-5, 4e-3)  # in standard deviations
_ON_LINE = 1.1
_MOVING = 2
_DECOY = 3  # in rounding steps
_TIMES_CHANCE = 2
_STANDARD_ERRORS = 4.5
_FEWEST_DIRECTIONS = 5


@dataclass(frozen=True)
class Interpolation:
    rows: int
    """At least about so many are interpolated, judged by the probes."""
    example: tuple[int, ...]
    """This names such a row, and two between which it lies."""


@dataclass(frozen=True)
class _Lines:
    """Per probe, this holds the best line through it between two of its neighbours."""

    probes: Ints
    ends: Ints
    columns: Ints
    """So many change along the line, and 0 means that there is none."""
    decoy_columns: Ints


def find_interpolation(
    fields: Sequence[Field], y: Ints, groups: Ints | None = None
) -> Interpolation | None:
    """Rows whose `y` is negative are left out, and so are lines that end in a row's own group."""
    fine = [f for f in fields if f.kind == "number" and len(f.levels) >= _FEWEST_LEVELS]
    fine = sorted(fine, key=lambda field: -len(field.levels))[:_MOST_COLUMNS]
    if len(fine) < 2 or not (sampled := sampled_classes(y)):
        return None
    values = np.array([field.numbers for field in fine]).T
    values[~np.isfinite(values)] = np.nan
    spreads = np.array([field.spread for field in fine])
    probes = np.concatenate([members[:count] for members, count in sampled])
    rounding = np.column_stack([_steps(field, values[probes, n]) for n, field in enumerate(fine)])
    found = []
    for around, precision in product(_neighbourhoods(fine, values, sampled), _PRECISIONS):
        steps = np.maximum(rounding, precision * spreads)
        offsets = (values[around] - values[probes, None]) / steps[:, None]
        if groups is not None:
            offsets[groups[around] == groups[probes, None]] = np.nan
        for lines in _lines(probes, around, offsets, values[probes] / steps):
            found += [_judged(lines, columns, values, y) for columns in (2, 3, 4)]
    return max(filter(None, found), key=lambda one: one.rows, default=None)


def _neighbourhoods(
    fields: Sequence[Field], values: Floats, sampled: list[tuple[Ints, int]]
) -> Iterator[Ints]:
    """Give, per probe, its nearest rows of the same class, padded with itself.

    SMOTE chose its neighbours by the numbers as they are, or by standardised ones. Where it made
    very many rows, only a thinned class has neighbours that are off a probe's own line.
    """
    centres = np.array([field.centre for field in fields])
    spreads = np.array([field.spread for field in fields])
    scales = [spreads] if spreads.max() < 2 * spreads.min() else [spreads, spreads.max()]
    largest = len(sampled[0][0])
    for scale, most in product(scales, sorted({largest, min(largest, _THINNED_ROWS)})):
        around = []
        for members, count in sampled:
            points = np.nan_to_num((values[members[:most]] - centres) / scale, copy=False)
            nearest = members[neighbours(points, count, max(_FAR_ENDS))[1]]
            lacking = max(_FAR_ENDS) + 1 - nearest.shape[1]
            around.append(np.hstack([nearest[:, 1:], nearest[:, :1].repeat(lacking, axis=1)]))
        yield np.vstack(around)


def _steps(field: Field, values: Floats) -> Floats:
    """A value that recurs lies on a grid, even if other values of its column do not."""
    levels, counts = np.unique(field.sample, return_counts=True)
    grid = levels[counts >= 3]
    if len(grid) < 2:
        return np.full(len(values), field.step)
    gaps = np.diff(grid, prepend=-np.inf, append=np.inf)
    at = np.searchsorted(grid, values).clip(max=len(grid) - 1)
    return np.where(grid[at] == values, np.minimum(gaps[at], gaps[at + 1]), field.step)


def _lines(probes: Ints, around: Ints, offsets: Floats, own: Floats) -> Iterator[_Lines]:
    """The probes' `own` values, and the `offsets` of their neighbours, are in rounding steps."""
    shift = _way_to_decoy(offsets)
    real = _crossings(offsets, own)
    decoy = _crossings(offsets - shift[:, None], own + shift)
    for reach in _FAR_ENDS:
        columns = real[:, :, :reach].reshape(len(probes), -1)
        ranks = np.column_stack(np.divmod(columns.argmax(axis=1), reach))
        ends = np.take_along_axis(around, ranks, axis=1)
        yield _Lines(probes, ends, columns.max(axis=1), decoy[:, :, :reach].max(axis=(1, 2)))


def _way_to_decoy(offsets: Floats) -> Floats:
    """Give a random mix of the ways to a probe's neighbours, which keeps any formula that they
    obey.
    """
    weights = stream(0, "decoy").normal(size=offsets.shape[:2])
    shift = np.einsum("ij,ijk->ik", weights, np.nan_to_num(offsets))
    # A line can make up for a shift in one column, so the second largest sets the length.
    length = np.sort(np.abs(shift), axis=1)[:, -2:-1]
    return shift * _DECOY / np.maximum(length, _DECOY)


def _crossings(offsets: Floats, own: Floats) -> Ints:
    """Give, per point and pair of its neighbours, the columns that change along a line
    through all.
    """
    known = np.nan_to_num(offsets)
    are_opposite = known[:, :_NEAR_ENDS] @ known.transpose(0, 2, 1) < 0
    pairs = np.argwhere(np.triu(are_opposite))
    point, near, far = pairs.T
    has_gap = np.isnan(offsets[point, near] + offsets[point, far])
    start, end = (np.where(has_gap, 0, offsets[point, rank]) for rank in (near, far))
    hits = _miss(start, end)[0] <= _ON_LINE
    start = start[hits]
    end = end[hits]
    moving = (np.abs(start) > _MOVING) & (np.abs(end) > _MOVING) & (start * end < 0)
    # Amounts that are in proportion, such as a weight and its price, lie on a line through zero.
    amounts = (np.where(moving, side + own[point[hits]], 0) for side in (start, end))
    from_zero, position = _miss(*amounts)
    columns = np.zeros(are_opposite.shape, np.int64)
    columns[tuple(pairs[hits].T)] = moving.sum(axis=1) * (from_zero > 1 + 2 * np.abs(position))
    return columns


def _miss(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Tell by how much each line misses zero in its worst column, and how far along it that is."""
    along = end - start
    lengths = np.einsum("ij,ij->i", along, along)
    position = -np.einsum("ij,ij->i", start, along) / np.maximum(lengths, 1e-300)
    return np.abs(start + position[:, None] * along).max(axis=1), position


def _judged(lines: _Lines, columns: int, values: Floats, y: Ints) -> Interpolation | None:
    """Judge by the lines across this many columns or more. The fewer, the likelier is a formula."""
    classes, of_probe, probed = np.unique(y[lines.probes], return_inverse=True, return_counts=True)
    is_hit = lines.columns >= columns
    hits = np.bincount(of_probe, is_hit)
    chance = np.bincount(of_probe, lines.decoy_columns >= columns)
    sizes = np.bincount(y[y >= 0])[classes]
    is_lined = hits > _TIMES_CHANCE * chance
    if columns == 2:  # oversampling leaves no class rare
        is_lined &= 4 * sizes >= sizes.max()
    surplus = (hits - _TIMES_CHANCE * chance)[is_lined].sum()
    if surplus <= _STANDARD_ERRORS * np.sqrt((hits + chance)[is_lined].sum()):
        return None
    # A formula puts rows of every class in line, while oversampling spares a large class.
    excess = (hits - chance) / probed
    is_spared = (4 * excess < excess[is_lined].max()) & (3 * sizes >= sizes[is_lined].max())
    is_spared &= chance < probed / 2  # or chance would hide its lines
    if columns < 4 and not is_spared.any():
        return None
    (found,) = (is_hit & is_lined[of_probe]).nonzero()
    starts, ends = lines.ends[found].T
    if _directions(values[ends] - values[starts]) < _FEWEST_DIRECTIONS:
        return None
    shown = found[lines.columns[found].argmax()]
    example = (int(lines.probes[shown]), *lines.ends[shown].tolist())
    return Interpolation(round((excess * sizes)[is_lined].sum()), example)


def _directions(lines: Floats) -> int:
    """Tell how many are parallel to no earlier one. Columns that depend on each other make few."""
    lines = np.nan_to_num(lines)
    lines = lines / np.maximum(np.abs(lines).mean(axis=0), 1e-300)
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    return int((~np.tril(np.abs(lines @ lines.T) > 0.995, -1).any(axis=1)).sum())
