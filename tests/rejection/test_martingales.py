from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

from demur.rejection.martingales import (
    alarm_level,
    log_evidence,
    log_evidence_of_a_rise,
    months_to_notice,
)


@pytest.mark.parametrize("test", [log_evidence, log_evidence_of_a_rise])
@pytest.mark.parametrize("true_rate", [0.1, 0.2])
def test_the_mean_evidence_under_the_claim_is_at_most_one(test, true_rate):
    rows = np.array([3, 0, 4, 2])
    mean = sum(
        binom.pmf(events, rows, true_rate).prod() * np.exp(test(rows, events, 0.2)[-1])
        for events in product(*map(range, rows + 1))
    )
    assert mean <= 1 + 1e-12
    if (test, true_rate) == (log_evidence, 0.2):
        assert mean == pytest.approx(1)


def months_to_alarm(errors, checks, rate=0.05):
    evidence = log_evidence_of_a_rise(np.full(len(errors), checks), errors, rate)
    return np.append(evidence >= -np.log(alarm_level(1)), True).argmax() + 1


@pytest.mark.parametrize(("fallen_to", "checks"), [(0.91, 150), (0.85, 30), (0.93, 300)])
def test_the_months_to_notice_are_about_the_median(fallen_to, checks):
    rates = np.repeat([0.05, 1 - fallen_to], [12, 60])
    lives = np.random.default_rng(0).binomial(checks, rates, (200, 72))
    median = np.median([months_to_alarm(errors, checks) for errors in lives]) - 12
    assert months_to_notice(0.95, fallen_to, checks) == pytest.approx(median, abs=1)
