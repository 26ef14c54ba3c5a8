"""The test of weighted rows, against its definition. All data is synthetic."""

from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binom, multinomial

from demur.evidence.sampling import Reading
from demur.rejection.martingales import Bets
from demur.rejection.weighted import moments, p_value, standard_score


def by_definition(weights, errors, accuracy):
    """Exponential times forget, so the two sums can be raced one term at a time."""
    debts = [accuracy, *(accuracy * weights[errors])]
    credits = (1 - accuracy) * weights[~errors]
    ahead = np.zeros(len(credits) + 1)
    for debt in debts:
        ahead[-1] = 1
        for n in reversed(range(len(credits))):
            ahead[n] = (debt * ahead[n + 1] + credits[n] * ahead[n]) / (debt + credits[n])
    return ahead[0]


def samples():
    for seed in range(60):
        random = np.random.default_rng(seed)
        rows = random.choice([30, 150, 600])
        weights = np.minimum(random.lognormal(-1.5, 1.2, rows), 1)
        accuracy = random.choice([0.7, 0.9, 0.95])
        yield weights, random.random(rows) < random.uniform(0, 0.8) * (1 - accuracy), accuracy


def test_the_p_value_is_gaffkes_and_the_planning_score_is_near_it():
    telling = [(s, exact) for s in samples() if 1e-4 < (exact := by_definition(*s)) < 0.3]
    assert len(telling) > 25
    for (weights, errors, accuracy), exact in telling:
        assert p_value(weights, errors, accuracy) == pytest.approx(exact, rel=0.03)
        right, wrong = (moments(weights[rows]).sum(axis=1) for rows in (~errors, errors))
        assert ndtr(-standard_score(right, wrong, accuracy)) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("rows", "errors"), [(45, 0), (100, 2), (1000, 40), (20_000, 950)])
def test_equal_weights_give_the_binomial_test(rows, errors):
    found = p_value(np.ones(rows), np.arange(rows) < errors, 0.95)
    assert found == pytest.approx(binom.cdf(errors, rows, 0.05), rel=0.005)


def test_it_passes_wherever_the_best_stake_in_hindsight_would():
    stakes = np.linspace(0, 0.999, 200)[:, None]
    for weights, errors, accuracy in samples():
        wealth = np.prod(1 - stakes * weights * (errors - 1 + accuracy) / accuracy, axis=1)
        if wealth.max() > 2:
            assert p_value(weights, errors, accuracy) * wealth.max() <= 1.03  # the formula's error


def test_rows_without_weight_show_nothing():
    assert p_value(np.zeros(500), np.zeros(500, bool), 0.5) == 1
    assert p_value(np.zeros(0), np.zeros(0, bool), 0.5) == 1


@pytest.mark.parametrize(("cheap", "dear_errors"), [(0.05, 0.01), (0.3, 0.06), (0.3, 0), (1, 0.1)])
def test_a_claim_that_is_just_false_passes_no_more_often_than_allowed(cheap, dear_errors):
    """Every sample of 30 rows is counted: cheap and right, cheap and wrong, or dear and wrong."""
    accuracy = 0.6
    weights = np.array([cheap, cheap, 1])
    right = accuracy * (cheap * (1 - dear_errors) + dear_errors) / cheap
    chances = [right, 1 - right - dear_errors, dear_errors]
    passing = [
        counts
        for wrong in product(range(16), repeat=2)
        for counts in [(30 - sum(wrong), *wrong)]
        if p_value(weights.repeat(counts), np.repeat([False, True, True], counts), accuracy) <= 0.1
    ]
    assert bool(passing) == (cheap > 0.05)
    assert sum(multinomial.pmf(counts, 30, chances) for counts in passing) <= 0.1


def test_bets_by_weight_are_fair_at_the_stated_rate():
    """Dear rows are wrong more often than 20%, and cheap ones so much less that it is the rate."""
    kinds = [(1.0, True, 0.06), (1.0, False, 0.14), (0.25, True, 0.08), (0.25, False, 0.72)]
    means = np.zeros(2)
    for rows in product(kinds, repeat=3):
        weights, errors, chances = map(np.array, zip(*rows, strict=True))
        bets = Bets.on_weights(np.array([0, 1, 1]), weights, errors, 0.2)
        found = bets.log_evidence()[-1], bets.log_evidence_of_a_rise([1, 2])[-1]
        means += chances.prod() * np.exp(found)
    assert means[0] == pytest.approx(1)
    assert means[1] <= 1


def test_groups_that_err_together_count_as_one_row_each():
    random = np.random.default_rng(0)
    groups = np.arange(40_000) // 4
    reading = Reading("all", np.ones(40_000, bool), groups)
    weights = random.random(10_000)[groups]
    together = (random.random(10_000) < 0.1)[groups]
    assert reading.effect(reading.rows, together, weights) == pytest.approx(4, rel=0.02)
    assert reading.effect(reading.rows, random.random(40_000) < 0.1, weights) < 1.1
