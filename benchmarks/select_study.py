"""The CPU time of the searches of a default `select` on 2,000 × 12, against another checkout.

The runs of a study are jobs that differ in their seeds alone, and in whether they have outer
folds. So one job of each kind is timed, and counted as often as the study has it. A job is the
checkout's own script in a new process, on one thread, with its kernels already compiled.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from harness import print_table, timed
from sklearn.datasets import make_classification

HERE = Path(__file__).parent.parent
RUNS = 10
TABLES = {"numbers": (2, 0), "mixed": (3, 4)}  # classes, and columns that are categories
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "DEMUR_THREADS"], "1")
JOB = """
import json, runpy, sys
class Names(dict):
    __getattr__ = dict.__getitem__
runpy.run_path(sys.argv[1], {"snakemake": json.loads(sys.argv[2], object_hook=Names)})
"""


def synthetic(classes, categories):
    X, y = make_classification(2000, 12, n_informative=7, n_classes=classes, random_state=1)
    table = pd.DataFrame(X).add_prefix("x")
    for column in table.columns[:categories]:
        table[column] = pd.qcut(table[column], 4, list("abcd"))
    return table.assign(y=y)


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def job(checkout, folder, script, **given):
    """Its CPU seconds."""
    snakemake = json.dumps({"rule": script, "log": ["log"], "wildcards": {}} | given)
    command = [sys.executable, "-c", JOB, checkout / "workflow/scripts" / script, snakemake]
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(checkout / "src")}
    run = partial(subprocess.run, command, cwd=folder, env=environment, capture_output=True)
    seconds, done = timed(run, children_seconds)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return seconds


def study(checkout, table, folder):
    """The seconds of a run with outer folds, those of the study, and that run's held-out errors."""
    table.to_csv(folder / "t.csv", index=False)
    files = {"cases": "cases.parquet", "table": "table.json"}
    params = {"files": ["t.csv"], "settings": {"target": "y"}, "checksums": [None]}
    job(checkout, folder, "prepare.py", output=files | {"checksums": "sums.json"}, params=params)

    def runs(first, last, **settings):
        given = {"input": files, "output": {"part": "part.json"}}
        given |= {"params": {"settings": settings, "seed": 0}}
        given |= {"wildcards": {"first": first, "last": last}}
        seconds = job(checkout, folder, "select_runs.py", **given)
        return seconds, [
            r["designs"] for r in json.loads((folder / "part.json").read_text())["runs"]
        ]

    # Runs that search next to nothing compile the kernels, and show which have outer folds.
    _, brief = runs(0, RUNS - 1, generations=0, population=1, library=0, rounds=0, outer_folds=2)
    tested = sum(bool(run["SB"]["outer_folds"]) for run in brief)
    first, (designs,) = runs(0, 0)
    last = runs(RUNS - 1, RUNS - 1)[0] if tested < RUNS else 0
    errors = [sum(f["errors"] for f in designs[d]["outer_folds"]) for d in ("MCSS-3D", "greedy")]
    held_out = ", ".join(f"{100 * count / len(table):.2f}" for count in errors)
    return first, tested * first + (RUNS - tested) * last, held_out


def compare(names, other):
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            own, theirs = (study(c, synthetic(*TABLES[name]), Path(folder)) for c in (HERE, other))
        cells = [
            f"{a:,.0f} / {b:,.0f} = {a / b:.2f}" for a, b in zip(own[:2], theirs, strict=False)
        ]
        yield f"{name} (synthetic)", *cells, own[2], theirs[2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, required=True, help="another version's checkout")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["numbers"])
    options = parser.parse_args()
    header = ["Table", "A run with outer folds, CPU s", "The study, CPU s"]
    header += ["Held-out error of MCSS-3D, greedy (%)", "The other's"]
    print_table("A default select", header, compare(options.tables, options.against.resolve()))
