"""The proof for a batch, against its definition. All data is synthetic."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from demur.evidence.batch import Batch, Checked, Proof
from demur.evidence.claims import Claim
from demur.tables.parsing.spelling import MISSING, UNKNOWN


def checked_of(truth, is_read):
    return Checked(np.where(is_read, truth, MISSING), np.flatnonzero(is_read), truth[is_read])


def proof_of(weights, rate, draws, claim=None, budget=0.1):
    """The model answers 0 for all, and ranks the records as they stand."""
    batch = Batch((claim or Claim(0.75),), np.asarray(weights), budget)
    order = np.arange(len(weights))
    return Proof(batch, np.zeros_like(order), order[None], rate, np.asarray(draws, int))


@given(st.integers(0, 300), st.floats(0.005, 0.95))
def test_the_errors_that_a_walk_may_find_are_those_of_the_binomial(allowance, rate):
    batch = proof_of([1], rate, [0]).batch
    most = batch.most_errors(allowance, rate)
    errors = np.array([most, most + 1])
    passed, refused = binom.cdf(errors, allowance + 1 + errors, rate)
    assert passed <= batch.level <= refused * (1 + 1e-9)
    if most >= 0:
        assert batch.least_rates(allowance, errors)[0] <= rate + 1e-12


@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.sampled_from([0, 1, UNKNOWN])), min_size=6, max_size=7
    ),
    st.sampled_from([0.3, 0.5, 0.7]),
    st.sampled_from([Claim(0.6), Claim(0.75), Claim(0.5, missed=1)]),
)
def test_over_all_draws_the_chance_of_too_many_errors_is_within_the_level(records, rate, claim):
    weights, truth = np.transpose(records)
    chances = 1 - (1 - rate) ** weights
    false = 0
    for draws in map(np.array, product([False, True], repeat=len(records))):
        proof = proof_of(weights, rate, draws, claim, budget=0.3)
        kept = proof.kept(checked_of(truth, draws))
        while (more := proof.kept(checked_of(truth, ~kept))).sum() < kept.sum():
            kept = more
        latest = checked_of(truth, ~kept).latest
        unseen = weights[kept & (truth != 0)].sum()
        if unseen and proof.batch.supported(claim, latest, unseen) < claim.accuracy - 1e-9:
            false += np.where(draws, chances, 1 - chances).prod()
    assert false <= proof.batch.level


def test_a_walk_stops_before_the_error_that_is_one_too_many():
    draws = np.arange(100) % 5 == 0
    proof = proof_of(np.ones(100, int), 0.2, draws)
    most = proof.batch.most_errors(25, 0.2)
    truth = (np.arange(100) >= 40).astype(int)
    kept = proof.kept(checked_of(truth, draws))
    assert most == 2
    assert kept.tolist() == (~draws & (np.arange(100) < 40 + 5 * most)).tolist()


@pytest.mark.parametrize("first", [1, UNKNOWN])
def test_neither_a_skip_nor_a_correction_lets_the_walk_go_further(first):
    draws = np.arange(100) % 5 == 0
    proof = proof_of(np.ones(100, int), 0.2, draws)
    doubted = np.where(np.isin(np.arange(100), [10, 20, 30]), first, 0)
    before = checked_of(doubted, draws)
    after = checked_of(np.zeros(100, int), draws)
    corrected = Checked(
        after.latest, np.tile(before.records, 2), np.r_[before.answers, after.answers]
    )
    assert np.flatnonzero(proof.kept(before)).max() == (29 if first == 1 else 19)
    assert np.flatnonzero(proof.kept(corrected)).max() == 29
    skipped = checked_of(np.zeros(100, int), draws & (np.arange(100) != 10))
    assert np.flatnonzero(proof.kept(skipped)).max() == 9


def test_whenever_the_work_stops_the_errors_are_within_their_bound():
    random = np.random.default_rng(0)
    truth = (random.random(400) < 0.3).astype(int)
    false = 0
    for _ in range(300):
        draws = random.random(400) < 0.2
        proof = proof_of(np.ones(400, int), 0.2, draws, Claim(0.9))
        stops = [
            draws & (np.arange(400) < 200),
            *(draws | (np.arange(400) > n) for n in (400, 300, 150)),
        ]
        bounds = [proof.most_unseen(Claim(0.9), checked_of(truth, read)) for read in stops]
        false += any(truth[~read].sum() > most for read, most in zip(stops, bounds, strict=True))
        assert bounds[1] < (~draws).sum()
    assert false <= binom.ppf(0.99, 300, 0.1)
