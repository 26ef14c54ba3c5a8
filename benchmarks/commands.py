"""The commands on synthetic tables of 20 columns, and `run` against another version's.

    python benchmarks/commands.py [--rows 10000 1000000] [--against PYTHON]

Memory is the peak, over the command and all its processes, of the sum of their proportional set
sizes, which counts shared pages once. That needs Linux. Each version first runs on a small table,
to compile its kernels.
"""

import argparse
import compileall
import resource
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import print_table
from large_compare import synthetic_table

from demur.runner.bundle import HOME

DEMUR = [sys.executable, "-m", "demur"]
WARMING_ROWS = 7_000  # enough for a hold-out


def cpu_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measured(command, folder):
    """Give the seconds by the clock, the CPU seconds, and the MiB."""
    start = time.perf_counter()
    spent = cpu_seconds()
    peak = 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        if process.returncode not in (0, 3):
            output.seek(0)
            sys.exit(output.read())
    return time.perf_counter() - start, cpu_seconds() - spent, peak / 2**20


def shown(figures):
    return "{:,.1f} s, {:,.1f} CPU s, {:,.0f} MiB".format(*figures)


def runs(rows, folder, pythons):
    synthetic_table(rows, n_numbers=14).to_csv(folder / f"{rows}.csv", index=False)
    command = ["-m", "demur", "run", f"{rows}.csv", "--target", "outcome", "--dir"]
    return [measured([python, *command, name], folder) for name, python in pythons.items()]


def by_size(sizes, folder, pythons):
    for rows in sizes:
        ours, *theirs = runs(rows, folder, pythons)
        against = [shown(theirs[0]), f"{ours[1] / theirs[0][1]:.2f}"] if theirs else ["", ""]
        # One model throughout, so that the rows alone differ.
        model = f"this/results/{sizes[0]}/model.demur"
        table = f"{rows}.csv"
        explain = measured([*DEMUR, "explain", model, table, "--row=0", "--cases", table], folder)
        files = (folder / f"this/results/{rows}/{name}" for name in ("model.demur", "report.html"))
        megabytes = (f"{file.stat().st_size / 1e6:.2f}" for file in files)
        yield f"{rows:,}", shown(ours), *against, shown(explain), *megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--against", metavar="PYTHON", help="with another version installed")
    options = parser.parse_args()
    pythons = {"this": sys.executable} | ({"other": options.against} if options.against else {})
    compileall.compile_dir(HOME / "src", quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as scratch:
        runs(WARMING_ROWS, Path(scratch), pythons)
        header = ["Rows", "run", "The other's", "CPU ratio", "explain", "Model, MB", "Report, MB"]
        rows = by_size(options.rows, Path(scratch), pythons)
        print_table("The commands by table size (synthetic)", header, rows)


if __name__ == "__main__":
    main()
