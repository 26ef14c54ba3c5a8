"""C45Classifier.fit against Weka's J48, both warm and on one thread. Needs a JDK and weka.jar.

    python benchmarks/c45.py --data DIR

`fit` starts from a data frame and classes as text. `learn`, like J48, starts from encoded rows.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from harness import best_seconds, print_table

import demur
from demur.classifiers.c45.classifier import C45Classifier
from demur.tables.folds import Labels

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from classifiers.j48.weka import run_j48

TABLES = {
    "letter": ("letter-recognition.data.gz", "1"),
    "adult": ("adult.data.gz", "15"),
    "nursery": ("nursery.arff.gz", "class"),
}
J48_SECONDS = 8


def measure(name, path, target):
    X = demur.read_table(path)
    y = X.pop(target).to_numpy()
    tree = C45Classifier()
    fit = best_seconds(lambda: tree.fit(X, y), repeats=10)
    data = tree.encoder_.transform(X)
    codes = np.searchsorted(tree.classes_, y)
    labels = Labels(codes, len(tree.classes_))
    learn = best_seconds(lambda: tree.learn(data, labels), repeats=10)
    (j48,) = run_j48(data, codes, data, ["-C 0.25 -M 2"], J48_SECONDS)
    difference = np.abs(tree.predict_proba(X) - j48["distributions"]).max()
    times = (f"{1000 * seconds:.1f}" for seconds in (fit, learn, j48["seconds"]))
    ratios = (f"{seconds / j48['seconds']:.2f}" for seconds in (fit, learn))
    shape = f"{len(X):,} × {X.shape[1]}"
    return name, shape, *times, *ratios, f"{difference:.0e}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds tables/")
    folder = parser.parse_args().data / "tables"
    print_table(
        "C4.5: fitting (target: fit/J48 ≤ 0.5), and the largest difference in a probability",
        ["Table", "Size", "fit, ms", "learn, ms", "J48, ms", "fit/J48", "learn/J48", "Difference"],
        (measure(name, folder / file, target) for name, (file, target) in TABLES.items()),
    )
