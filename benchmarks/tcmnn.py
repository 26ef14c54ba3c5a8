"""TCMNN against scikit-learn's plain nearest neighbours, and against online-cp.

python benchmarks/tcmnn.py [--data DIR] [--threads N] [--only WORD]

DIR holds UCI's letter-recognition.data.gz and adult.data.gz, and OpenML's nursery.arff.gz. Without
it, synthetic tables of their shapes stand in. The numeric tables are always synthetic.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from harness import best_seconds, print_table, timed
from online_cp import ConformalNearestNeighboursClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_info, threadpool_limits

from demur import TCMNNClassifier
from demur._core.threads import thread_count

K = 5
QUERIES = 2000


def synthetic(rows, columns, classes=3, categories=0):
    X, y = make_classification(
        rows + QUERIES,
        columns,
        n_informative=max(4, columns // 2),
        n_redundant=0,
        n_classes=classes,
        random_state=0,
    )
    if not categories:
        return X, y
    frame = pd.DataFrame(X)
    for column in range(categories):
        frame[column] = pd.qcut(frame[column], 4, labels=list("abcd")).astype(str)
    return frame.rename(columns=str), y


def outside(path, target, **options):
    frame = pd.read_csv(path, header=None, skipinitialspace=True, **options).rename(columns=str)
    frame = frame.dropna().sample(frac=1, random_state=0)
    y = frame.pop(frame.columns[target])
    return frame, y.to_numpy(str)


def tables(folder):
    for rows, columns in [(5000, 16), (50000, 16), (50000, 4), (20000, 64), (7000, 256)]:
        yield "synthetic", *synthetic(rows, columns)
    if folder is None:
        yield "synthetic, categorical", *synthetic(11000, 8, categories=8)
        yield "synthetic, mixed", *synthetic(30000, 14, classes=2, categories=8)
        yield "synthetic, 26 classes", *synthetic(18000, 16, classes=26)
    else:
        nursery = folder / "nursery.arff.gz"
        yield "nursery, categorical", *outside(nursery, -1, comment="@", names=range(9))
        yield "adult, mixed", *outside(folder / "adult.data.gz", -1)
        yield "letter, 26 classes", *outside(folder / "letter-recognition.data.gz", 0)


def prepared(X):
    """Standardised and one-hot, for scikit-learn. This is not counted in its time."""
    return make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(),
        sparse_threshold=0,
    ).fit_transform(pd.DataFrame(X))


def quickest_peer(train, y, queries, clock):
    peers = [
        KNeighborsClassifier(K, algorithm=algorithm, n_jobs=jobs).fit(train, y)
        for algorithm in ("brute", "kd_tree", "ball_tree")
        for jobs in sorted({1, thread_count()})  # starting jobs can cost more than it saves
    ]

    def seconds(peer, rows):
        return best_seconds(lambda: peer.predict_proba(queries[:rows]), 1, clock)

    # A few rows are enough to drop an algorithm that would take far longer than brute force.
    limit = 3 * seconds(peers[0], QUERIES)
    peers = peers[:1] + [peer for peer in peers[1:] if seconds(peer, 50) < limit / 10]
    return min(peers, key=lambda peer: seconds(peer, QUERIES))


def compare(X, y, clock):
    """The peer's algorithm; then our seconds and the peer's, to predict and to fit."""
    train = X[:-QUERIES]
    queries = X[-QUERIES:]
    y = y[:-QUERIES]
    peer_train, peer_queries = np.split(prepared(X), [-QUERIES])
    peer = quickest_peer(peer_train, y, peer_queries, clock)
    model = TCMNNClassifier(K)
    fit = best_seconds(lambda: model.fit(train, y), 1, clock)
    predict = (
        best_seconds(lambda: model.predict_p(queries), 5, clock),
        best_seconds(lambda: peer.predict_proba(peer_queries), 5, clock),
    )
    peer.set_params(n_jobs=thread_count())
    return peer.algorithm, predict, (fit, timed(peer.kneighbors, clock)[0])


def against_scikit_learn(folder, only, clock):
    ratios = []
    for name, X, y in tables(folder):
        title = f"{len(X) - QUERIES:,} × {X.shape[1]} ({name})"
        if only in title:
            algorithm, *times = compare(X, y, clock)
            ratios.append([ours / theirs for ours, theirs in times])
            cells = (f"{a * 1e3:,.1f} | {b * 1e3:,.1f} | {a / b:.2f}" for a, b in times)
            yield title, algorithm, *cells
    if ratios:
        means = (f" | | {geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
        yield "Geometric mean", "", *means


def against_online_cp(clock):
    X, y = synthetic(5000, 16)
    train = X[:-QUERIES]
    queries = X[-QUERIES:]
    y = y[:-QUERIES]
    model = TCMNNClassifier(K, scale=False).fit(train, y)
    ours = best_seconds(lambda: model.predict_p(queries), 5, clock) / QUERIES
    alone = best_seconds(lambda: model.predict_p(queries[:1]), 5, clock)
    peer = ConformalNearestNeighboursClassifier(k=K, label_space=np.unique(y))
    peer.learn_initial_training_set(train, y)
    theirs = best_seconds(lambda: peer.predict(queries[0], return_p_values=True), 2, clock)
    for name, seconds in [(f"in a batch of {QUERIES:,}", ours), ("alone", alone)]:
        yield name, f"{seconds * 1e6:,.1f}", f"{theirs * 1e6:,.0f}", f"{theirs / seconds:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--threads", type=int, default=thread_count())
    parser.add_argument("--only", default="", help="the tables whose title holds this text")
    options = parser.parse_args()
    folder = options.data and options.data / "tables"
    os.environ["DEMUR_THREADS"] = str(options.threads)
    # On one thread, CPU time says the same as the wall clock, and other work disturbs it less.
    clock = time.process_time if thread_count() == 1 else time.perf_counter
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    setting = f"k = {K}, {thread_count()} thread(s), BLAS kernel {', '.join(sorted(blas))}"
    with threadpool_limits(thread_count()):
        print_table(
            f"TCMNN against scikit-learn's k-NN, in ms ({QUERIES:,} new rows, {setting})",
            [
                *("Table", "Peer's algorithm"),
                *("predict_p", "predict_proba", "Ratio", "fit", "kneighbors", "Ratio"),
            ],
            against_scikit_learn(folder, options.only, clock),
        )
        if options.only in "online-cp":
            print_table(
                f"TCMNN against online-cp, in µs a row (synthetic, 5,000 × 16, {setting})",
                ["A row", "Demur", "online-cp", "Times faster"],
                against_online_cp(clock),
            )


if __name__ == "__main__":
    main()
