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


@stored("value-tally")
@dataclass(frozen=True)
class ValueTally:
    """These sum the value column over the tested rows."""

    column: str
    limits: tuple[float, ...]
    """In each segment, dearer cases go to a person."""
    total: float
    accepted: float
    errors: float
    accepted_share: float
    accepted_accuracy: float | None
    above_limit: float
    rows_above_limit: int


@stored("tally")
@dataclass(frozen=True)
class Tally:
    """The tally tells what the model did with the rows of the evidence."""

    holdout_rows: int
    """So many rows were tested. Under cross-fitting that is all of them."""
    accepted: int
    """So many of the tested rows were accepted."""
    errors: int
    """So many of the accepted rows were wrong."""
    accepted_share: float
    """This share of the tested rows was accepted."""
    accepted_accuracy: float | None
    """This share of the accepted rows was right."""
    overall_accuracy: float | None
    """The model has this accuracy if it defers nothing."""
    majority_class: ClassName
    """This is the largest class."""
    majority_accuracy: float | None
    """Always answering the largest class has this accuracy."""
    unfamiliar: int
    """So many tested rows were deferred whatever their reliability, and not as too dear."""
    classes: tuple[ClassCounts, ...]
    """These are the counts for each true class."""
    with_twin: Counts
    """These count the tested rows that have an identical training row."""
    without_twin: Counts
    """These count the other tested rows."""
    cost_per_case: CostPerCase | None
    """With `costs`, this is the mean cost of a tested row."""
    accepted_share_interval: tuple[float, float] | None = None
    """This is the interval of the accepted share, at the confidence level."""
    readings: tuple[ReadingCounts, ...] = ()
    """Groups and repeated rows can be counted in several ways, and each has its counts here. The
    other keys use the one that counts cases and accepts the smallest share."""
    value: ValueTally | None = None
    """With `value`, this has its `column` and each segment's limit in `limits`. It sums the tested
    rows' values in `total`, `accepted`, `errors` and `above_limit`, and has the `accepted_share`,
    the `accepted_accuracy` and the `rows_above_limit`."""
