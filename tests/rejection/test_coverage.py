"""Each interval that Demur prints covers the true value, on synthetic draws.

That of the accepted share is counted in the battery, and AUGRC's paired one beside the sweeps.
"""

import numpy as np
import pandas as pd
import populations
import pytest
from scipy.stats import binom

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider
from demur.methods.select.paired import LEVEL, differences
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error

DRAWS = 400


def allowed(draws, level):
    return binom.ppf(0.99, draws, 1 - level)


def test_the_interval_of_augrc():
    """A row of reliability r is wrong with a chance of (1 - r) / 2, so AUGRC is 1 / 12."""
    outside = 0
    for seed in range(DRAWS):
        reliability, luck = np.random.default_rng(seed).random((2, 300))
        ranked = reliability, luck > (1 - reliability) / 2
        outside += abs(augrc(*ranked) - 1 / 12) > margin_of_error(augrc_influence(*ranked))
    assert 0 < outside <= allowed(DRAWS, 0.95)


@pytest.mark.validity
def test_the_intervals_between_designs():
    """The second design errs on three rows in a hundred more. Runs deal the same rows anew."""
    outside = pd.Series(0, ["search_error", "outer_error"])
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        wrong = dict(zip("ab", random.random((2, 300)) < [[0.1], [0.13]], strict=True))
        deals = [random.permutation(300).reshape(5, -1) for _ in range(4)]
        folds = pd.DataFrame(
            {"design": name, "run": run, "fold": fold, "rows": 60, "errors": own[rows].sum()}
            for name, own in wrong.items()
            for run, deal in enumerate(deals)
            for fold, rows in enumerate(deal)
        )
        runs = folds[folds["fold"] == 0]
        runs = runs.assign(search_error=random.normal(np.repeat([0.1, 0.13], 4), 0.01))
        found = differences(runs, folds).set_index("measure")
        outside += (found["low"] > 0.03) | (found["high"] < 0.03)
    assert (outside <= allowed(DRAWS, LEVEL)).all(), outside


@pytest.mark.validity
def test_the_bands_of_an_audit():
    random = np.random.default_rng(0)
    X, chances = populations.answers(400 + DRAWS * 200, random)
    X = X.rename(columns={"confidence": "sure"})
    y = pd.Series(populations.drawn(chances, random), name="y")
    model = CertifiedClassifier(accuracy=0.82, given=["answer", "sure"])
    model.fit(X[:400], y[:400])
    X = X[400:]
    y = y[400:]
    decided = Decider(model.model_, 0.5).decide(X)
    days = pd.date_range("2020-01-01", periods=DRAWS).repeat(200)
    audit = model.audit(pd.concat([X, decided], axis=1).assign(decided_at=days), y, by="day")
    truth = X["sure"][decided["accepted"]].mean()
    low, high = np.transpose([period["band"] for period in audit.claims[0]["periods"]])
    assert len(low) == DRAWS
    assert 0 < ((truth < low) | (truth > high)).sum() <= allowed(DRAWS, 0.9)
