"""How jobs grow: CPU seconds and memory at the usual size, and at ten times it.

    python benchmarks/scaling.py [LINE ...] [--sizes 1 10] [--keep FOLDER]

All tables are synthetic. Each figure is a whole command's, with its imports, and the memory is that
of its largest process. `scaling_parts.py` holds the jobs that are no command of their own.
"""

import argparse
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table, spent
from large_compare import synthetic_table

from demur import CertifiedClassifier
from demur.ledger.deciding import Decider
from demur.tables.io.writing import write_decisions

DEMUR = [sys.executable, "-m", "demur"]
PARTS = [sys.executable, Path(__file__).resolve().with_name("scaling_parts.py")]
PAST_ROWS = 2_000


def with_classes(scores, random):
    return [f"class {k}" for k in (scores + random.gumbel(size=scores.shape)).argmax(axis=1)]


def by_rows(rows):
    return synthetic_table(rows, n_numbers=14)


def by_classes(classes):
    table, random = by_rows(10_000), np.random.default_rng(1)
    scores = table.filter(like="number").to_numpy() @ random.normal(0, 2, (14, classes))
    return table.assign(outcome=with_classes(scores, random))


def by_levels(levels):
    table, random = by_rows(5 * levels), np.random.default_rng(1)
    codes = random.permutation(len(table)) % levels
    scores = table.iloc[:, :3].to_numpy() + random.normal(0, 2, (levels, 3))[codes]
    return table.assign(shop=[f"s{code}" for code in codes], outcome=with_classes(scores, random))


def by_columns(columns):
    random = np.random.default_rng(1)
    numbers = random.normal(size=(5_000, columns)).round(3)
    outcome = with_classes(numbers[:, :20] @ random.normal(size=(20, 3)), random)
    return pd.DataFrame(numbers).add_prefix("number_").assign(outcome=outcome)


def by_texts(rows):
    """Fifteen words from a vocabulary with a long tail, of which each class has its favourites."""
    random = np.random.default_rng(1)
    words = np.array(["".join(w) for w in random.choice(list("aeioubdgklmnprst"), (30_000, 6))])
    y, ranks = random.integers(10, size=(rows, 1)), random.zipf(1.3, (rows, 15))
    drawn = (ranks + 1_000 * y * (random.random(ranks.shape) < 0.2)) % len(words)
    return pd.DataFrame({"note": list(map(" ".join, words[drawn])), "outcome": y[:, 0]})


def on_table(make, *command):
    def job(size):
        make(size).to_csv("table.csv", index=False)
        return [*command, "table.csv", *(["--target", "outcome"] if command[1] == "-m" else [])]

    return job


def in_service(method, *command):
    """With a model, its past table, and so many cases decided in 12 files, with their outcomes."""

    def job(rows):
        table = by_rows(PAST_ROWS + rows)
        past, new = table[:PAST_ROWS], table[PAST_ROWS:].reset_index(names="case")
        past.to_csv("past.csv", index=False)
        model = CertifiedClassifier(method, 0.8).fit(past.drop(columns="outcome"), past["outcome"])
        model.save("model.demur")
        months = [f"{month:02}.csv" for month in range(1, 13)]
        for month, name in enumerate(months):
            cells = new[month::12]
            decisions = Decider(model.model_, 0.1, "case").decide(cells)
            write_decisions([(cells, decisions.assign(decided_at=f"2025-{month + 1:02}-01"))], name)
        return [part for word in command for part in (months if word == "MONTHS" else [word])]

    return job


FILES = "model.demur", "MONTHS", "--id", "case"
RENEWAL = "--past", "past.csv", "--output", "new.demur", "--force"
# By name: what is counted, its usual number, and the job.
LINES = {
    "plan": ("rows", 10_000, on_table(by_rows, *DEMUR, "plan")),
    "audit": ("decided rows", 100_000, in_service("logistic", *DEMUR, "audit", *FILES)),
    "renew": ("decided rows", 10_000, in_service("blend", *DEMUR, "renew", *FILES, *RENEWAL)),
    "text": ("texts", 10_000, on_table(by_texts, *DEMUR, "run")),
    "auto-classes": ("classes", 30, on_table(by_classes, *DEMUR, "run")),
    "auto-levels": ("levels", 2_000, on_table(by_levels, *DEMUR, "run")),
    "auto-columns": ("columns", 200, on_table(by_columns, *DEMUR, "run")),
    "tables-rows": ("rows", 100_000, on_table(by_rows, *PARTS)),
    "tables-text": ("texts", 10_000, on_table(by_texts, *PARTS)),
    "tables-levels": ("levels", 2_000, on_table(by_levels, *PARTS)),
    "tables-columns": ("columns", 200, on_table(by_columns, *PARTS)),
}


def line(name, sizes, root):
    unit, usual, job = LINES[name]
    figures = []
    for size in sizes:
        (folder := root / f"{name}-{size}").mkdir(parents=True)
        with chdir(folder):
            figures.append(spent(job(size * usual)))
    cells = (f"{seconds:,.1f} s, {memory:,.0f} MiB" for seconds, memory in figures)
    return name, f"{usual:,} {unit}", *cells, f"{figures[-1][0] / figures[0][0]:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", default=LINES, help=f"of {', '.join(LINES)}")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10], help="times the usual")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep each job's files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Job", "Usual size", *(f"× {size}" for size in options.sizes), "Growth in time"]
        rows = (line(name, options.sizes, options.keep or Path(scratch)) for name in options.lines)
        print_table("CPU time and memory by size (synthetic)", header, rows)


if __name__ == "__main__":
    main()
