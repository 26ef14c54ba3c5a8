"""What a saved model costs to use: one case in Python, one row from the shell, and a large file.

    python benchmarks/deciding.py [case] [start] [file] [--rows 1000000]

All tables are synthetic, and all models learn from 10,000 rows or fewer. Times are CPU times.
"""

import argparse
import compileall
import re
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import best_seconds, print_table, spent, timed
from large_compare import synthetic_table
from sklearn.ensemble import RandomForestClassifier

import demur

PREDICT = [sys.executable, "-m", "demur", "predict"]


@cache
def past():
    return synthetic_table(10_000, n_numbers=14)


def fitted(method, table):
    X = table.drop(columns="outcome")
    y = table["outcome"]
    return demur.CertifiedClassifier(method, accuracy=0.8, evidence="holdout").fit(X, y)


@cache
def saved(method, folder):
    fitted(method, past()).save(path := folder / f"{method}.demur")
    return path


def shapes(folder):
    """Give a name, a table, and a blend of boosting, forest and logistic regression for it."""
    yield "14 numbers, 6 categories", past(), demur.load(saved("blend", folder))
    small = synthetic_table(1_500, n_numbers=54)
    numbers = small.filter(like="number")
    narrow = small.iloc[:, -13:]
    days = pd.Series(pd.date_range("2024-01-01", periods=len(small), freq="7h"))
    for name, table in {
        "54 numbers, 6 categories": small,
        "60 categories": small.assign(**numbers.map(lambda x: "ACGT"[int(np.clip(x + 2, 0, 3))])),
        "6 numbers, 6 categories, a date as text": narrow.assign(day=days.dt.strftime("%Y-%m-%d")),
    }.items():
        yield name, table, fitted("blend", table)


def milliseconds(work, argument):
    return 20 * best_seconds(lambda: [work(argument) for _ in range(50)], 3, time.process_time)


def one_case(folder):
    """The forest gets its row as an array of numbers, already encoded."""
    for name, table, model in shapes(folder):
        X = table.drop(columns="outcome")[:1_500]
        y = table["outcome"][:1_500]
        numbers = pd.get_dummies(X.drop(columns="day", errors="ignore")).to_numpy(float)
        forest = RandomForestClassifier(random_state=0).fit(numbers, y)
        peer = milliseconds(forest.predict_proba, numbers[:1])
        ours = [milliseconds(model.decide, case) for case in (X[:1], X[:1].to_dict("records")[0])]
        yield name, *(f"{value:.2f}" for value in (peer, *ours, *np.divide(ours, peer)))


def start_up(folder):
    past()[:1].to_csv(one := folder / "one.csv", index=False)
    imports = [sys.executable, "-c", "import pandas, sklearn.ensemble"]
    commands = {
        "demur --help": [*PREDICT[:-1], "--help"],
        "demur predict, one row, blend": [*PREDICT, saved("blend", folder), one],
    }
    for name, command in commands.items():
        peer, ours = np.min([[spent(imports)[0], spent(command)[0]] for _ in range(5)], axis=0)
        yield name, f"{ours:.2f}", f"{peer:.2f}", f"{ours / peer:.2f}"


def like(trees, method):
    """Train a LightGBM model with as many trees, and as many leaves to a tree."""
    import lightgbm

    X = past().drop(columns="outcome")
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    leaves = round(np.count_nonzero(trees.column < 0) / len(trees.roots))
    settings = {"objective": "multiclass", "num_class": 3, "num_leaves": leaves, "verbose": -1}
    if method == "forest":
        settings |= {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.632}
        settings |= {"min_data_in_leaf": 1, "feature_fraction_bynode": 0.25}
    cases = lightgbm.Dataset(X, pd.factorize(past()["outcome"], sort=True)[0])
    return lightgbm.train(settings, cases, len(trees.roots) // 3)


def by_lightgbm(booster, source, output):
    table = pyarrow.csv.read_csv(source)
    probabilities = booster.predict(
        table.drop_columns("outcome").to_pandas(strings_to_categorical=True)
    )
    added = {"prediction": pa.array(list("abc")).take(probabilities.argmax(axis=1))}
    for name, values in (added | dict(zip("abc", probabilities.T.copy(), strict=True))).items():
        table = table.append_column(name, [values])
    pyarrow.csv.write_csv(table, output)


def large_file(folder, rows):
    """Demur's time is the whole command's. LightGBM's leaves out its imports and its model."""
    source = folder / "new.csv"
    output = folder / "decided.csv"
    pyarrow.csv.write_csv(
        pa.table(synthetic_table(rows, n_numbers=14)),
        source,
        pyarrow.csv.WriteOptions(quoting_style="none"),
    )
    for method in ("boosting", "forest"):
        trees = demur.load(model := saved(method, folder)).model_.classifier.trees
        booster = like(trees, method)
        peer, _ = timed(lambda b=booster: by_lightgbm(b, source, output), time.process_time)
        ours, memory = spent([*PREDICT, model, source, "--output", output])
        leaves = sum(map(int, re.findall(r"num_leaves=(\d+)", booster.model_to_string())))
        sizes = len(trees.roots), f"{np.count_nonzero(trees.column < 0):,} and {leaves:,}"
        yield method, *sizes, f"{ours:.1f}", f"{memory:.0f}", f"{peer:.1f}", f"{ours / peer:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["case", "start", "file"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    compileall.compile_dir(Path(demur.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "case" in options.parts:
            header = ["Table", "Forest, ms", "Frame, ms", "Dictionary, ms"]
            header += ["Frame / forest", "Dictionary / forest"]
            print_table("decide on one case (synthetic)", header, one_case(folder))
        if "start" in options.parts:
            header = ["Command", "CPU s", "import pandas, sklearn.ensemble", "Ratio"]
            print_table("Start-up", header, start_up(folder))
        if "file" in options.parts:
            header = ["Method", "Trees", "Leaves, Demur's and LightGBM's", "Demur, CPU s", "MiB"]
            header += ["LightGBM and pyarrow, CPU s", "Ratio"]
            title = f"demur predict on {options.rows:,} rows (synthetic)"
            print_table(title, header, large_file(folder, options.rows))


if __name__ == "__main__":
    main()
