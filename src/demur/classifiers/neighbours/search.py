"""This exact neighbour search serves k-NN and TCMNN alike.

Equal rows are kept once, with their count. The prefilter rules out most pairs, and those that are
left are measured in double precision.

Memory is linear in the rows. In many dimensions, the time to fit is quadratic in the distinct rows,
and a prediction's is linear.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.seeds import stream
from demur._core.serialization import stored
from demur._core.simd import WIDTH, Words, lowest_bit
from demur._core.threads import thread_count, thread_map
from demur.classifiers.neighbours.distance import TOLERANCE, Metric, distance
from demur.classifiers.neighbours.kdtree import Nodes, nodes_over, tree_order
from demur.classifiers.neighbours.prefilter import (
    LONGEST_LIST,
    KDTrees,
    build_trees,
    candidate_pairs,
)
from demur.progress import Progress
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

Arrays = TypeVar("Arrays", bound=tuple[np.ndarray, ...])

MOST_PAIRS = 2**24  # in one batch, were every query tied with every point
MOST_QUERIES = 1024
MOST_ROWS = 2**29  # more than any table in memory has


@stored("reference", points="pc", classes="p", counts="p")
@dataclass(frozen=True)
class Reference:
    """The training rows are held as distinct points, each with its class and its number of rows."""

    metric: Metric
    points: Floats
    classes: Ints
    counts: Ints
    n_classes: int
    by_class: bool
    """This tells whether the k nearest are sought in each class. If so, the points are sorted by
    class."""

    def __post_init__(self) -> None:
        # The kernels check no bounds, and these fields may come from a damaged file.
        shape = len(self.classes), self.metric.n_numbers + len(self.metric.categories)
        if self.points.shape != shape or self.counts.shape != shape[:1] or self.counts.min() < 1:
            raise ValueError("The points, their classes and their counts do not agree.")
        if not 0 <= self.classes.min() <= self.classes.max() < self.n_classes:
            raise ValueError("A point's class is not among the classes.")
        if self.counts.sum(dtype=np.float64) > MOST_ROWS or not np.isfinite(self.points).all():
            raise ValueError("The points are not those of a table.")

    @classmethod
    def of(cls, data: Encoded, labels: Labels, scale: bool, by_class: bool) -> "Reference":
        metric = Metric.fit(data, scale)
        points = metric.points(data)
        y = labels.y.astype(np.int64)
        rows, counts = _distinct(points, y)
        points = points[rows]
        y = y[rows]
        nodes = _nodes(points, y, labels.n_classes, by_class)
        order = tree_order(points, metric.n_numbers, nodes, np.arange(len(y)))
        return cls(metric, points[order], y[order], counts[order], labels.n_classes, by_class)

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.classes, self.counts, self.n_classes).astype(np.int64)

    def index(self, radii: Floats | None = None) -> "Index":
        """`radii`, points × 2, asks which queries come closer to each point than these."""
        nodes = _nodes(self.points, self.classes, self.n_classes, self.by_class)
        n_trees = self.n_classes if self.by_class else 1
        trees = build_trees(self.points, self.counts, self.metric.n_numbers, n_trees, nodes, radii)
        return Index(self, trees)


@dataclass(frozen=True)
class Neighbourhoods:
    """This is what a search found for one batch of queries."""

    reference: Reference
    rows: Ints
    """These are the batch's positions among all the queries."""
    queries: Floats
    nearest: Floats
    """As queries × classes (or 1) × k, this holds the least distances, in order; infinite where
    rows run out."""
    pairs: Words
    """Each line has a query and a point. They are all up to the k-th distance, and perhaps a few
    more."""
    distances: Floats
    """There is one for each pair."""
    within: Words
    """These pairs may be closer than the point's radii, as `candidate_pairs` gives them."""

    def votes(self, radius: Floats) -> Ints:
        """Give, as queries × classes, the rows up to each query's radius, at most its k-th
        distance."""
        reference = self.reference
        limit = radius * (1 + TOLERANCE)
        votes = np.zeros((len(radius), reference.n_classes), np.int64)
        _count(self.pairs, self.distances, limit, reference.classes, reference.counts, votes)
        return votes


@dataclass(frozen=True)
class Index:
    reference: Reference
    trees: KDTrees

    def search(self, queries: Floats, k: int, digest: Callable[[Neighbourhoods], Arrays]) -> Arrays:
        """Search in threaded batches. `digest` makes arrays of each batch, with a line per query.

        Only those are kept, so memory does not grow with queries × points.
        """
        if k < 1:
            raise ValueError(f"Cannot search for {k} neighbours.")
        packets = nodes_over(np.array([len(queries)]), WIDTH)
        order = tree_order(queries, self.trees.n_numbers, packets, np.arange(len(queries)))
        share = -(-len(queries) // thread_count())
        pairs_each = max(len(self.reference.points), self.trees.n_trees * k)
        size = min(MOST_QUERIES, MOST_PAIRS // pairs_each, share + WIDTH - 1)
        size = max(1, size // WIDTH) * WIDTH
        progress = Progress("rows searched for neighbours", len(queries))

        def work(start: int) -> Arrays:
            rows = order[start : start + size]
            result = digest(self._find(rows, queries[rows], k))
            progress.advance(len(rows))
            return result

        batches = thread_map(work, range(0, max(1, len(order)), size))
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        joined = (np.concatenate(parts)[place] for parts in zip(*batches, strict=True))
        return tuple(joined)  # type: ignore[return-value]

    def votes(self, data: Encoded, k: int) -> Ints:
        """Give, as rows × classes, the k nearest rows of each, and all that are tied with the
        k-th."""
        queries = self.reference.metric.points(data)
        return self.search(queries, k, lambda found: (found.votes(found.nearest[:, 0, -1]),))[0]

    def _find(self, rows: Ints, queries: Floats, k: int) -> Neighbourhoods:
        reference = self.reference
        trees = self.trees
        near, within = candidate_pairs(trees, queries, k)
        n_pairs = int(np.bitwise_count(near[:, 2]).sum())
        pairs = np.empty((n_pairs, 2), np.uint32)
        distances = np.empty(n_pairs)
        nearest = np.full((len(queries), trees.n_trees, k), np.inf)
        _measure(near, queries, reference.points, trees.n_numbers, pairs, distances)
        _keep_least(pairs, distances, reference, nearest)
        return Neighbourhoods(reference, rows, queries, nearest, pairs, distances, within)


def _distinct(points: Floats, y: Ints) -> tuple[Ints, Ints]:
    """Give one row for each set of equal rows of a class, sorted by class, and the sets' sizes."""
    # Sorting by a random projection brings equal rows together. Where it fails to, they only
    # stay separate points.
    projection = np.einsum("ij,j->i", points, stream(0, "projection").random(points.shape[1]))
    order = np.lexsort((projection, y))
    is_first = np.append(True, (np.diff(projection[order]) != 0) | (np.diff(y[order]) != 0))
    alike = np.flatnonzero(~is_first)
    is_first[alike] = (points[order[alike]] != points[order[alike - 1]]).any(axis=1)
    return order[is_first], np.diff(np.flatnonzero(is_first), append=len(y))


def _nodes(points: Floats, classes: Ints, n_classes: int, by_class: bool) -> Nodes:
    runs = np.bincount(classes, minlength=n_classes) if by_class else np.array([len(points)])
    # The more columns, the less a box rules out, and the larger a leaf must be to pay for it.
    return nodes_over(runs, leaf_size=4 * max(8, points.shape[1]))


@kernel
def _measure(
    near: Words, queries: Floats, points: Floats, n_numbers: int, pairs: Words, distances: Floats
) -> None:
    pair = 0
    for line in range(len(near)):
        first = near[line, 0]
        point = near[line, 1]
        mask = np.int64(near[line, 2])
        while mask:
            query = first + lowest_bit(mask)
            mask &= mask - 1
            pairs[pair, 0] = query
            pairs[pair, 1] = point
            distances[pair] = distance(queries, query, points, point, n_numbers)
            pair += 1


def _keep_least(pairs: Words, distances: Floats, reference: Reference, nearest: Floats) -> None:
    """A long list is first filled and sorted whole, which leaves few rows to be sorted in."""
    classes = reference.classes
    left = reference.counts.take(pairs[:, 1])
    if nearest.shape[2] > LONGEST_LIST:
        farthest = np.zeros(nearest.shape[:2])
        filled = np.zeros(nearest.shape[:2], np.int64)
        _fill(pairs, distances, classes, left, farthest, filled, nearest)
        nearest.sort()
    _sort_in(pairs, distances, classes, left, nearest)


@kernel
def _fill(
    pairs: Words,
    distances: Floats,
    classes: Ints,
    left: Ints,
    farthest: Floats,
    filled: Ints,
    nearest: Floats,
) -> None:
    """The farthest rows go in last, since a table of categories has many of them."""
    _, n_trees, k = nearest.shape
    for pair in range(len(pairs)):
        query = pairs[pair, 0]
        tree = classes[pairs[pair, 1]] if n_trees > 1 else 0
        farthest[query, tree] = max(farthest[query, tree], distances[pair])
    for is_last in (False, True):
        for pair in range(len(pairs)):
            query = pairs[pair, 0]
            tree = classes[pairs[pair, 1]] if n_trees > 1 else 0
            if is_last or distances[pair] < farthest[query, tree]:
                while left[pair] and filled[query, tree] < k:
                    nearest[query, tree, filled[query, tree]] = distances[pair]
                    filled[query, tree] += 1
                    left[pair] -= 1


@kernel
def _sort_in(pairs: Words, distances: Floats, classes: Ints, left: Ints, nearest: Floats) -> None:
    _, n_trees, k = nearest.shape
    for pair in range(len(pairs)):
        query = pairs[pair, 0]
        new = distances[pair]
        tree = classes[pairs[pair, 1]] if n_trees > 1 else 0
        for _ in range(left[pair]):
            if new >= nearest[query, tree, k - 1]:
                break
            previous = 0.0
            for rank in range(k):
                held = nearest[query, tree, rank]
                nearest[query, tree, rank] = min(max(new, previous), held)
                previous = held


@kernel
def _count(
    pairs: Words, distances: Floats, limit: Floats, classes: Ints, counts: Ints, votes: Ints
) -> None:
    for pair in range(len(pairs)):
        query = pairs[pair, 0]
        point = pairs[pair, 1]
        if distances[pair] <= limit[query]:
            votes[query, classes[point]] += counts[point]
