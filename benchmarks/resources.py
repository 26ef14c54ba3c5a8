"""Each rule's CPU time and peak memory by table size, from which the workflow's requests follow.

    python benchmarks/resources.py [compare] [sweep] [select] [certify] [--rows N ...]

Runs the workflow on one thread, and prints the most that each rule's logs say that it used. The
costs in demur.runner.graph must cover how that grows. The tables are synthetic. Their cells are
short, so that a megabyte is more work than in most real tables.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from harness import print_table
from large_compare import synthetic_table

from demur.catalogue import names_for
from demur.runner.bundle import HOME
from demur.settings.compare import GIVEN

USED = re.compile(r"^(\w+) used ([\d.]+) CPU seconds and (\d+) MB$", re.MULTILINE)
BASES = [name for name in names_for("compare") if name != GIVEN]
ONE_FOLD = [
    f"results/synthetic/compare/folds-0-0/scores/{method}.parquet"
    for method in (*BASES, "tcmnn", "sst-nb")
]
# These rules' cost does not depend on how well the methods were tuned.
UNTUNED = {"bases": ["nb"], "folds": 2, "inner_folds": 2, "n_neighbors": 1, "weight": 1}
IN_SERVICE = {"score": "table.csv", "service": {"decided": "table.csv", "renew": False}}
# These are the study's settings, the targets, and the rules that are measured by them.
RUNS = {
    "compare": (
        {"compare": {"bases": BASES, "folds_per_job": 1}},
        ONE_FOLD,
        "prepare plan_folds fit_base stack_meta_data score_ensembles score_transductive",
    ),
    "sweep": (
        {"compare": UNTUNED | {"folds_per_job": 1}},
        ["results/synthetic/compare/summary.csv"],
        "join_folds sweep_thresholds",
    ),
    "select": (
        {"select": {"runs": 1, "outer_folds": 2}},
        ["results/synthetic/select/parts/runs-0-0.json"],
        "select_runs",
    ),
    "certify": (
        {"certify": {}, **IN_SERVICE},
        ["scored", "service", "plans"],
        "divide race plan test explain menu split_table score_part join_parts audit_service",
    ),
}


def measure(run, rows, folder):
    own, targets, rules = RUNS[run]
    table = folder / "table.csv"
    synthetic_table(rows).replace("level ", "L", regex=True).to_csv(table, index=False)
    study = {"name": "synthetic", "data": table.name, "target": "outcome"} | own
    (folder / "study.yaml").write_text(yaml.safe_dump({"studies": [study]}), "utf-8")
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", HOME / "Snakefile"]
    command += ["--cores=1", "--quiet=all", "--configfile", "study.yaml"]
    subprocess.run(command, cwd=folder, check=True)
    for log in folder.glob("results/*/logs/**/*.log"):
        for rule, seconds, memory in USED.findall(log.read_text("utf-8")):
            if rule in rules.split():
                job = f"{rule} {log.stem}" if rule == "fit_base" else rule
                yield job, round(table.stat().st_size / 1e6, 2), float(seconds), int(memory)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(RUNS))
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 30_000, 100_000])
    options = parser.parse_args()
    jobs = []
    for run in options.runs:
        # The first is not counted, as it may compile kernels.
        for place, rows in enumerate([2_000, *options.rows]):
            with tempfile.TemporaryDirectory() as scratch:
                jobs += [job for job in measure(run, rows, Path(scratch)) if place]
    header = ["Job", "Table, MB", "CPU s", "Peak MB"]
    most = pd.DataFrame(jobs, columns=header).groupby(header[:2], as_index=False).max()
    print_table("What a job uses (synthetic tables)", header, most.itertuples(index=False))


if __name__ == "__main__":
    main()
