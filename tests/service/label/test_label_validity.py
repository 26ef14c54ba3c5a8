"""False certificates, on synthetic tables whose errors lie so that any slip shows."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import demur

pytestmark = pytest.mark.validity
ROWS = 600
RUNS = 200


def table_with(kind, random):
    """The source has more errors than a claim allows, so each walk ends at the boundary."""
    y = random.integers(2, size=ROWS)
    is_wrong = random.random(ROWS) < 0.25
    X = pd.DataFrame({"confidence": random.uniform(0.95, 1, ROWS).round(3)})
    claims = {"accuracy": 0.9}
    if kind == "sorted":  # all scores tie, and the right answers come first
        is_wrong.sort()
        X["confidence"] = 0.99
    elif kind == "misleading":
        X["confidence"] = (X["confidence"] - 0.1 * ~is_wrong).round(3)
    elif kind == "rare class":
        y = (random.random(ROWS) < 0.15).astype(int)
        is_wrong = (y == 1) & (random.random(ROWS) < 0.4)
        claims = {"most_missed": {1: 0.1}}
    X.insert(0, "answer", y ^ is_wrong)
    if kind == "verdicts":
        X["answer"] = [f"reply {row}" for row in range(ROWS)]
        y = ~is_wrong
        claims["verdict"] = True
    rows = np.arange(ROWS)
    if kind == "copies":  # the wrong answers have the most
        X["size"] = random.normal(size=ROWS)
        rows = rows.repeat(np.where(is_wrong, random.choice([1, 1, 2, 8], ROWS), 1))
    return X.iloc[rows].reset_index(drop=True), y[rows], claims


@pytest.mark.parametrize(
    "kind", ["useless", "misleading", "sorted", "copies", "rare class", "verdicts"]
)
def test_false_certificates_stay_within_their_rate(kind, monkeypatch):
    # A model of noise would only take time.
    monkeypatch.setattr("demur.service.label.learning._FEWEST_TO_VET", ROWS)
    false = 0
    for run in range(RUNS):
        X, y, claims = table_with(kind, np.random.default_rng(run))
        settings = claims | {"given": ["answer", "confidence"], "random_state": run}
        result = demur.label(X, lambda rows, y=y: y[rows.index], **settings)
        assert result.certificate["certified"]
        is_right = result.labels == y
        false += (is_right if "accuracy" in claims else is_right[y == 1]).mean() < 0.9
    print(f"{kind}: {false} false certificates in {RUNS} runs")
    assert false <= binom.ppf(0.99, RUNS, 0.1)
