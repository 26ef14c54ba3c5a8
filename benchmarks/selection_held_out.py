"""What selection is worth on rows that it never saw.

Each method learns from a seeded, stratified sample of a table, and is tested on other rows.
One search by the paper's protocol takes up to half a minute, so `--keep` saves each outcome.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table, timed
from outside_tables import load_table
from threadpoolctl import threadpool_limits

from demur import ForestClassifier, LogisticClassifier, MCSSClassifier, SSTClassifier
from demur._core.seeds import stream
from demur.classifiers.prtools.caps import stratified_rows
from demur.rejection.metrics import augrc
from demur.selection.losses import accepted_share
from demur.settings.select import DIMENSIONS

# Iris and Liver helped to settle the greedy design. On the other five, a search costs the most.
TABLES = [
    *("birdstrikes", "repairs", "adult", "bank", "car", "credit-g"),
    *("nursery", "sick", "spambase", "vehicle", "vote", "white wine"),
]
TRAINING_ROWS, TEST_ROWS, ACCURACY = 300, 3000, 0.95


def greedy(**settings):
    return MCSSClassifier(design="greedy", **settings)


def genetic(**settings):
    """MCSS-3D, cut short so that its many variants can be afforded."""
    return MCSSClassifier(generations=5, **settings)


QUESTIONS = {
    "designs": {
        "SB": MCSSClassifier(design="SB"),
        "MCSS-3D": MCSSClassifier(),
        "no-search": MCSSClassifier(design="no-search"),
        "greedy": greedy(),
    },
    "reliability": {
        "greedy": greedy(),
        "greedy, augrc": greedy(fitness="augrc"),
        "greedy, accepted": greedy(fitness="accepted", accuracy=ACCURACY),
        "SST of greedy": SSTClassifier(greedy()),
        "genetic": genetic(),
        "genetic, augrc": genetic(fitness="augrc"),
        "genetic, accepted": genetic(fitness="accepted", accuracy=ACCURACY),
        "forest": ForestClassifier(),
        "logistic": LogisticClassifier(),
    },
    "dimensions": {
        "greedy": greedy(),
        **{f"greedy, {name}": greedy(dimensions=[name]) for name in DIMENSIONS},
        "genetic": genetic(),
        **{f"genetic, {name}": genetic(dimensions=[name]) for name in DIMENSIONS},
    },
}


def outcome(estimator, features, y, seed):
    train = stratified_rows(y, TRAINING_ROWS, stream(seed, "training rows"))
    test = stream(seed, "test rows").permutation(np.setdiff1d(np.arange(len(y)), train))[:TEST_ROWS]
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    seconds, model = timed(lambda: estimator.fit(features.iloc[train], y[train]), time.process_time)
    cases = features.iloc[test]
    scores = model.predict_p(cases) if hasattr(model, "predict_p") else model.predict_proba(cases)
    reliability, correct = scores.max(axis=1), model.predict(cases) == y[test]
    return {
        "error": 1 - correct.mean(),
        "augrc": augrc(reliability, correct),
        "accepted": accepted_share(reliability, correct, ACCURACY),
        "seconds": seconds,
    }


def outcomes(methods, options):
    for table in options.tables:
        features, y = load_table(table, options.data)
        for seed in range(options.samples):
            for method, estimator in methods.items():
                file = options.keep and options.keep / f"{table}, {method}, {seed}.json"
                if file and file.exists():
                    found = json.loads(file.read_text())
                else:
                    found = outcome(estimator, features, y, seed)
                if file:
                    file.write_text(json.dumps(found))
                yield {"table": table, "method": method} | found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=QUESTIONS)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--samples", type=int, default=2, help="training samples of each table")
    parser.add_argument("--keep", type=Path, help="a folder of outcomes, to reuse and add to")
    options = parser.parse_args()
    methods = QUESTIONS[options.question]
    methods = {name: methods[name] for name in options.methods or methods}
    if options.keep:
        options.keep.mkdir(exist_ok=True)
    with threadpool_limits(1):
        found = pd.DataFrame(outcomes(methods, options))
    for measure in found.columns[2:]:
        means = found.pivot_table(measure, "table", "method", sort=False)
        means.loc["mean"] = means.mean()
        title, scale = (measure, 1) if measure == "seconds" else (f"{measure} (%)", 100)
        rows = (means * scale).map("{:.2f}".format).itertuples()
        print_table(title, ["Table", *means.columns], rows)


if __name__ == "__main__":
    main()
