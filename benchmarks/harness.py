"""What the benchmarks share: timing, and printing a result table."""

import time


def best_seconds(work, repeats=3, clock=time.perf_counter):
    """The quickest of several runs, after one that warms caches and compiles."""
    work()
    return min(timed(work, clock)[0] for _ in range(repeats))


def timed(work, clock=time.perf_counter):
    start = clock()
    result = work()
    return clock() - start, result


def print_table(title, header, rows):
    """Markdown, ready for docs/performance.md. Rows are printed as they come."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
