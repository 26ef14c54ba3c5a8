"""Error rates over a whole life, with a look after every batch. All data is synthetic."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from mapie.exchangeability_testing import RiskMonitoring
from scipy.stats import binom

from demur import CertifiedClassifier
from demur.ledger.batches import counts_of
from demur.ledger.deciding import Decider
from demur.rejection.martingales import (
    FALSE_ALARM_RATE,
    alarm_level,
    log_evidence,
    log_evidence_of_a_rise,
)
from demur.service.audit.drift import Drift
from demur.service.files import Files

pytestmark = pytest.mark.validity


@pytest.mark.parametrize(("looks", "checks"), [(24, 150), (730, 5), (120, 2000)])
def test_false_verdicts_at_the_boundary(looks, checks):
    rows, lives = np.full(looks, checks), 2000
    errors = np.random.default_rng(0).binomial(checks, 0.05, (lives, looks))
    alarms = sum(
        log_evidence_of_a_rise(rows, e, 0.05).max() >= -np.log(alarm_level(1)) for e in errors
    )
    kept = sum(log_evidence(rows, rows - e, 0.95).max() >= -np.log(0.1) for e in errors)
    print(f"{looks} looks: {alarms / lives:.1%} false alarms, {kept / lives:.1%} false kept")
    assert alarms <= binom.ppf(0.99, lives, alarm_level(1))
    assert kept <= binom.ppf(0.99, lives, 0.1)


def test_a_small_reference_and_a_long_life_show_no_drift(callouts):
    """Without allowance for the reference's own error, a long life would alarm."""
    X, alarms, lives = callouts(48_000, seed=1000)[0], 0, 25
    for seed in range(lives):
        model = CertifiedClassifier("nb", 0.8, repeats="natural", evidence="holdout")
        model = model.fit(*callouts(600, seed)).model_
        judged = model.judge(X)
        accepted = model.accepts(judged)
        counts = {}
        for look, rows in enumerate(
            np.random.default_rng(seed).permutation(48_000).reshape(12, -1)
        ):
            data = judged.data.take(rows)
            counts[look] = counts_of(model, data, accepted[rows], np.ones(4000, bool))
            if Drift.of(model, counts, pd.Series(range(12))).found():
                alarms += 1
                break
    print(f"{alarms} of {lives} lives had a false alarm of drift")
    assert alarms <= binom.ppf(0.99, lives, FALSE_ALARM_RATE / 2)


def test_a_fall_is_noticed_in_half_the_time_of_mapie():
    rates, ours, theirs = np.repeat([0.045, 0.09], [12, 24]), [], []
    for seed in range(7):
        wrong = np.random.default_rng(seed).random((36, 150)) < rates[:, None]
        evidence = log_evidence_of_a_rise(np.full(36, 150), wrong.sum(axis=1), 0.05)
        ours.append(np.append(evidence >= -np.log(alarm_level(1)), True).argmax() - 11)
        monitor = RiskMonitoring("accuracy", threshold=0.05, warn=False)
        monitor.update(np.ones(wrong.size, int), 1 - wrong.ravel())
        bounds = monitor.online_risk_lower_bound_sequence_history[149::150]
        theirs.append(np.append(bounds > 0.05, True).argmax() - 11)
    print(f"median months to the alarm: {np.median(ours)}, and MAPIE's {np.median(theirs)}")
    assert 0 < np.median(ours) <= np.median(theirs) / 2


def test_ten_times_the_rows_take_little_more_memory(certified, callouts, tmp_path):
    X, y = callouts(20_000, seed=1)
    table = pd.concat([X, y, Decider(certified.model_, 0.02).decide(X)], axis=1)
    files = [tmp_path / f"{month}.parquet" for month in range(10)]
    for month, file in enumerate(files):
        table.assign(decided_at=f"2026-{month + 1:02}-01").to_parquet(file)

    def peak_of(files):
        tracemalloc.start()
        Files(certified, files).audit()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    peak_of(files[:1])
    memory = peak_of(files) / peak_of(files[:1])
    print(f"{memory:.1f} times the allocated memory")
    assert memory < 2
