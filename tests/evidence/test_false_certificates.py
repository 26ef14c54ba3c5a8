"""How often a certificate is false, on synthetic cases whose probabilities are known.

Counts are pooled over enough draws that twice the stated rate would fail nine times in ten.
"""

from collections import Counter
from math import ceil

import numpy as np
import pytest
from battery import GIVEN, HOLDOUT, POOLS, Case, allowed, power
from hard_tables import HARD_TABLES, accuracy_in_service
from populations import answers_of_400_classes, free_form_just_short

from demur import CertifiedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

POOLED_DRAWS = 200
QUICK = [
    Case("plain logistic", "flat", 300, 0.8),
    Case("plain logistic", "crossing", 500, 0.85),
    Case("plain logistic", "crossing", 800, 0.85, HOLDOUT),
    Case("frozen", "flat", 300, 0.9),
    Case("given", answers_of_400_classes, 300, 0.82, GIVEN),
]


def check_pool(cases):
    """Each case has seeds of its own, so that the draws are independent."""
    draws = ceil(POOLED_DRAWS / len(cases))
    pooled = Counter()
    for place, case in enumerate(cases):
        counts = case.count(range(place * draws, (place + 1) * draws))
        print(f"{case}: {dict(counts)}")
        assert counts["false"] <= allowed(draws) + 1  # as there are many cases
        assert counts["certified"] or case.table in (
            "flat",
            "noise",
            "dipping",
            free_form_just_short,
        )
        pooled += counts
    assert power(pooled["draws"]) >= 0.9
    assert pooled["false"] <= allowed(pooled["draws"])
    assert pooled["outside"] <= allowed(pooled["certified"])
    assert pooled["certified"] >= pooled["draws"] / 10


def test_a_quick_pool_stays_within_its_rate():
    check_pool(QUICK)


@pytest.mark.validity
@pytest.mark.parametrize("pool", POOLS)
def test_false_certificates_stay_within_their_rate(pool):
    check_pool(POOLS[pool])


@pytest.mark.validity
def test_the_count_sees_a_doubled_rate():
    lax = Case("frozen", "flat", 2000, 0.8, {"confidence_level": 0.7})
    assert lax.count(range(POOLED_DRAWS))["false"] > allowed(POOLED_DRAWS)


@pytest.mark.validity
@pytest.mark.parametrize("evidence", ["holdout", "cross"])
def test_tables_that_are_no_plain_draws(evidence):
    draws = ceil(POOLED_DRAWS / len(HARD_TABLES))
    pooled = Counter()
    for table, method in HARD_TABLES:
        counts = Counter(draws=draws)
        for seed in range(draws):
            fit, new = table(np.random.default_rng(seed))
            model = CertifiedClassifier(method, evidence=evidence).fit(**fit)
            counts["certified"] += model.certificate_["certified"]
            counts["false"] += int(accuracy_in_service(model, *new) < 0.95)
        print(f"{table.__name__}, {evidence}: {dict(counts)}")
        assert counts["false"] <= allowed(draws)
        pooled += counts
    assert pooled["false"] <= allowed(pooled["draws"])
    assert pooled["certified"] >= pooled["draws"] / 10
