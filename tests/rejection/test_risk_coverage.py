from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from demur.methods.compare.pairs import pairs_table
from demur.rejection.risk_coverage import aurc, aurc_influence, excess_aurc, failure_auroc, risk_at


def drawn(rows, levels, seed):
    random = np.random.default_rng(seed)
    reliability = random.integers(levels, size=rows) / levels
    return reliability, random.random(rows) < 0.5 + 0.45 * reliability


@pytest.mark.parametrize("seed", range(5))
def test_risks_are_the_mean_over_every_order_of_tied_rows(seed):
    reliability, correct = drawn(6, 3, seed)
    orders = [list(o) for o in permutations(range(6)) if (np.diff(reliability[list(o)]) <= 0).all()]
    counts = np.arange(1, 7)
    risks = np.mean([(~correct[order]).cumsum() / counts for order in orders], axis=0)
    least = np.sort(~correct).cumsum() / counts
    assert risk_at(reliability, correct, counts / 6) == pytest.approx(risks)
    assert aurc(reliability, correct) == pytest.approx(risks.mean())
    assert excess_aurc(reliability, correct) == pytest.approx((risks - least).mean())


def test_the_auroc_of_failures_is_scikit_learns():
    reliability, correct = drawn(500, 8, 0)
    assert failure_auroc(reliability, correct) == pytest.approx(roc_auc_score(correct, reliability))
    assert np.isnan(failure_auroc(reliability, np.ones(500, bool)))


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_influence_is_what_a_further_copy_of_a_row_adds(levels):
    reliability, correct = drawn(1000, levels, 1)
    twice = [np.append(np.arange(1000), row) for row in range(1000)]
    added = 1001 * np.array([aurc(reliability[rows], correct[rows]) for rows in twice])
    gaps = aurc_influence(reliability, correct) - (added - added.mean())
    assert gaps.std() < 0.03 * added.std()


def test_paired_intervals_of_equally_good_methods_hold_0_as_often_as_they_say():
    tables = [
        pairs_table(
            [["a", "b"]], {"a": drawn(400, 20, seed), "b": drawn(400, 20, 999 - seed)}, None
        )
        for seed in range(400)
    ]
    holds = np.array([(table["low"] <= 0) & (table["high"] >= 0) for table in tables])
    assert holds.mean(axis=0) == pytest.approx([0.95] * 3, abs=0.035)
    assert (holds == np.array([table["p_value"] >= 0.05 for table in tables])).all()
