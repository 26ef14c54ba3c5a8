"""These kernels grow a C4.5 tree."""

from demur._core.kernels import kernel
from demur.classifiers.c45.split import Criterion, choose_test
from demur.classifiers.c45.walk import (
    EPS,
    NONE,
    Columns,
    Draft,
    RankedRows,
    count_classes,
    leaf_errors,
    next_child,
    open_branches,
    stump,
    walk,
)
from demur.tables.folds import Labels

COLLAPSE_SLACK = 1e-3


def grow(rows: RankedRows, columns: Columns, labels: Labels, min_leaf: int) -> Draft:
    """Split while a test helps, and collapse each subtree that saves no training error."""
    criterion = Criterion.of(rows, columns, labels, min_leaf)
    return walk(_grow, stump(len(labels), labels.n_classes), rows, columns, criterion)


@kernel
def _grow(draft: Draft, at: int, rows: RankedRows, columns: Columns, criterion: Criterion) -> int:
    while at != NONE and draft.size[0] < len(draft.nodes):
        node = draft.nodes[at]
        counts = draft.counts[at]
        if not node.is_open:
            node.column = NONE
            node.weight = count_classes(rows, node.start, node.end, counts)
            node.errors = leaf_errors(counts)
            if 2 * criterion.min_leaf - node.weight <= EPS and node.errors >= EPS:
                choose_test(rows, columns, criterion, node, counts)
            if node.column != NONE:
                node.errors = 0.0
                criterion.spent[node.column] = node.cut == NONE
                open_branches(rows, node)
        if node.is_open:
            child = next_child(draft, rows, at)
            if child != NONE:
                at = child
                continue
            criterion.spent[node.column] = False
            if node.errors >= leaf_errors(counts) - COLLAPSE_SLACK:
                node.column = node.first_child = NONE
                draft.size[0] = at + 1  # every later node is below this one
        at = node.parent
        if at != NONE:
            draft.nodes[at].errors += node.errors
    return at
