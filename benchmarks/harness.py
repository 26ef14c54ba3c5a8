"""What the benchmarks share: timing, and printing a result table."""

import subprocess
import sys
import time


def best_seconds(work, repeats=3, clock=time.perf_counter):
    """The quickest of several runs, after one that warms caches and compiles."""
    work()
    return min(timed(work, clock)[0] for _ in range(repeats))


def timed(work, clock=time.perf_counter):
    start = clock()
    result = work()
    return clock() - start, result


def spent(command, folder=None):
    """A command's CPU seconds, and the MiB of its largest process."""
    # Through a small process, since a child's peak starts at its parent's size.
    program = (
        "import resource, subprocess, sys;"
        "status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *command],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    status, seconds, peak = map(float, done.stdout.split())
    if status not in (0, 3, 4):
        sys.exit(done.stderr)
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def print_table(title, header, rows):
    """Markdown, ready for docs/performance.md. Rows are printed as they come."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
