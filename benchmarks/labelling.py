"""How much must be read to label a whole table? Demur against BARGAIN and buscarpy.

The truth answers each question, and sets nothing else. All claims are at 90% confidence.

    python benchmarks/labelling.py --data FOLDER [tables] [given] [screening] [computing]

BARGAIN gets `auto`'s model of a random tenth, and that tenth counts as read. buscarpy gets Demur's
ranking, and takes the rows that it has read as a sample. Demur draws a random one, and if that hits
a stray row far down the ranking, all above it must be read.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from BARGAIN import BARGAIN_A, Oracle, Proxy
from buscarpy import calculate_h0
from harness import print_table, timed
from outside_tables import load_table
from scaling import by_rows
from scipy.stats import gmean

import demur
from demur.ledger.labelling import latest_round

TABLES = {"letter": 0.98, "adult": 0.95, "spambase": 0.98, "banking77": 0.95}
SOURCES = {
    "stance": ["answer", "confidence"],
    "imagenetv2": ["answer", "confidence"],
    "mmlu": ["large", "large_logprob"],
    "triviaqa": ["answer", "logprob"],
}
SOUGHT = ["card_arrival", "exchange_rate", "pin_blocked"]


def banking77(folder):
    files = (Path(folder, "tables", f"banking77_{part}.csv.gz") for part in ("train", "test"))
    table = pd.concat(map(demur.read_table, files), ignore_index=True)
    return table[["text"]], table["category"].to_numpy(object)


def ours(X, y, seed, **settings):
    """Give the share of rows that were read, and the labels."""
    result = demur.label(X, lambda rows: y[rows.index], random_state=seed, **settings)
    assert result.certificate["certified"]
    return result.certificate["read"] / len(X), result.labels.to_numpy()


def bargain(answers, scores, truth, accuracy, seed):
    """Give the rows that it reads."""

    class Recorded(Proxy):
        def proxy_func(self, row):
            return answers[row], scores[row]

    class Person(Oracle):
        def oracle_func(self, row, answer):
            read.add(int(row))
            return answer == truth[row], truth[row]

    read = set()
    quiet = {"verbose": False}
    process = BARGAIN_A(Recorded(**quiet), Person(**quiet), accuracy, 0.1, seed=seed, **quiet)
    process.process(list(range(len(truth))))
    return len(read)


def bargain_over_our_model(X, y, accuracy, seed):
    """The tenth counts as right, so the rest may hold all the allowed errors."""
    tenth, rest = np.split(np.random.default_rng(seed).permutation(len(X)), [len(X) // 10])
    model = demur.CertifiedClassifier(accuracy=0.8, evidence="cross", random_state=seed)
    model.fit(X.iloc[tenth], y[tenth])
    decided = model.decide(X.iloc[rest])
    answers = decided["prediction"].to_numpy()
    of_rest = 1 - (1 - accuracy) * len(X) / len(rest)
    read = bargain(answers, decided["reliability"].to_numpy(), y[rest], of_rest, seed)
    return (len(tenth) + read) / len(X)


def tables(options):
    ratios = []
    for name, accuracy in TABLES.items():
        X, y = banking77(options.data) if name == "banking77" else load_table(name, options.data)
        runs = [ours(X, y, seed, accuracy=accuracy) for seed in options.seeds]
        read = np.mean([share for share, _ in runs])
        theirs = np.mean([bargain_over_our_model(X, y, accuracy, seed) for seed in options.seeds])
        lowest = min(np.mean(labels == y) for _, labels in runs)
        ratios.append(read / theirs)
        yield (
            name,
            f"{accuracy:.0%}",
            f"{read:.1%}",
            f"{theirs:.1%}",
            f"{ratios[-1]:.2f}",
            f"{lowest:.1%}",
        )
    yield "geometric mean", "", "", "", f"{gmean(ratios):.2f}", ""


def given(options):
    for name in options.sources:
        columns = SOURCES[name]
        table = pd.read_csv(Path(options.data, "answers", f"{name}.csv.gz"))
        settings = {"accuracy": 0.95, "given": columns, "verdict": "correct" in table}
        answers, scores = (table[column].to_numpy() for column in columns)
        y = table["correct" if settings["verdict"] else "truth"].to_numpy()
        if settings["verdict"]:  # to give a free-form answer is to claim that it is correct
            answers = np.full(len(y), True)
        unseen = []
        for seed in range(4 * len(options.seeds)):
            order = np.random.default_rng(seed).permutation(len(y))  # which breaks ties
            wrong = (answers != y)[order][np.argsort(-scores[order], kind="stable")]
            unseen.append(
                [
                    1 - ours(table[columns], y, seed, **settings)[0],
                    1 - bargain(answers[order], scores[order], y[order], 0.95, seed) / len(y),
                    np.mean(wrong.cumsum() <= 0.05 * len(y)),
                ]
            )
        means = np.mean(unseen, axis=0)
        yield name, *(f"{share:.1%}" for share in means), f"{means[0] / means[2]:.0%}"


def our_ranking(ledger):
    """Give the rows of the learning rounds as they were asked, and the rest in the frozen order."""
    with demur.Ledger(ledger) as opened, opened.database.reading() as connection:
        asked = pd.read_sql("SELECT contents FROM decisions ORDER BY number", connection)
        rest = latest_round(connection)["picks"]
    return np.concatenate([asked["contents"][~asked["contents"].isin(rest)], rest])


def screening(options):
    X, topics = banking77(options.data)
    for topic in SOUGHT:
        y = (topics == topic).astype(int)
        runs = []
        for seed in options.seeds:
            with TemporaryDirectory() as folder:
                settings = {"repeats": "natural", "ledger": Path(folder, "labelling.db")}
                read, labels = ours(X, y, seed, most_missed={1: 0.05}, **settings)
                found = y[our_ranking(settings["ledger"])]
            stops = range(50, len(y), 50)
            stop = next((n for n in stops if calculate_h0(found[:n], len(y)) <= 0.1), len(y))
            runs.append([read, stop / len(y), labels[y == 1].mean()])
        read, theirs, _ = np.mean(runs, axis=0)
        yield topic, y.sum(), f"{read:.1%}", f"{theirs:.1%}", f"{np.min(runs, axis=0)[2]:.1%}"


def computing(_):
    for rows in (2000, 10_000, 100_000):  # the first also loads the kernels
        X = by_rows(rows)
        y = X.pop("outcome").to_numpy()
        seconds, (read, _) = timed(lambda X=X, y=y: ours(X, y, 0), time.process_time)
        fit = timed(lambda X=X, y=y: demur.CertifiedClassifier().fit(X, y), time.process_time)[0]
        yield f"{rows:,}", f"{read:.1%}", f"{seconds:.1f}", f"{fit:.1f}", f"{seconds / fit:.1f}"


PARTS = {
    "tables": (tables, ["Table", "Promise", "Read", "BARGAIN", "Ratio", "Lowest accuracy"]),
    "given": (given, ["Answers", "Unseen", "BARGAIN", "Hindsight", "Of hindsight"]),
    "screening": (screening, ["Class", "Rows", "Read", "buscarpy", "Fewest found"]),
    "computing": (computing, ["Synthetic rows", "Read", "CPU s", "One fit", "Fits"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--data", required=True, help="the folder that holds tables/ and answers/")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=list(SOURCES))
    options = parser.parse_args()
    for part in options.parts:
        print_table(part, PARTS[part][1], PARTS[part][0](options))
