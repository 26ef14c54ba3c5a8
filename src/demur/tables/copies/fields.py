"""The searches share a table's distinct rows, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Hashes, Ints
from demur._core.seeds import stream

NO_PAIRS = np.empty((0, 2), np.int64)

_SAMPLED_ROWS = 10_000
_MOST_DISTANCES = 50_000_000
_DISTANCES_AT_ONCE = 2_000_000
_FEWEST_PROBES = 64
_MOST_PROBES = 384
_FEWEST_ROWS = 12  # of a class
_MOST_AXES = 24
_BYTE_SPREAD = 74


@dataclass(frozen=True)
class Field:
    """This is one column. The searches get its rows in random order, so the first ones are a
    sample.
    """

    name: str
    kind: str
    hashes: Hashes
    numbers: Floats | None = None
    """A column of numbers or dates has them here, with NaN in the gaps."""
    texts: np.ndarray | None = None

    def take(self, rows: Ints) -> "Field":
        numbers = None if self.numbers is None else self.numbers[rows]
        texts = None if self.texts is None else self.texts[rows]
        return replace(self, hashes=self.hashes[rows], numbers=numbers, texts=texts)

    @cached_property
    def sample(self) -> Floats:
        numbers = np.empty(0) if self.numbers is None else self.numbers[:_SAMPLED_ROWS]
        return numbers[np.isfinite(numbers)]

    @cached_property
    def levels(self) -> Floats:
        """Give the sample's distinct numbers, in order."""
        return np.unique(self.sample)

    @cached_property
    def spread(self) -> float:
        return float(self.sample.std()) if len(self.levels) > 1 else 1.0

    @cached_property
    def step(self) -> float:
        """Give the smallest difference between two numbers, which shows how they were rounded."""
        return float(np.diff(self.levels).min()) if len(self.levels) > 1 else 1.0

    @cached_property
    def centre(self) -> float:
        return float(self.sample.mean()) if len(self.levels) else 0.0


def total(parts: Sequence[Hashes]) -> Hashes:
    return sum(parts[1:], parts[0])


def pairs_of(hashes: Hashes) -> Ints:
    """Pair each row with the first that has its hash, unless that is itself."""
    _, firsts, codes = np.unique(hashes, return_index=True, return_inverse=True)
    rows = np.arange(len(hashes))
    return np.column_stack([rows, firsts[codes]])[rows != firsts[codes]]


def connected(pairs: Ints, rows: int) -> Ints:
    """Give, per row, a number that it shares with all that a chain of pairs leads to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(rows, rows))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def probe_count(rows: int) -> int:
    """Tell how many rows may be compared with all others, at a cost that is about linear."""
    return min(rows, int(np.clip(_MOST_DISTANCES // rows, _FEWEST_PROBES, _MOST_PROBES)))


def sampled_classes(y: Ints) -> list[tuple[Ints, int]]:
    """Give each class's rows, and how many of the first are probed: alike for rare and frequent."""
    classes = pd.Series(y).groupby(y).indices.values()
    members = [np.asarray(rows) for rows in classes if len(rows) >= _FEWEST_ROWS]
    members = sorted((r for r in members if y[r[0]] >= 0), key=lambda r: (-len(r), r[0]))
    members = members[: probe_count(len(y)) // _FEWEST_ROWS]
    return [(rows, min(len(rows), probe_count(len(y)) // len(members))) for rows in members]


def points_of(fields: Sequence[Field]) -> Floats:
    """Numbers count in standard deviations, and many columns share an axis.

    The bytes of a label's hash place it at random on eight more axes, about 1.4 from any other.
    """
    rows = len(fields[0].hashes)
    numeric = [(field, field.numbers) for field in fields if field.numbers is not None]
    axes = np.zeros((min(len(numeric), _MOST_AXES), rows))
    for n, (field, numbers) in enumerate(numeric):
        sign = stream(n, "sign").choice([-1, 1])
        standard = (numbers - field.centre) * (sign / field.spread)
        axes[n % _MOST_AXES] += np.where(np.isfinite(standard), standard, 1.0)
    labels = [field.hashes for field in fields if field.numbers is None]
    if not labels:
        return axes.T
    places = np.zeros((rows, 8), np.int32)
    for hashes in labels:
        places += hashes.view(np.uint8).reshape(rows, 8)
    return np.hstack([axes.T, (places - places[0]) / (_BYTE_SPREAD * np.sqrt(8))])


def neighbours(points: Floats, probes: int, count: int) -> tuple[Floats, Ints]:
    """Find the distances and positions of each of the first points' nearest, itself first."""
    count = min(count + 1, len(points))
    halves = np.einsum("ij,ij->i", points, points) / 2
    found = []
    for block in np.array_split(points[:probes], _blocks(probes, len(points))):
        remoteness = block @ points.T
        np.subtract(halves, remoteness, out=remoteness)
        found.append(np.argpartition(remoteness, count - 1)[:, :count].copy())
    nearest = np.vstack(found)
    # The products above lose the small distances to rounding.
    offsets = points[nearest] - points[:probes, None]
    distances = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
    order = np.lexsort((nearest, distances))
    return np.take_along_axis(distances, order, 1), np.take_along_axis(nearest, order, 1)


def _blocks(probes: int, rows: int) -> int:
    return min(probes // 8, probes * rows // _DISTANCES_AT_ONCE) + 1
