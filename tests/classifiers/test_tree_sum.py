from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.classifiers.fitted.tree_sum import LEAF, TreeSum


def stump(threshold):
    """Class 0 on the left, and class 1 on the right."""
    column = np.array([1, LEAF, LEAF])
    children = np.array([[1, 2], [0, 0], [0, 0]])
    outputs = np.array([0, 1, 1]), np.array([0, 1]), np.ones(2, np.float32)
    return column, np.array([threshold, 0, 0]), children, *outputs


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=7))
def test_rows_next_to_a_threshold_go_to_its_exact_side(thresholds):
    nearest = np.array(thresholds, np.float32)
    values = np.concatenate(
        [nearest, np.nextafter(nearest, np.inf), np.nextafter(nearest, -np.inf)]
    )
    totals = TreeSum.of(list(map(stump, thresholds)), 2).total(np.column_stack([-values, values]))
    right = (values.astype(np.float64)[:, None] > np.array(thresholds)).sum(axis=1)
    assert totals.tolist() == np.column_stack([len(thresholds) - right, right]).tolist()


@pytest.mark.parametrize(
    "damage",
    [
        {"children": np.array([[np.nan, 2], [0, 0], [0, 0]])},
        {"output_counts": np.array([2**63 - 1, 2**63 - 1, 4])},
        {"roots": np.array([0, 3]), "column": np.array([LEAF, LEAF, LEAF])},
    ],
)
def test_nodes_that_would_lead_the_walk_astray_are_refused(damage):
    with pytest.raises(ValueError, match=r"The (nodes|outputs)"):
        replace(TreeSum.of([stump(0.5)], 2), **damage)
