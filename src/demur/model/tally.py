"""A certificate's tally records what its model did with the rows of the evidence."""

from dataclasses import dataclass

from demur._core.serialization import stored

ClassName = str | int | float | bool


@stored("counts")
@dataclass(frozen=True)
class Counts:
    """These count some tested rows, the accepted ones among them, and the right ones of those."""

    rows: int
    accepted: int
    right: int


@stored("reading-counts")
@dataclass(frozen=True)
class ReadingCounts(Counts):
    """These count the rows that one reading takes."""

    reading: str


@stored("class-counts")
@dataclass(frozen=True)
class ClassCounts(Counts):
    """These count the rows of one true class, and its use as an answer."""

    name: ClassName
    answered: int
    """So many accepted rows, of any true class, have this answer."""
    threshold: float | None
    """This is the answer's lowest in any segment, or None where it is never accepted."""


@stored("cost-per-case")
@dataclass(frozen=True)
class CostPerCase:
    """This is the mean cost of a tested row under the model, and under the two plain rules."""

    model: float
    deferring_all: float
    accepting_all: float


@stored("tally")
@dataclass(frozen=True)
class Tally:
    """The tally tells what the model did with the rows of the evidence."""

    holdout_rows: int
    accepted: int
    errors: int
    accepted_share: float
    accepted_accuracy: float | None
    overall_accuracy: float | None
    majority_class: ClassName
    majority_accuracy: float | None
    unfamiliar: int
    classes: tuple[ClassCounts, ...]
    with_twin: Counts
    without_twin: Counts
    cost_per_case: CostPerCase | None
    accepted_share_interval: tuple[float, float] | None = None
    readings: tuple[ReadingCounts, ...] = ()
