"""Audits over 24 months of service.

Each public table stands for all cases: the past and every month are drawn from it at random. An
accepted case that is no spot check records the decision as its outcome. Falls are planted.

    python benchmarks/service.py --data FOLDER
"""

import argparse

import numpy as np
import pandas as pd
from harness import print_table
from mapie.exchangeability_testing import RiskMonitoring
from outside_tables import load_table

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider
from demur.rejection.martingales import alarm_level, log_evidence, log_evidence_of_a_rise

ACCURACY, FALLEN, CHECKS, MONTHS, CASES, PAST = 0.95, 0.91, 150, 24, 600, 4000
DATES = pd.date_range("2026-01-01", periods=MONTHS, freq="MS").strftime("%Y-%m-%d")


class Service:
    """A model, and the table from which its cases arrive."""

    def __init__(self, table, seed):
        (self.X, self.y), self.random = table, np.random.default_rng(seed)
        past = self.random.integers(len(self.y), size=PAST)
        self.model = CertifiedClassifier(
            "logistic", ACCURACY, evidence="holdout", repeats="natural"
        ).fit(self.X.iloc[past], self.y[past])
        decided = self.model.decide(self.X)
        self.share = decided["accepted"].mean()
        self.accuracy = (decided["prediction"] == self.y)[decided["accepted"]].mean()

    def life(self, second_year=None):
        """The decided rows, and their outcomes."""
        rows = self.random.integers(len(self.y), size=MONTHS * CASES)
        table = self.X.iloc[rows].reset_index(drop=True).assign(case=np.arange(len(rows)))
        rate = min(1, CHECKS / (CASES * self.share))
        table = table.join(Decider(self.model.model_, rate, "case").decide(table))
        table["decided_at"] = DATES.repeat(CASES)
        truth, answers = self.y[rows], table["prediction"].to_numpy()
        if second_year:
            turns = self.random.random(len(rows)) < 1 - second_year / self.accuracy
            turns &= (truth == answers) & (table.index >= 12 * CASES)
            truth = np.where(turns, (answers + 1) % (self.y.max() + 1), truth)
        return table, np.where(table["accepted"] & ~table["spot_check"], answers, truth)


def months_to_mapie(wrong, ends):
    """Given the promise itself as its threshold, and so no tolerance."""
    monitor = RiskMonitoring("accuracy", threshold=1 - ACCURACY, warn=False)
    monitor.update(np.ones(len(wrong), int), 1 - wrong)
    return months_to(monitor.online_risk_lower_bound_sequence_history[ends - 1] > 1 - ACCURACY)


def months_to(alarms):
    """From the fall, which comes after a year."""
    return alarms.argmax() - 11 if alarms.any() else np.inf


def replayed(name, folder, lives):
    table, found = load_table(name, folder), []
    for seed in range(lives):
        service = Service(table, seed)
        if not service.share or service.accuracy < ACCURACY:
            continue
        decided, outcomes = service.life()
        ends = CASES * np.arange(6, MONTHS + 1, 6)
        looks = [service.model.audit(decided[:end], outcomes[:end], id="case") for end in ends]
        decided, outcomes = service.life(FALLEN)
        (claim,) = service.model.audit(decided, outcomes, id="case").claims
        checks = decided["spot_check"].to_numpy()
        wrong = (decided["prediction"] != outcomes).to_numpy(int)[checks]
        found.append(
            (
                service.accuracy,
                any(look.alarm or look.moved for look in looks),
                looks[-1].claims[0]["status"] == "kept",
                months_to(DATES.str[:7] == claim["broken_in"]),
                months_to_mapie(wrong, checks.reshape(MONTHS, -1).sum(axis=1).cumsum()),
            )
        )
    accuracy, alarms, kept, *delays = zip(*found, strict=True)
    medians = ("over 12" if np.isinf(m) else f"{m:g}" for m in np.median(delays, axis=1))
    return name, len(found), f"{np.mean(accuracy):.1%}", sum(alarms), sum(kept), *medians


def at_the_boundary(looks, checks, lives=10_000):
    rows = np.full(looks, checks)
    errors = np.random.default_rng(0).binomial(checks, 1 - ACCURACY, (lives, looks))
    falls = np.array([log_evidence_of_a_rise(rows, each, 1 - ACCURACY).max() for each in errors])
    keeps = np.array([log_evidence(rows, rows - each, ACCURACY).max() for each in errors])
    alarms, kept = np.mean(falls >= -np.log(alarm_level(1))), np.mean(keeps >= -np.log(0.1))
    return looks, checks, f"{alarms:.1%}", f"{kept:.1%}"


def after_a_fall(lives, months=36):
    rates, rows, delays = np.repeat([0.045, 1 - FALLEN], [12, months - 12]), [CHECKS] * months, []
    for seed in range(lives):
        wrong = (np.random.default_rng(seed).random((months, CHECKS)) < rates[:, None]).astype(int)
        evidence = log_evidence_of_a_rise(rows, wrong.sum(axis=1), 1 - ACCURACY)
        ours = months_to(evidence >= -np.log(alarm_level(1)))
        delays.append((ours, months_to_mapie(wrong.ravel(), np.cumsum(rows))))
    return [(lives, *np.median(delays, axis=0))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--tables", nargs="+", default=["adult", "bank", "spambase"])
    parser.add_argument("--lives", type=int, default=10)
    options = parser.parse_args()
    print_table(
        "Synthetic checks at exactly the promised accuracy (10,000 lives)",
        ["looks", "checks a look", "false alarms (2.5% allowed)", 'false "kept" (10% allowed)'],
        (at_the_boundary(*life) for life in [(24, 150), (730, 5)]),
    )
    print_table(
        "Synthetic checks: median months from a fall (95.5% to 91%) to the alarm",
        ["lives", "Demur", "MAPIE"],
        after_a_fall(4 * options.lives),
    )
    print_table(
        "Public tables, unchanged and with a fall to 91% after a year (true certificates only)",
        ["table", "lives", "accuracy", "false alarms", "kept", "months to alarm", "MAPIE's"],
        (replayed(name, options.data, options.lives) for name in options.tables),
    )


if __name__ == "__main__":
    main()
