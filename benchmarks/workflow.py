"""The CPU time of a cold run of the workflow, against the same computation in one process.

    python benchmarks/workflow.py [--config FILE] [--cores N]

Snakemake keeps each job's script, with its inputs and parameters written in. One process then runs
those very scripts in order, in an empty folder, and must write the same bytes. Both sides load
compiled kernels from Numba's cache, which an untimed run fills first.
"""

import argparse
import filecmp
import logging
import os
import resource
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import print_table

from demur.runner.bundle import BUNDLED_CONFIG, HOME
from demur.runner.forks import ONE_THREAD


def cpu_seconds(command, folder):
    """Count those of a command and all the processes that it starts."""

    def so_far():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = so_far()
    environment = os.environ | ONE_THREAD
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return so_far() - start


def kept_scripts(folder):
    """List them as their jobs started, so that each comes after those that it reads from."""
    return sorted(folder.glob(".snakemake/scripts/*.py"), key=lambda file: file.stat().st_mtime_ns)


def replay(folder):
    for script in kept_scripts(folder):
        runpy.run_path(str(script), run_name="__main__")
        logging.getLogger("demur").handlers.clear()


def result_files(folder):
    """Leave out the logs, and the hidden files that a run writes as it starts."""
    files = [*folder.glob("results/[!.]*"), *folder.glob("results/[!.]*/**/*")]
    return [file.relative_to(folder) for file in files if file.is_file() and file.suffix != ".log"]


def measure(config, cores, scratch):
    warming = scratch / "warming"
    by_jobs = scratch / "jobs"
    in_one = scratch / "one"
    command = [sys.executable, "-m", "snakemake", "--snakefile", HOME / "Snakefile"]
    command += ["--cores", cores, "--skip-script-cleanup", "--configfile", config]
    for folder in (warming, by_jobs):
        folder.mkdir()
        workflow = cpu_seconds(command, folder)

    shutil.copytree(by_jobs, in_one)
    results = result_files(by_jobs)
    for file in results:
        (in_one / file).unlink()
    process = cpu_seconds([sys.executable, Path(__file__).resolve(), "--replay", by_jobs], in_one)

    _, differing, missing = filecmp.cmpfiles(by_jobs, in_one, results, shallow=False)
    if differing or missing:
        sys.exit(f"The two runs differ in {', '.join(map(str, differing + missing))}")
    jobs = len(kept_scripts(by_jobs))
    return jobs, len(results), f"{workflow:.1f}", f"{process:.1f}", f"{workflow / process:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=BUNDLED_CONFIG)
    parser.add_argument("--cores", default="8")
    parser.add_argument("--replay", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.replay:
        replay(options.replay)
        return
    with tempfile.TemporaryDirectory() as scratch:
        row = measure(options.config.resolve(), options.cores, Path(scratch))
    header = ["Jobs", "Equal files", "Workflow, CPU s", "One process, CPU s", "Ratio (≤ 1.4)"]
    print_table("The workflow's overhead", header, [row])


if __name__ == "__main__":
    main()
