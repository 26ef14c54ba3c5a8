"""Do renewals automate more, and keep their promise? Public tables, replayed over 24 months.

A quarter of each shuffled table is kept back to judge every model. The first model is certified on
1,000 of the other rows, and the rest arrive month by month. People settle the deferred cases and
the spot checks. A renewal is asked for each quarter.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import print_table
from outside_tables import load_table

from demur import CertifiedClassifier, Ledger

ACCURACIES = {"adult": 0.93, "letter": 0.9, "nursery": 0.97, "birdstrikes": 0.97}
FIRST_ROWS, MONTHS, SPOT_CHECKS = 1000, 24, 0.2


def renewals(model, X, y, folder):
    """Give each model that is put in force."""
    past = pd.concat([X, y], axis=1)[:FIRST_ROWS]
    classes = list(map(str, y.unique()))
    days = pd.date_range("2026-01-01", periods=MONTHS, freq="MS")
    with Ledger(folder / "ledger.db") as ledger:
        ledger.promote(model)
        for month, rows in enumerate(np.array_split(np.arange(FIRST_ROWS, len(X)), MONTHS), 1):
            decided = ledger.decide(
                X.iloc[rows], spot_check=SPOT_CHECKS, date=days[month - 1], random_state=0
            )
            is_checked = decided["spot_check"] | ~decided["accepted"]
            ledger.add_outcomes(decided.assign(outcome=y)[is_checked], new_classes=classes)
            if month % 3 == 0 and (model_id := ledger.renew(past).model_id):
                yield ledger.model(ledger.promote(model_id))


def replay(X, y, accuracy, method, seed):
    """The shares accepted at first, at the end and on all rows; and each renewal's accuracy."""
    order = np.random.default_rng(seed).permutation(len(X))
    kept_back, arriving = np.split(order, [len(X) // 4])

    def judged(model):
        decided = model.decide(X.iloc[kept_back])
        right = decided["prediction"] == y.iloc[kept_back]
        return decided["accepted"].mean(), right[decided["accepted"]].mean()

    def certified(rows):
        model = CertifiedClassifier(method, accuracy, random_state=seed)
        return model.fit(X.iloc[rows], y.iloc[rows]).model_

    first = certified(arriving[:FIRST_ROWS])
    with TemporaryDirectory() as folder:
        renewed = renewals(first, X.iloc[arriving], y.iloc[arriving], Path(folder))
        life = [judged(model) for model in (first, *renewed)]
    shares = life[0][0], life[-1][0], judged(certified(arriving))[0]
    return shares, [right for _, right in life[1:]]


def table_row(name, options):
    X, codes = load_table(name, options.data)
    y, accuracy = pd.Series(codes, name="outcome"), ACCURACIES[name]
    lives = [replay(X, y, accuracy, options.method, seed) for seed in range(options.seeds)]
    first, last, on_all = shares = np.mean([shares for shares, _ in lives], axis=0)
    rights = np.concatenate([rights for _, rights in lives])
    closed = f"{(last - first) / (on_all - first):.0%}"
    below = f"{(rights < accuracy).sum()} of {len(rights)}"
    below += f", lowest {rights.min():.1%}" if len(rights) else ""
    return name, f"{accuracy:.0%}", *(f"{share:.1%}" for share in shares), closed, below


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--method", default="logistic")
    parser.add_argument("--tables", nargs="+", choices=ACCURACIES, default=list(ACCURACIES))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    header = ["Table", "Promise", "At first", "Renewed", "On all rows", "Gap closed"]
    print_table(
        f"Share accepted after {MONTHS} months, with {options.method}",
        [*header, "Renewals below the promise"],
        (table_row(name, options) for name in options.tables),
    )
