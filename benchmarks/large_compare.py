"""`compare` on a large synthetic table of 6 numbers and 6 categories: time, memory and file sizes.

python benchmarks/large_compare.py [--rows 100000] [--folds 10] [--cores 2] [--dir RUN]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from harness import print_table, timed

from demur.runner.bundle import HOME

LEVELS = (2, 3, 5, 10, 30, 100)


def synthetic_table(rows, n_numbers=6):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(rows, n_numbers)).round(3)
    table = pd.DataFrame(numbers).add_prefix("number_")
    log_odds = np.sin(numbers) @ random.normal(size=(n_numbers, 3)) + random.gumbel(size=(rows, 3))
    for levels in LEVELS:
        codes = (levels * random.random(rows) ** 2).astype(int)
        table[f"one_of_{levels}"] = [f"level {code}" for code in codes]
        log_odds += random.normal(scale=0.7, size=(levels, 3))[codes]
    return table.assign(outcome=np.array(list("abc"))[log_odds.argmax(axis=1)])


def measure(options, folder):
    folder.mkdir(parents=True, exist_ok=True)
    synthetic_table(options.rows).to_csv(folder / "table.csv", index=False)
    study = {"name": "synthetic", "data": "table.csv", "target": "outcome"}
    config = {"studies": [study | {"compare": {"folds": options.folds}}]}
    (folder / "study.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    command = [sys.executable, "-m", "snakemake", "--snakefile", HOME / "Snakefile"]
    command += ["--cores", options.cores, "--configfile", "study.yaml"]
    seconds, _ = timed(lambda: subprocess.run(command, cwd=folder, check=True))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    files = (folder / "results/synthetic" / name for name in ("compare/sweeps.csv", "report.html"))
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    times = [f"{value:.0f}" for value in (seconds, usage.ru_utime + usage.ru_stime, peak)]
    return [*times, *(f"{file.stat().st_size / 1e6:.1f}" for file in files)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--cores", default="2")
    parser.add_argument("--dir", type=Path, help="an empty folder in which to keep the run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        row = measure(options, options.dir or Path(scratch))
    header = ["Seconds", "CPU s", "Largest job, MiB", "sweeps.csv, MB", "report.html, MB"]
    print_table(f"compare on {options.rows:,} synthetic rows, {options.folds} folds", header, [row])


if __name__ == "__main__":
    main()
