"""C4.5's growing and pruning both send training rows down a draft tree.

The walk is depth first, without recursion and without copies of the rows. A node's rows are a
stretch of `RankedRows.order`, which is rearranged in place, and each node remembers how far its
walk has come. Only branches that some row takes have a node.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.kernels import kernel
from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.folds import Labels

EPS = 1e-6  # J48 takes numbers closer than this to be equal
NONE = -1
MISSING = 0
ROW_BITS = 32
ROW_MASK = 2**ROW_BITS - 1
DIGIT_BITS = 11

NODE = np.dtype(
    [
        # The test: a branch for each code of `column`, or two, for codes up to `cut` and above it.
        ("column", np.int64),  # NONE in a leaf
        ("cut", np.int64),  # NONE for categories
        # The links. Siblings are in the order of their branches.
        ("parent", np.int64),
        ("branch", np.int64),
        ("first_child", np.int64),
        ("next_sibling", np.int64),
        # The rows, as a stretch of `RankedRows.order`.
        ("start", np.int64),
        ("end", np.int64),
        ("weight", np.float64),
        ("errors", np.float64),  # of the leaves below: counted in growing, estimated in pruning
        # The walk. Rows with a missing value lie from `cursor` on, ahead of the branch's own.
        ("cursor", np.int64),
        ("n_missing", np.int64),
        ("known_weight", np.float64),
        ("share", np.float64),
        ("branch_start", np.int64),
        ("branch_end", np.int64),
        ("next_child", np.int64),
        ("last_child", np.int64),
        ("is_open", np.bool_),
        ("is_pruned", np.bool_),
    ],
    align=True,
)
Node = Any


class Columns(NamedTuple):
    """This tells what the codes of `RankedRows` stand for."""

    categorical: Bools
    values: Floats
    """For each column in turn this holds NaN, and then its numbers or categories in order."""
    offsets: Ints
    """Code c of column j stands for `values[offsets[j] + c]`."""


class RankedRows(NamedTuple):
    """This holds the training rows, and room to sort them."""

    codes: np.ndarray
    """As columns × rows, this holds MISSING, or the value's rank in its column, from 1."""
    y: np.ndarray
    weights: Floats
    """This is the part of each row that reaches the node being visited."""
    order: np.ndarray
    buffers: Ints


class Draft(NamedTuple):
    """A draft is a tree in the making, with its root at 0."""

    nodes: np.ndarray
    counts: Floats
    """As nodes × classes, this holds the weight of the training rows."""
    size: Ints
    """Its one number tells how many of `nodes` are in use."""


def ranked(data: Encoded, labels: Labels) -> tuple[RankedRows, Columns]:
    """Sort each column once, so that nodes deal with small integers alone."""
    n_rows, n_columns = data.values.shape
    codes = np.empty((n_columns, n_rows), np.uint32)
    numbers = np.flatnonzero(~data.categorical)
    values = np.empty(len(numbers) * n_rows + data.levels.sum() + 2 * n_columns)
    columns = Columns(data.categorical, values, np.zeros(n_columns + 1, np.int64))
    lines = np.ascontiguousarray(data.values.T)
    _rank(lines, data.levels, lines[numbers].argsort(), codes, columns)
    order = np.arange(n_rows, dtype=np.uint32)
    buffers = np.empty((3, max(n_rows, 2**DIGIT_BITS)), np.int64)
    return RankedRows(codes, labels.y.astype(np.uint32), np.ones(n_rows), order, buffers), columns


@kernel
def _rank(lines: Floats, levels: Ints, orders: Ints, codes: np.ndarray, columns: Columns) -> None:
    """`orders` sorts each line of numbers, with its gaps last."""
    n_sorted = 0
    for j, line in enumerate(lines):
        values = columns.values[columns.offsets[j] :]
        code = MISSING
        values[MISSING] = np.nan
        if levels[j]:
            for row, value in enumerate(line):
                codes[j, row] = value + 1 - UNSEEN if value == value else MISSING
            for code in range(1, levels[j] + 2):
                values[code] = code - 1 + UNSEEN
        else:
            for row in orders[n_sorted]:
                is_known = line[row] == line[row]
                if is_known and line[row] != values[code]:
                    code += 1
                    values[code] = line[row]
                codes[j, row] = code if is_known else MISSING
            n_sorted += 1
        columns.offsets[j + 1] = columns.offsets[j] + code + 1


def stump(n_rows: int, n_classes: int) -> Draft:
    nodes = np.zeros(64, NODE)
    nodes["end"][0] = n_rows
    nodes["parent"][0] = NONE
    nodes["first_child"][0] = NONE
    return Draft(nodes, np.zeros((len(nodes), n_classes)), np.ones(1, np.int64))


def walk(steps: Callable[..., int], draft: Draft, *arguments: Any) -> Draft:
    """Run a kernel from the root. When out of room it returns its node, and goes on from there."""
    at = 0
    while (at := steps(draft, at, *arguments)) != NONE:
        nodes, counts = (np.concatenate([part, np.zeros_like(part)]) for part in draft[:2])
        draft = Draft(nodes, counts, draft.size)
    return draft


@kernel
def count_classes(rows: RankedRows, start: int, end: int, counts: Floats) -> float:
    """Fill `counts` with each class's weight in a stretch of rows, and return their sum."""
    for k in range(len(counts)):
        counts[k] = 0.0
    weight = 0.0
    for i in range(start, end):
        row = rows.order[i]
        counts[rows.y[row]] += rows.weights[row]
        weight += rows.weights[row]
    return weight


@kernel
def leaf_errors(counts: Floats) -> float:
    """Give the weight outside the heaviest class."""
    total = heaviest = 0.0
    for count in counts:
        total += count
        heaviest = count if count > heaviest else heaviest
    return total - heaviest


@kernel
def branch_of(code: int, cut: int) -> int:
    return code if cut == NONE else (code != MISSING) + (code > cut)


@kernel
def sort_rows(rows: RankedRows, node: Node, column: int) -> Ints:
    """Give the node's rows as `branch << ROW_BITS | row`, by branch and else in their old order.

    Until the node has a cut, each code is a branch. This is a radix sort with digits no wider than
    the node is large, so it takes linear time however many codes the column has.
    """
    order = rows.order[node.start : node.end]
    codes = rows.codes[column]
    cut = node.cut
    source = rows.buffers[0]
    target = rows.buffers[1]
    tally = rows.buffers[2]
    low = ROW_MASK
    high = 0
    for i in range(len(order)):
        branch = branch_of(np.int64(codes[order[i]]), cut)
        source[i] = branch << ROW_BITS | order[i]
        low = branch if branch < low else low
        high = branch if branch > high else high
    width = 0
    digit = 4
    while (high - low) >> width:
        width += 1
    while digit < DIGIT_BITS and len(order) >> digit:
        digit += 1
    for shift in range(0, width, digit):
        mask = (1 << (digit if shift + digit < width else width - shift)) - 1
        for d in range(mask + 1):
            tally[d] = 0
        for i in range(len(order)):
            tally[np.uint64(((source[i] >> ROW_BITS) - low) >> shift & mask)] += 1
        position = 0
        for d in range(mask + 1):
            tally[d], position = position, position + tally[d]
        for i in range(len(order)):
            place = np.uint64(((source[i] >> ROW_BITS) - low) >> shift & mask)
            target[np.uint64(tally[place])] = source[i]
            tally[place] += 1
        source, target = target, source
    return source[: len(order)]


@kernel
def open_branches(rows: RankedRows, node: Node) -> None:
    """Line the node's rows up by its test, ready for `next_branch`."""
    position = node.start
    n_missing = 0
    known_weight = 0.0
    for entry in sort_rows(rows, node, node.column):
        rows.order[position] = entry & ROW_MASK
        position += 1
        if entry >> ROW_BITS == MISSING:
            n_missing += 1
        else:
            known_weight += rows.weights[entry & ROW_MASK]
    node.cursor = node.start
    node.n_missing = n_missing
    node.known_weight = known_weight
    node.branch_end = node.start + n_missing
    node.share = 1.0
    node.next_child = node.first_child
    node.last_child = NONE
    node.is_open = True


@kernel
def next_branch(rows: RankedRows, node: Node) -> int:
    """Move on to the next branch that has rows, and return it; NONE closes the node.

    Its rows are then `branch_start` to `branch_end`. Those with a missing value are among them,
    their weights cut to the branch's share of the known weight.
    """
    order = rows.order
    weights = rows.weights
    codes = rows.codes[node.column]
    start = end = free = node.branch_end
    if node.n_missing:  # take them back from the last branch, and put them ahead of the next
        for i in range(end - 1, node.cursor - 1, -1):
            if codes[order[i]] == MISSING:
                weights[order[i]] /= node.share
                free -= 1
                order[i], order[free] = order[free], order[i]
    if start == node.end:
        node.is_open = False
        return NONE
    branch = branch_of(np.int64(codes[order[start]]), node.cut)
    weight = 0.0
    while end < node.end and branch_of(np.int64(codes[order[end]]), node.cut) == branch:
        weight += weights[order[end]]
        end += 1
    share = weight / node.known_weight
    node.cursor = free
    node.branch_end = end
    node.branch_start, node.share = (free, share) if share > EPS else (start, 1.0)
    for row in order[free:start]:
        weights[row] *= node.share
    return branch


@kernel
def find_child(nodes: np.ndarray, node: Node, branch: int) -> int:
    """Give the child on a branch, or NONE. Branches must be asked for in rising order."""
    while node.next_child != NONE and nodes[node.next_child].branch <= branch:
        child = node.next_child
        node.next_child = nodes[child].next_sibling
        if nodes[child].branch == branch:
            return child
    return NONE


@kernel
def next_child(draft: Draft, rows: RankedRows, at: int) -> int:
    """Hand the next branch's rows to its child, which may be new. Return that child, or NONE.

    The children are linked anew as they come, which drops any that no longer has rows.
    """
    nodes = draft.nodes
    node = draft.nodes[at]
    if node.last_child == NONE:
        node.first_child = NONE
    branch = next_branch(rows, node)
    if branch == NONE:
        return NONE
    found = find_child(nodes, node, branch)
    if found == NONE:
        found = draft.size[0]
        draft.size[0] += 1
        nodes[found].column = nodes[found].first_child = NONE
    child = nodes[found]
    child.parent = at
    child.branch = branch
    child.next_sibling = NONE
    child.start = node.branch_start
    child.end = node.branch_end
    if node.last_child == NONE:
        node.first_child = found
    else:
        nodes[node.last_child].next_sibling = found
    node.last_child = found
    return found
