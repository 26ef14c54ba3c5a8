import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from demur.rejection.walks import Walk


@pytest.mark.parametrize(("rows", "accuracy"), [(300, 0.9), (3000, 0.99), (2000, 0.8)])
def test_a_flat_curve_at_the_target_leaves_the_band_as_often_as_allowed(rows, accuracy):
    scores = np.linspace(1, 0, rows)
    walk = Walk.unplanned(scores, np.ones(rows), accuracy, 0.1, effect=1)
    counts = (scores > walk.thresholds[:, None]).sum(axis=1)
    added = np.diff(counts, prepend=0)
    errors = np.random.default_rng(0).binomial(added, 1 - accuracy, (4000, len(added))).cumsum(1)
    left = (binom.cdf(errors, counts, 1 - accuracy) <= walk.levels).any(axis=1)
    assert 0.07 < left.mean() < 0.112


@given(st.integers(1, 3000), st.integers(1, 50), st.sampled_from([None, 1.2]))
def test_an_unplanned_walk_splits_no_tie_and_ends_by_accepting_all(rows, distinct, effect):
    scores = np.random.default_rng(rows).integers(distinct, size=rows) / distinct
    walk = Walk.unplanned(scores, np.ones(rows), 0.9, 0.1, effect)
    assert not np.isin(walk.thresholds, scores).any()
    assert walk.gains.tolist() == (scores > walk.thresholds[:, None]).sum(axis=1).tolist()
    assert walk.gains[-1] == rows
    assert effect or walk.levels.sum() == pytest.approx(0.1)


def test_a_failure_loses_the_level_and_a_pass_hands_it_on():
    asked = []

    def passes(threshold, level):
        asked.append((threshold, level))
        return threshold != 4

    steps = np.arange(6.0)[::-1]
    walk = Walk(steps, -steps, np.array([0.02, 0, 0, 0.03, 0.05, 0]), 0.1)
    assert walk.threshold(passes) == 0
    assert asked == [(5, 0.02), (4, 0.02), (2, 0.03), (1, 0.08), (0, 0.08)]
