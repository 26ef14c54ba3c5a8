"""The commands on synthetic tables of 20 columns: start-up, and small and large inputs.

    python benchmarks/commands.py [--rows 10000 100000 1000000]

Memory is the peak of the resident sizes of the command and all its processes, added up.
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import best_seconds, print_table
from large_compare import synthetic_table

import demur

DEMUR = [sys.executable, "-m", "demur"]


def measured(command, folder):
    """Seconds, and MiB."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, cwd=folder, stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        if process.returncode not in (0, 3):
            output.seek(0)
            sys.exit(output.read())
    return f"{time.perf_counter() - start:,.1f} s, {peak / 2**20:,.0f} MiB"


def by_size(sizes, folder):
    for rows in sizes:
        synthetic_table(rows, n_numbers=14).to_csv(folder / f"{rows}.csv", index=False)
        run = measured([*DEMUR, "run", f"{rows}.csv", "--target", "outcome"], folder)
        # One model throughout, so that the rows alone differ.
        model_and_table = f"results/{sizes[0]}/model.demur", f"{rows}.csv"
        others = (
            measured([*DEMUR, command, *model_and_table, *flags], folder)
            for command, *flags in [
                ("predict", "--output", "decided.csv"),
                ("explain", "--row", "0", "--cases", f"{rows}.csv"),
                ("audit",),
            ]
        )
        files = (folder / "results" / str(rows) / name for name in ("model.demur", "report.html"))
        yield f"{rows:,}", run, *others, *(f"{file.stat().st_size / 1e6:.2f}" for file in files)


def start_up(model, folder):
    def seconds(command):
        return best_seconds(lambda: subprocess.run(command, capture_output=True, check=True), 5)

    synthetic_table(1, n_numbers=14).to_csv(folder / "one.csv", index=False)
    imports = seconds([sys.executable, "-c", "import pandas, sklearn.ensemble"])
    commands = {"--help": ["--help"], "predict, one row": ["predict", model, folder / "one.csv"]}
    for name, arguments in commands.items():
        ours = seconds([*DEMUR, *arguments])
        yield f"demur {name}", f"{ours:.2f}", f"{imports:.2f}", f"{ours / imports:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    sizes = parser.parse_args().rows
    compileall.compile_dir(Path(demur.__file__).parent, quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        header = ["Rows", "run", "predict", "explain", "audit", "Model, MB", "Report, MB"]
        print_table("The commands by table size (synthetic)", header, by_size(sizes, folder))
        header = ["Command", "Seconds", "import pandas, sklearn.ensemble", "Ratio"]
        print_table(
            "Start-up", header, start_up(folder / f"results/{sizes[0]}/model.demur", folder)
        )


if __name__ == "__main__":
    main()
