"""How often a certificate is false, on synthetic cases whose probabilities are known."""

import numpy as np
import pytest
from battery import CLAIMS, CROSS_FITTED, Case, allowed
from hard_tables import HARD_TABLES, accuracy_in_service

from demur import CertifiedClassifier

pytestmark = [pytest.mark.validity, pytest.mark.filterwarnings("ignore::UserWarning")]

HELD_OUT = [
    Case("logistic", "flat", 600, 0.9, {"evidence": "holdout"}),
    Case("logistic", "flat", 600, 0.9, {"evidence": "holdout", "per_class": True}),
    Case("logistic", "flat", 2000, 0.9, {"evidence": "holdout"}, group_size=8),
    Case("auto", "crossing", 600, 0.85, {"evidence": "holdout"}),
]


@pytest.mark.parametrize("case", HELD_OUT + CROSS_FITTED + CLAIMS, ids=str)
def test_false_certificates_stay_within_their_rate(case):
    draws = 15 if case.learner == "auto" else 50
    certified, false = case.count(range(draws))
    print(f"{case}: {certified} certified and {false} false in {draws} draws")
    assert false <= allowed(draws)
    assert certified or case.curve != "crossing"


def test_the_count_sees_a_test_that_is_too_lax():
    lax = Case("logistic", "flat", 300, 0.8, {"confidence_level": 0.4})
    assert lax.count(range(50))[1] > allowed(50)


@pytest.mark.parametrize("evidence", ["holdout", "cross"])
@pytest.mark.parametrize(("table", "method"), HARD_TABLES)
def test_tables_that_are_no_plain_draws(table, method, evidence):
    false, draws = 0, 20
    for seed in range(draws):
        fit, new = table(np.random.default_rng(seed))
        model = CertifiedClassifier(method, evidence=evidence).fit(**fit)
        false += accuracy_in_service(model, *new) < 0.95
    print(f"{table.__name__}, {evidence}: {false} false certificates in {draws} draws")
    assert false <= allowed(draws)
