"""The quick half of the neighbour search rules points out, in single precision.

A packet of WIDTH queries walks each tree together, as the elements of a SIMD vector. In few
dimensions the boxes rule out most points; in many, the walk is a register-blocked scan. All
distances here are squared. Indices are cast to unsigned where Numba's check for negative ones would
slow a loop.

Nothing that matters is lost to rounding. With u = 2⁻²⁴, rounding two points a distance d apart
moves them by at most u(2|x| + d), where x is either one's numbers, and summing c columns adds a
relative (c + 2)u. As (d + s)² ≤ d²(1 + 2⁻¹²) + s²(1 + 2¹²), a square in one precision is at most
that in the other times 1 + 2⁻¹² + (c + 5)u, plus about 2⁻³⁴|x|². `stretch` and `slack` allow for
this twice, with room to spare: from the k-th rounded distance to the true one, and back.
"""

from typing import Any, NamedTuple

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.kernels import kernel
from demur._core.simd import (
    WIDTH,
    Singles,
    Words,
    at_most,
    differs,
    empty_vectors,
    greater,
    lesser,
    load,
    popcount,
    spread,
    square,
    store,
)
from demur.classifiers.neighbours.kdtree import Nodes, boxes

DEEPEST = 64
BLOCK = 4
LONGEST_LIST = 64  # for a larger k, bisection finds the k-th distance sooner than a sorted list
BISECTIONS = 10


class KDTrees(NamedTuple):
    """The points are rounded, and each run of them has a tree."""

    points: Singles
    counts: Ints
    n_numbers: int
    n_trees: int
    nodes: Nodes
    low: Singles
    high: Singles
    radii: Singles
    """These are points × 2. A query that comes within either radius of a point is reported."""
    node_radii: Singles


def build_trees(
    points: Floats, counts: Ints, n_numbers: int, n_trees: int, nodes: Nodes, radii: Floats | None
) -> KDTrees:
    rounded = _rounded(points, np.empty(points.shape, np.float32))
    wide = np.full((len(points), 2), -1, np.float32)
    if radii is not None:
        with np.errstate(over="ignore"):
            squares = radii**2 * _stretch(points) + _slack(points, n_numbers)[:, None]
            wide = np.where(radii > 0, squares, -1).astype(np.float32, order="C")
    node_radii = boxes(wide, nodes)[1].max(axis=1)
    return KDTrees(
        rounded, counts, n_numbers, n_trees, nodes, *boxes(rounded, nodes), wide, node_radii
    )


def candidate_pairs(trees: KDTrees, queries: Floats, k: int) -> tuple[Words, Words]:
    """Give the pairs that may be near, and those that may be within a point's radii.

    Near is no further than the k-th nearest row of the point's tree. Each line of the results is a
    packet's first query, a point, and a bit mask of the packet's queries (one for each radius).
    """
    n_packets = -(-len(queries) // WIDTH)
    n_points = len(trees.points)
    padded = queries.take(np.arange(n_packets * WIDTH), axis=0, mode="clip")
    packets = empty_vectors(n_packets * queries.shape[1]).reshape(
        n_packets, queries.shape[1], WIDTH
    )
    _rounded(padded.reshape(packets.mT.shape).mT, packets)
    with np.errstate(over="ignore"):
        slack = _slack(padded, trees.n_numbers).astype(np.float32).reshape(n_packets, WIDTH)
    near, within = np.empty((2, n_packets * n_points, 4), np.uint32)
    vectors = np.split(
        empty_vectors(k + DEEPEST + BLOCK + n_points), np.cumsum([k, DEEPEST, BLOCK])
    )
    scratch = _Scratch._make([*vectors, np.empty(DEEPEST, np.int64), np.empty(n_points, np.int64)])
    n_near, n_within = _walk_trees(
        trees, packets, len(queries), _stretch(queries), slack, scratch, near, within
    )
    return near[:n_near], within[:n_within]


def _rounded(values: Floats, out: Singles) -> Singles:
    """Keep the points finite, so that no difference is NaN. What is cut off here has infinite
    slack."""
    largest = float(np.finfo(np.float32).max)
    return values.clip(-largest, largest, out=out)


def _stretch(points: Floats) -> float:
    return 1 + 2.0**-10 + (points.shape[1] + 5) * 2.0**-22


def _slack(points: Floats, n_numbers: int) -> Floats:
    numbers = points[:, :n_numbers]
    return 2.0**-31 * np.einsum("ij,ij->i", numbers, numbers) + 1e-35  # the last is for underflow


class _Scratch(NamedTuple):
    best: Singles
    """This holds each query's k least distances so far, in order."""
    to_pending: Singles
    to_block: Singles
    to_kept: Singles
    pending: Ints
    """This is a stack of nodes."""
    kept: Ints
    """These points were near when they were met."""


@kernel
def _walk_trees(
    trees: KDTrees,
    packets: Singles,
    n_queries: int,
    stretch: float,
    slack: Singles,
    scratch: _Scratch,
    near: Words,
    within: Words,
) -> tuple[int, int]:
    """Walk each tree with each packet, depth first, and count the lines written."""
    best, to_pending, to_block, to_kept, pending, kept = scratch
    points, counts, n_numbers, n_trees, nodes, low, high, radii, node_radii = trees
    starts, stops, children = nodes
    n_near = n_within = 0
    is_listed = len(best) <= LONGEST_LIST
    for walk in range(len(packets) * n_trees):
        number, root = divmod(walk, n_trees)
        packet = packets[number]
        first = number * WIDTH
        in_use = (1 << min(WIDTH, n_queries - first)) - 1
        best[:] = np.inf
        bound = spread(np.inf)
        pending[0] = root
        to_pending[0] = 0
        depth = 1
        n_kept = kept_rows = 0
        due = 2 * len(best)
        while depth:
            depth -= 1
            node = np.uint64(pending[depth])
            radius = spread(node_radii[node])
            if not at_most(load(to_pending, depth), greater(radius, bound)):
                continue
            if children[node]:
                _push(packet, n_numbers, low, high, children[node], pending, to_pending, depth)
                depth += 2
                continue
            for block in range(starts[node], stops[node], BLOCK):
                least = _measure_block(packet, n_numbers, points, block, to_block)
                if not at_most(least, greater(radius, bound)):
                    continue
                for point in range(block, min(block + BLOCK, stops[node])):
                    square = load(to_block, point - block)
                    if at_most(square, bound):
                        kept[n_kept] = point
                        store(to_kept, n_kept, square)
                        n_kept += 1
                        kept_rows += counts[point]
                        if is_listed:
                            kth = _insert(best, square, counts[point])
                            bound = kth * spread(stretch) + load(slack, number)
                    one = at_most(square, spread(radii[point, 0])) & in_use
                    two = at_most(square, spread(radii[point, 1])) & in_use
                    # Written always and kept rarely, as a branch here would often be mispredicted.
                    within[n_within, 0] = first
                    within[n_within, 1] = point
                    within[n_within, 2] = one
                    within[n_within, 3] = two
                    n_within += (one | two) != 0
            if not is_listed and kept_rows >= due:
                kth = _bisect(best, to_kept, kept, n_kept, counts)
                bound = kth * spread(stretch) + load(slack, number)
                due = 2 * kept_rows
        if not is_listed:
            kth = _bisect(best, to_kept, kept, n_kept, counts)
            bound = kth * spread(stretch) + load(slack, number)
        for at in range(n_kept):
            mask = at_most(load(to_kept, at), bound) & in_use
            near[n_near, 0] = first
            near[n_near, 1] = kept[at]
            near[n_near, 2] = mask
            n_near += mask != 0
    return n_near, n_within


@kernel(forceinline=True)
def _measure_block(packet: Singles, n_numbers: int, points: Singles, at: int, out: Singles) -> Any:
    """Give the distances to four points at once: their independent sums keep the processor busy."""
    last = len(points) - 1
    p = at
    q = min(at + 1, last)
    r = min(at + 2, last)
    s = min(at + 3, last)
    a = b = c = d = spread(0)
    for column in range(n_numbers):
        x = load(packet, column)
        a = a + square(x - spread(points[p, column]))
        b = b + square(x - spread(points[q, column]))
        c = c + square(x - spread(points[r, column]))
        d = d + square(x - spread(points[s, column]))
    for column in range(np.uint64(n_numbers), np.uint64(len(packet))):
        x = load(packet, column)
        a = a + differs(x, spread(points[p, column]))
        b = b + differs(x, spread(points[q, column]))
        c = c + differs(x, spread(points[r, column]))
        d = d + differs(x, spread(points[s, column]))
    store(out, 0, a)
    store(out, 1, b)
    store(out, 2, c)
    store(out, 3, d)
    return lesser(lesser(a, b), lesser(c, d))


@kernel(forceinline=True)
def _push(
    packet: Singles,
    n_numbers: int,
    low: Singles,
    high: Singles,
    child: int,
    pending: Ints,
    to_pending: Singles,
    depth: int,
) -> None:
    """Stack two children with the distances to their boxes, the nearer to most queries on top."""
    left = right = spread(0)
    for column in range(n_numbers):
        x = load(packet, column)
        left = left + square(x - _clamp(x, low[child, column], high[child, column]))
        right = right + square(x - _clamp(x, low[child + 1, column], high[child + 1, column]))
    for column in range(np.uint64(n_numbers), np.uint64(len(packet))):
        x = load(packet, column)
        left = left + differs(x, _clamp(x, low[child, column], high[child, column]))
        right = right + differs(x, _clamp(x, low[child + 1, column], high[child + 1, column]))
    left_first = int(popcount(at_most(left, right)) > popcount(at_most(right, left)))
    pending[depth + left_first] = child
    pending[depth + 1 - left_first] = child + 1
    store(to_pending, depth + left_first, left)
    store(to_pending, depth + 1 - left_first, right)


@kernel(forceinline=True)
def _insert(best: Singles, square: Any, times: int) -> Any:
    """Sort a distance into every query's list, and return the lists' last entries."""
    for _ in range(min(times, len(best))):
        previous = spread(0)
        for rank in range(len(best)):
            held = load(best, rank)
            store(best, rank, lesser(greater(square, previous), held))
            previous = held
    return load(best, len(best) - 1)


@kernel(forceinline=True)
def _bisect(best: Singles, to_kept: Singles, kept: Ints, n_kept: int, counts: Ints) -> Any:
    """Lower the last row of `best` towards each query's k-th distance, and return it.

    It only takes a value within which k rows were counted. The first rows are working space.
    """
    k = len(best)
    low = 0
    high = 1
    middle = 2
    inside = 3
    farthest = spread(0)
    for at in range(n_kept):
        farthest = greater(farthest, load(to_kept, at))
    store(best, low, spread(0))
    store(best, high, lesser(farthest, load(best, k - 1)))
    for _ in range(BISECTIONS):
        limit = (load(best, low) + load(best, high)) * spread(0.5)
        rows = spread(0)
        for at in range(n_kept):
            is_inside = spread(1) - differs(greater(load(to_kept, at), limit), limit)
            rows = rows + is_inside * spread(counts[kept[at]])
        store(best, middle, limit)
        store(best, inside, rows)
        for query in range(WIDTH):
            if best[inside, query] >= k:
                best[high, query] = best[k - 1, query] = best[middle, query]
            else:
                best[low, query] = best[middle, query]
    return load(best, k - 1)


@kernel(forceinline=True)
def _clamp(vector: Any, low: float, high: float) -> Any:
    return lesser(greater(vector, spread(low)), spread(high))
