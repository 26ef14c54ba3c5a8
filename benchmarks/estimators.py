"""Each estimator on a synthetic table of 6 numbers and 6 categories, at two sizes.

    python benchmarks/estimators.py [--rows 5000]

It fits on all rows, and then answers for as many new ones, on one thread.
"""

import argparse
import os
import time

from harness import print_table, timed
from large_compare import synthetic_table
from threadpoolctl import threadpool_limits

import demur

ESTIMATORS = {
    "NaiveBayesClassifier": demur.NaiveBayesClassifier(),
    "C45Classifier": demur.C45Classifier(),
    "NeighboursClassifier": demur.NeighboursClassifier(),
    "TCMNNClassifier": demur.TCMNNClassifier(),
    "MCTClassifier over C4.5": demur.MCTClassifier(demur.C45Classifier(), random_state=0),
    "SSTClassifier over C4.5": demur.SSTClassifier(demur.C45Classifier(), random_state=0),
    "LogisticClassifier": demur.LogisticClassifier(random_state=0),
    "BoostingClassifier": demur.BoostingClassifier(random_state=0),
    "ForestClassifier": demur.ForestClassifier(random_state=0),
    "MCSSClassifier, greedy": demur.MCSSClassifier(design="greedy", random_state=0),
    "MCSSClassifier": demur.MCSSClassifier(random_state=0),
    "CertifiedClassifier": demur.CertifiedClassifier(),
}


def seconds(estimator, rows):
    X = synthetic_table(2 * rows)
    y = X.pop("outcome")
    fit, _ = timed(lambda: estimator.fit(X[:rows], y[:rows]), time.process_time)
    predict, _ = timed(lambda: estimator.predict(X[rows:]), time.process_time)
    return f"{fit:.2f}", f"{predict:.2f}"


def measure(sizes):
    for name, estimator in ESTIMATORS.items():
        seconds(estimator, 200)  # loads its kernels
        yield name, *(cell for rows in sizes for cell in seconds(estimator, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    rows = parser.parse_args().rows
    header = [f"{step}, {size:,} rows" for size in (rows, 10 * rows) for step in ("fit", "predict")]
    os.environ["DEMUR_THREADS"] = "1"
    with threadpool_limits(1):
        title = "The estimators, in CPU seconds (synthetic)"
        print_table(title, ["Estimator", *header], measure([rows, 10 * rows]))
