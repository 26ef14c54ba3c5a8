# Threads, memory and time, from a table's size and the runs that benchmarks/resources.py measured.

import csv

from demur._core.threads import core_count

MEASURED = list(csv.DictReader((HOME / "workflow" / "measured.csv").read_text().splitlines()))
LIBRARY_MEGABYTES = 250
# For Snakemake's own processes in a submission, imports from a shared disk, and compiling.
SPARE_MEGABYTES, SPARE_MINUTES = 1000, 15
# For slower nodes, and tables of other shapes.
MEMORY_MARGIN, TIME_MARGIN = 2, 5


def megabytes_of(files):
    """About their size as CSV."""
    packed = (".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")
    return (
        sum(Path(f).stat().st_size * (6 if f.lower().endswith(packed) else 1) for f in files) / 1e6
    )


def table_megabytes(study):
    return megabytes_of(study.data)


def study_megabytes(wildcards):
    return table_megabytes(STUDIES[wildcards.study])


def measured_line(job, column, power=1):
    """Height at 0 and slope, over size ** power. No measured job lies above it."""
    rows = (row for row in MEASURED if row["job"] == job)
    points = sorted((float(row["table_mb"]) ** power, float(row[column])) for row in rows)
    if not points:  # a new rule must run before it can be measured
        return 0, 0
    *smaller, (large, high) = points
    slope = max(0, *((high - low) / (large - small) for small, low in smaller))
    return max(used - slope * size for size, used in points), slope


def expected_seconds(job, size, power=1):
    fixed, slope = measured_line(job, "cpu_seconds", power)
    return fixed + slope * size**power


def time_request(seconds, attempt):
    return int(SPARE_MINUTES + TIME_MARGIN * seconds / 60) * 2 ** (attempt - 1)


def once(wildcards, threads):
    return 1


def memory(job=None, size=study_megabytes, times=once):
    """For a rule that holds so many `times` a measured job's data. With no job, it holds none."""
    fixed, slope = measured_line(job, "peak_mb")

    def amount(wildcards, threads, attempt):
        data = slope * size(wildcards) * times(wildcards, threads) if job else 0
        peak = max(fixed, LIBRARY_MEGABYTES) + data
        return int(SPARE_MEGABYTES + MEMORY_MARGIN * peak) * 2 ** (attempt - 1)

    return amount


def minutes(job=None, size=study_megabytes, times=once, power=1):
    def amount(wildcards, threads, attempt):
        seconds = expected_seconds(job, size(wildcards), power) if job else 0
        return time_request(seconds * times(wildcards, threads), attempt)

    return amount


def speed_up(threads):
    """At worst, whole tasks leave half of the threads idle."""
    return (1 + threads) / 2


def usable(threads):
    """A job that claimed more threads than the machine has cores would only keep others waiting."""
    return min(threads, core_count()) if workflow.local_exec else threads


def threads_for(per_megabyte):
    """Up to 8, by the table's size. Small tables keep the cores busy with whole jobs."""
    return from_study(lambda study: usable(min(8, 1 + int(per_megabyte * table_megabytes(study)))))
