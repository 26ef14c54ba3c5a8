"""The CPU time of the searches of a default `select` on 2,000 × 12, against another checkout.

The runs of a study are jobs that differ in their seeds alone, and in whether they have outer
folds. So one of each kind is timed, through Snakemake, and counted as often as the study has it.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import print_table, timed
from sklearn.datasets import make_classification

HERE = Path(__file__).parent.parent
RUNS = 10
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "DEMUR_THREADS"], "1")


def synthetic(classes, categories):
    X, y = make_classification(2000, 12, n_informative=7, n_classes=classes, random_state=1)
    table = pd.DataFrame(X).add_prefix("x")
    for column in table.columns[:categories]:
        table[column] = pd.qcut(table[column], 4, list("abcd"))
    return table.assign(y=y)


TABLES = {"numbers": (2, 0), "mixed": (3, 4)}


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def one_run(checkout, table, number, **settings):
    """Its CPU seconds, and each design's errors in its outer folds."""
    with tempfile.TemporaryDirectory() as name:
        folder, part = Path(name), f"results/s/select/parts/runs-{number}-{number}.json"
        table.to_csv(folder / "t.csv", index=False)
        study = {"name": "s", "data": "t.csv", "target": "y", "select": settings}
        (folder / "study.json").write_text(json.dumps({"studies": [study]}))

        def make(target):
            command = [sys.executable, "-m", "snakemake", target, "--cores", "1"]
            command += ["--snakefile", checkout / "Snakefile", "--configfile", "study.json"]
            environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(checkout / "src")}
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            if done.returncode:
                sys.exit(done.stderr.decode())

        make("results/s/prepared/table.json")
        seconds, _ = timed(lambda: make(part), children_seconds)
        (run,) = json.loads((folder / part).read_text())["runs"]
    return seconds, {d: [f["errors"] for f in r["outer_folds"]] for d, r in run["designs"].items()}


def study(checkout, table):
    """The seconds of a run with outer folds, those of the study, and the held-out errors."""
    # Runs that search next to nothing compile the kernels, and show which have outer folds.
    brief = {"generations": 0, "population": 1, "library": 0, "rounds": 0}
    tested = RUNS
    if not one_run(checkout, table, RUNS - 1, **brief)[1]["SB"]:
        tested = next(
            n for n in range(1, RUNS) if not one_run(checkout, table, n, **brief)[1]["SB"]
        )
    first, errors = one_run(checkout, table, 0)
    last = one_run(checkout, table, RUNS - 1)[0] if tested < RUNS else 0
    held_out = ", ".join(f"{100 * sum(errors[d]) / len(table):.2f}" for d in ("MCSS-3D", "greedy"))
    return first, tested * first + (RUNS - tested) * last, held_out


def compare(names, other):
    for name in names:
        own, theirs = (study(checkout, synthetic(*TABLES[name])) for checkout in (HERE, other))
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
