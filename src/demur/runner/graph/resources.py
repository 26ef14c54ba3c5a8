"""A job asks for threads, memory and time by the size of its table.

The costs are the steepest growth that benchmarks/resources.py saw on an AMD EPYC. A job of several
folds needs the time for each fold, and the memory for each that runs at once. In a group, Snakemake
adds the times of jobs that follow one another, and the memory of those that run side by side. The
search for neighbours is quadratic, so the group `base` asks for over a day from about 260 MB.
"""

from collections.abc import Callable
from dataclasses import dataclass

from demur._core.threads import core_count
from demur.runner.graph.project import Project, Wildcards
from demur.runner.graph.user_files import megabytes_of


@dataclass(frozen=True)
class Cost:
    """One megabyte of table costs a job this on one thread, as benchmarks/resources.py shows."""

    megabytes: float = 0
    seconds: float = 0
    power: int = 1
    """The time grows with this power of the size. It is 2 for a search for neighbours."""

    def seconds_for(self, size: float) -> float:
        return self.seconds * size**self.power


NOTHING = Cost()
ONE_PASS = Cost(megabytes=13, seconds=0.1)
NEIGHBOURS = Cost(megabytes=24, seconds=0.5, power=2)

# These cover Snakemake's own processes, the libraries, imports from a shared disk, and compiling.
_SPARE_MEGABYTES = 2000
_SPARE_MINUTES = 15
# These allow for slower nodes, and for tables of other shapes.
_MEMORY_MARGIN = 2
_TIME_MARGIN = 5

Size = Callable[[Wildcards], float]
Times = Callable[[Wildcards, int], float]
Request = Callable[[Wildcards, int, int], int]


def memory_request(megabytes: float, attempt: int) -> int:
    """Snakemake's `attempt` counts a job's tries, and each retry doubles the request."""
    return int(_SPARE_MEGABYTES + _MEMORY_MARGIN * megabytes) * 2 ** (attempt - 1)


def time_request(seconds: float, attempt: int) -> int:
    return int(_SPARE_MINUTES + _TIME_MARGIN * seconds / 60) * 2 ** (attempt - 1)


def speed_up(threads: int) -> float:
    """At worst, whole tasks leave half of the threads idle."""
    return (1 + threads) / 2


def _once(wildcards: Wildcards, threads: int) -> float:
    return 1


@dataclass(frozen=True)
class Requests:
    """A job has its cost so many `times`, for a `size` that is by default its study's table's."""

    project: Project
    runs_here: Callable[[], bool]

    def table_megabytes(self, wildcards: Wildcards) -> float:
        """A job that spans studies reads no table."""
        return megabytes_of(self.project.study(wildcards).sources) if wildcards.get("study") else 0

    def memory(
        self, cost: Cost = NOTHING, size: Size | None = None, times: Times = _once
    ) -> Request:
        def amount(wildcards: Wildcards, threads: int, attempt: int) -> int:
            megabytes = cost.megabytes * (size or self.table_megabytes)(wildcards)
            return memory_request(megabytes * times(wildcards, threads), attempt)

        return amount

    def minutes(
        self, cost: Cost = NOTHING, size: Size | None = None, times: Times = _once
    ) -> Request:
        def amount(wildcards: Wildcards, threads: int, attempt: int) -> int:
            seconds = cost.seconds_for((size or self.table_megabytes)(wildcards))
            return time_request(seconds * times(wildcards, threads), attempt)

        return amount

    def threads(self, per_megabyte: float) -> Callable[[Wildcards], int]:
        """Ask for up to 8. Small tables keep the cores busy with whole jobs."""
        return lambda wildcards: self.usable(
            min(8, 1 + int(per_megabyte * self.table_megabytes(wildcards)))
        )

    def usable(self, threads: int) -> int:
        """A job that claimed more threads than there are cores would only keep others waiting."""
        return min(threads, core_count()) if self.runs_here() else threads
