from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.rejection.certificate import design_effect, least_rows, passes, table_to_pass
from demur.rejection.planning import Curve, PowerAnalysis
from demur.rejection.walks import ACCEPT_ALL, Walk

accuracies = st.sampled_from([0.6, 0.8, 0.95, 0.99])
budgets = st.sampled_from([0.01, 0.1, 0.3])


def kept_threshold(walk, reliability, correct, accuracy):
    everyone = (Reading("all rows", np.ones(len(correct), bool)),)
    zeros = np.zeros(len(correct), int)
    evidence = Evidence(1 - correct, zeros, reliability, zeros, everyone)
    return evidence.threshold([Claim(accuracy)], walk)


def passes_by_definition(accepted, errors, accuracy, budget):
    right = Fraction(accuracy)
    ways = (
        comb(accepted, e) * (1 - right) ** e * right ** (accepted - e) for e in range(errors + 1)
    )
    return sum(ways) <= budget


@given(st.integers(0, 120), st.floats(0, 0.4), accuracies, budgets)
def test_passing_is_the_exact_binomial_test(accepted, error_rate, accuracy, budget):
    case = accepted, int(accepted * error_rate), accuracy, budget
    assert passes(*case) == passes_by_definition(*case)


@given(accuracies, budgets)
def test_least_rows_is_the_first_flawless_count_to_pass(accuracy, budget):
    least = least_rows(accuracy, budget)
    assert passes([least - 1, least], 0, accuracy, budget).tolist() == [False, True]


@given(st.integers(0, 150), accuracies, budgets)
def test_the_table_of_rows_to_pass_agrees_with_the_test(most, accuracy, budget):
    accepted, errors = np.tril_indices(most + 1)
    by_table = accepted >= table_to_pass(most, accuracy, budget).take(errors, mode="clip")
    assert (by_table == passes(accepted, errors, accuracy, budget)).all()


@given(st.integers(0, 1000))
def test_the_walk_counts_the_passes_before_the_first_failure(seed):
    random = np.random.default_rng(seed)
    reliability = random.integers(0, 20, 150) / 20
    correct = random.random(150) < 0.55 + reliability / 2
    thresholds = np.arange(random.integers(8, 19), -2, -1) / 20
    passed = 0
    for threshold in thresholds:
        accepted = correct[reliability > threshold]
        if not passes_by_definition(len(accepted), int((~accepted).sum()), 0.8, 0.1):
            break
        passed += 1
    walk = Walk.in_order(thresholds, -thresholds, 0.1)
    assert kept_threshold(walk, reliability, correct, 0.8) == [np.inf, *thresholds][passed]


@pytest.mark.parametrize("correlation", [0, 0.3, 1])
def test_the_design_effect_is_kishs(correlation):
    random = np.random.default_rng(0)
    size = 10
    shared = random.binomial(1, 0.2, 20_000) * size
    own = random.binomial(size, 0.2, 20_000)
    hits = np.where(random.random(20_000) < correlation, shared, own)
    effect = design_effect(np.full(20_000, size), hits)
    assert effect == pytest.approx(1 + (size - 1) * correlation, rel=0.05)


@given(st.integers(0, 1000), st.integers(1, 400), st.integers(1, 400))
def test_a_curve_counts_the_rows_above_each_threshold(seed, rows, distinct):
    random = np.random.default_rng(seed)
    reliability = random.integers(0, distinct, rows) / distinct
    correct, counted, eligible = random.random((3, rows)) < 0.7
    curve = Curve.of(reliability, correct, counted, eligible)
    above = (reliability > curve.thresholds[:, None]) & eligible
    assert curve.wrong.cumsum() == pytest.approx((above & ~correct) @ (1 * counted))
    assert curve.right.cumsum() == pytest.approx((above & correct) @ (1 * counted))
    assert not (eligible & counted).any() or curve.thresholds[-1] == ACCEPT_ALL


def test_a_rehearsal_foretells_what_real_hold_outs_certify():
    random = np.random.default_rng(0)

    def draw(rows):
        reliability = random.random(rows)
        return reliability, random.random(rows) > 0.5 * (1 - reliability) ** 2

    curve = Curve.of(*draw(50_000), np.ones(50_000, bool), np.ones(50_000, bool))
    walk, planned = PowerAnalysis(curve, 300, seed=0).best_walk(0.95, 0.1)
    kept = np.array([kept_threshold(walk, *draw(300), 0.95) for _ in range(1000)])
    assert planned.chance == pytest.approx(np.isfinite(kept).mean(), abs=0.06)
    assert planned.share == pytest.approx((1 - kept.clip(0, 1)).mean(), abs=0.03)


def test_a_walk_starts_where_it_survives_a_less_confident_final_model():
    random = np.random.default_rng(0)
    reliability = random.random(20_000)
    correct = random.random(20_000) > 0.5 * (1 - reliability) ** 4
    curve = Curve.of(reliability, correct, np.ones(20_000, bool), np.ones(20_000, bool))
    walk, _ = PowerAnalysis(curve, 20_000, seed=0).best_walk(0.95, 0.1)
    assert kept_threshold(walk, 0.9 * reliability, correct, 0.95) < 0.2
