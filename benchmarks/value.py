"""What claims by value cost in share, on synthetic tables whose true probabilities are known.

python benchmarks/value.py
"""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from demur import CertifiedClassifier

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import amounts
from battery import BY_VALUE, GIVEN, HOLDOUT

ACCURACY = 0.9
NEW_ROWS = 20_000
POPULATIONS = amounts.equal_amounts, amounts.unrelated_amounts, amounts.dearer_errors
SCHEMES = {
    "given": ("given", GIVEN, 2000),
    "cross": ("logistic", {"evidence": "cross"}, 2000),
    "holdout": ("logistic", HOLDOUT, 6000),
}


def outcome(model, population):
    """Give the true shares that are accepted, and whether the promise is false by value."""
    X, chances = population(NEW_ROWS, np.random.default_rng(0))
    decided = model.decide(X)
    accepted = decided["accepted"] * X["amount"]
    right = np.where(decided["prediction"] == "yes", chances["yes"], chances["no"])
    return {
        "cases": decided["accepted"].mean(),
        "value": accepted.sum() / X["amount"].sum(),
        "false by value": (accepted * right).sum() < ACCURACY * accepted.sum(),
    }


def outcomes(draws):
    for answered in POPULATIONS:
        for scheme, (method, settings, rows) in SCHEMES.items():
            population = answered if method == "given" else amounts.without_answers(answered)
            for seed in range(1, draws + 1):
                for claim, own in (("count", {}), ("value", BY_VALUE)):
                    model = CertifiedClassifier(method, ACCURACY, **settings, **own)
                    model.fit(*amounts.cases(population, rows, seed))
                    about = {"table": answered.__name__, "scheme": scheme, "claim by": claim}
                    yield about | outcome(model, population)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=40)
    warnings.simplefilter("ignore", UserWarning)
    found = pd.DataFrame(outcomes(parser.parse_args().draws))
    means = found.groupby(["table", "scheme", "claim by"], sort=False).mean()
    print(means.unstack().round(3).to_string())
