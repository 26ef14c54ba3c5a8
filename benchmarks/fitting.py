"""The CPU time of `CertifiedClassifier.fit`, against its peers and by `effort`.

    python benchmarks/fitting.py --data FOLDER [--autogluon PYTHON] [--parts peers effort]

Everything runs on one thread, with its kernels compiled. The forest gets category codes for free.
AutoGluon's time is that of its fit and predictions without its imports, and MAPIE's is left out.
"""

import argparse
import os
import time
import warnings

import numpy as np
import pandas as pd
from certify import TARGETS, by_autogluon
from harness import print_table, timed
from outside_tables import load_table
from scipy.stats import gmean
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from demur import CertifiedClassifier
from demur.settings.effort import EFFORTS

TABLES = ("segment", "splice", "sick", "bank", "spambase", "mushroom", "birdstrikes", "adult")
SYNTHETIC_ROWS = (2_000, 50_000)


def cpu_seconds(work):
    return timed(work, time.process_time)[0]


def tables(folder):
    for name in TABLES:
        yield name, *load_table(name, folder)
    for rows in SYNTHETIC_ROWS:
        X, y = make_classification(rows, 15, n_informative=8, n_classes=3, random_state=rows)
        yield "synthetic", pd.DataFrame(X).add_prefix("x"), y


def seconds_of(X, y, autogluon):
    """Demur's, the forest's, and AutoGluon's."""
    codes = X.apply(lambda column: column if column.dtype.kind == "f" else column.factorize()[0])
    seconds = [
        cpu_seconds(lambda: CertifiedClassifier().fit(X, y)),
        cpu_seconds(lambda: RandomForestClassifier(random_state=0).fit(codes, y)),
    ]
    if not autogluon:
        return [*seconds, np.nan]
    is_held = np.random.default_rng(0).random(len(y)) < 0.3  # MAPIE's hold-out
    parts = X[~is_held], X[is_held], X[:1]
    return [*seconds, by_autogluon(autogluon, y[~is_held], y.max() + 1, *parts)[1]]


def against_peers(options):
    ratios = []
    for name, X, y in tables(options.data):
        ours, *peers = seconds_of(X, y, options.autogluon)
        ratios.append(ours / np.array(peers))
        figures = (f"{figure:.2f}" for figure in (ours, *peers, *ratios[-1]))
        yield name, f"{len(X):,} × {X.shape[1]}", *figures
    yield "Geometric mean", "", "", "", "", *(f"{ratio:.2f}" for ratio in gmean(ratios))


def by_effort(options):
    """On the first split of each of certify.py's tables."""
    found = {effort: [] for effort in EFFORTS}
    for name, accuracy in TARGETS.items():
        X, y = load_table(name, options.data)
        test, past = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 4])
        for effort, figures in found.items():
            model = CertifiedClassifier(None, accuracy, effort=effort)
            start = time.process_time()
            model.fit(X.iloc[past], y[past])
            seconds = time.process_time() - start
            figures.append((seconds, model.decide(X.iloc[test])["accepted"].mean()))
    for effort, figures in found.items():
        yield effort, *map("{:.3g}".format, np.mean(figures, axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--autogluon", metavar="PYTHON", help="of an environment with AutoGluon")
    parser.add_argument("--parts", nargs="+", default=["peers", "effort"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name, rows in (("vehicle", 400), ("birdstrikes", 2_500)):  # loads the kernels
        X, y = load_table(name, options.data)
        CertifiedClassifier(accuracy=0.8, evidence="holdout").fit(X[:rows], y[:rows])
    if "peers" in options.parts:
        header = ["Table", "Size", "Demur", "Forest", "AutoGluon", "÷ forest", "÷ AutoGluon"]
        print_table("CPU seconds to fit", header, against_peers(options))
    if "effort" in options.parts:
        print_table("By effort", ["effort", "Mean CPU seconds", "Mean share"], by_effort(options))


if __name__ == "__main__":
    os.environ.update(DEMUR_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with threadpool_limits(1):
        main()
