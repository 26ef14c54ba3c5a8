"""C4.5 prunes by pessimistic estimates of error, and raises subtrees."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Floats
from demur._core.kernels import kernel
from demur.classifiers.c45.walk import (
    EPS,
    NONE,
    Draft,
    RankedRows,
    count_classes,
    find_child,
    leaf_errors,
    next_branch,
    next_child,
    open_branches,
    walk,
)

SLACK = 0.1 + EPS  # the errors that a simpler tree may add
ROUNDING = 1e-10


class Pessimism(NamedTuple):
    confidence_factor: float
    z: float
    """This is the normal deviate that is exceeded with that probability."""


def prune(draft: Draft, rows: RankedRows, confidence_factor: float) -> Draft:
    """From the leaves up, put a leaf or the heaviest child in place of a subtree no better."""
    pessimism = Pessimism(confidence_factor, -NormalDist().inv_cdf(confidence_factor))
    return walk(_prune, draft, rows, pessimism, np.zeros(draft.counts.shape[1]))


@kernel
def _prune(draft: Draft, at: int, rows: RankedRows, pessimism: Pessimism, counts: Floats) -> int:
    while at != NONE and draft.size[0] < len(draft.nodes):
        node = draft.nodes[at]
        if not node.is_open:
            node.weight = count_classes(rows, node.start, node.end, counts)
            if _is_settled(draft, at, counts):
                at = node.parent
                continue
            for k in range(len(counts)):
                draft.counts[at, k] = counts[k]
            if node.column != NONE:
                open_branches(rows, node)
        child = next_child(draft, rows, at) if node.is_open else NONE
        if child != NONE:
            at = child
            continue
        _simplify(draft, at, rows, pessimism, counts)
        if node.is_pruned:
            at = node.parent
    return at


@kernel
def _is_settled(draft: Draft, at: int, counts: Floats) -> bool:
    """Tell whether the node was pruned with these very rows. Raising only ever brings it more."""
    change = 0.0
    for k in range(len(counts)):
        change += abs(counts[k] - draft.counts[at, k])
    return draft.nodes[at].is_pruned and change < ROUNDING


@kernel
def _simplify(
    draft: Draft, at: int, rows: RankedRows, pessimism: Pessimism, counts: Floats
) -> None:
    """Decide on a node whose children are pruned. After raising, it needs pruning again."""
    nodes = draft.nodes
    node = draft.nodes[at]
    as_tree = 0.0
    heaviest = NONE
    child = node.first_child
    while child != NONE:
        as_tree += nodes[child].errors
        if heaviest == NONE or nodes[child].weight > nodes[heaviest].weight - EPS:
            heaviest = child
        child = nodes[child].next_sibling
    as_leaf = as_branch = _estimated_errors(draft.counts[at], pessimism)
    if heaviest != NONE and nodes[heaviest].column != NONE:
        as_branch = _errors_if_raised(draft, heaviest, as_tree + SLACK, rows, pessimism, counts)

    node.is_pruned = True
    if heaviest == NONE or (as_leaf < as_tree + SLACK and as_leaf < as_branch + SLACK):
        node.column = NONE
        node.first_child = NONE
        node.errors = as_leaf
    elif as_branch < as_tree + SLACK:
        raised = nodes[heaviest]
        node.column = raised.column
        node.cut = raised.cut
        node.first_child = raised.first_child
        node.is_pruned = False
    else:
        node.errors = as_tree


@kernel
def _errors_if_raised(
    draft: Draft, top: int, limit: float, rows: RankedRows, pessimism: Pessimism, counts: Floats
) -> float:
    """Give the estimated errors of a subtree if all its parent's rows went down it.

    Counting stops above `limit`, where the exact figure no longer changes the decision.
    """
    nodes = draft.nodes
    parent = draft.nodes[top].parent
    nodes[top].start = nodes[parent].start
    nodes[top].end = nodes[parent].end
    open_branches(rows, nodes[top])
    errors = 0.0
    at = top
    while at != parent:
        node = nodes[at]
        branch = next_branch(rows, node)
        if branch == NONE:
            at = node.parent
            continue
        if errors > limit:
            continue  # not break: the open nodes must restore their rows' weights
        count_classes(rows, node.branch_start, node.branch_end, counts)
        child = find_child(nodes, node, branch)
        if child == NONE or nodes[child].column == NONE:
            errors += _estimated_errors(counts, pessimism)
        elif _is_settled(draft, child, counts):
            errors += nodes[child].errors
        else:
            nodes[child].start = node.branch_start
            nodes[child].end = node.branch_end
            open_branches(rows, nodes[child])
            at = child
    return errors


@kernel
def _estimated_errors(counts: Floats, pessimism: Pessimism) -> float:
    """Give an upper confidence limit on the errors of a leaf with these class weights."""
    n = 0.0
    errors = leaf_errors(counts)
    for count in counts:
        n += count
    if n < EPS:
        return 0.0
    if errors >= 1:
        return _upper_limit(n, errors, pessimism.z)
    at_none = n * (1 - pessimism.confidence_factor ** (1 / n))
    return at_none + errors * (_upper_limit(n, 1.0, pessimism.z) - at_none)


@kernel
def _upper_limit(n: float, errors: float, z: float) -> float:
    """Give Wilson's limit with a continuity correction, as a number of errors."""
    if errors + 0.5 >= n:
        return n if n > errors else errors
    f = (errors + 0.5) / n
    spread = z * sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + spread) / (1 + z * z / n)
