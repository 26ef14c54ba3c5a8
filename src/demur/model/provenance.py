"""A certificate's provenance records how its model was made."""

from dataclasses import dataclass, field

from demur._core.serialization import stored
from demur.settings.table import FileSettings
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.parsing.columns import Kind

# The settings do not mark themselves, as the command reads them before it imports NumPy.
stored("file-settings")(FileSettings)


@stored("column-kind")
@dataclass(frozen=True)
class ColumnKind:
    """This tells how the model reads a column, and why."""

    name: str
    kind: Kind
    reason: str


@stored("giveaway")
@dataclass(frozen=True)
class Giveaway:
    """A giveaway is a column, or a pair, that alone all but settles the target."""

    columns: tuple[str, ...]
    accuracy: float
    """A tree on these columns alone has this accuracy in cross-validation."""
    removed: float
    """That tree removes this share of the majority rule's errors."""


@stored("unlabelled")
@dataclass(frozen=True)
class Unlabelled:
    """This counts the rows without a class, and names the columns in which they differ."""

    rows: int
    columns: tuple[str, ...]


@stored("lineage")
@dataclass(frozen=True)
class Lineage:
    """The lineage tells where a renewed model comes from. It holds nothing of single cases."""

    ancestors: tuple[str, ...]
    """These are the ids of the models that it follows, the oldest first."""
    past_rows: int
    service_rows: int
    tested_rows: int
    without_outcome: int
    sample: str
    """This names the record of the rows that the renewal used."""


@stored("provenance")
@dataclass(frozen=True)
class Provenance:
    """The provenance describes the table behind a model, and how the model was made from it."""

    method: str
    """This method gives the answers."""
    score: str
    """The reliability is this score: `credibility`, `confidence` or `margin`."""
    target: str
    """The model predicts this column."""
    group: str | None
    """This column names the groups."""
    given: tuple[str, ...]
    """These columns hold a source's answers."""
    columns: tuple[ColumnKind, ...]
    """This tells how the model reads each column, and why."""
    giveaways: tuple[Giveaway, ...]
    """These columns alone all but settle the target."""
    unit: str
    """This is the word for what the test counts."""
    training_rows: int
    """The model learnt from so many rows."""
    repeated_records: int
    """So many rows repeat an earlier one."""
    holds_training_rows: bool
    """This tells whether the model file holds its training rows."""
    shortfall: str | None
    """Where the table is too small for the promise, this sentence says so."""
    seed: int
    """This seed fixed every random choice."""
    demur_version: str
    """This version made the model."""
    earlier_attempts: int = 0
    """So many other settings were tried on these rows in this folder."""
    evidence: str = "holdout"
    """This is `holdout` or `cross`."""
    holdout: float = 0.3
    """The model did not learn from this share of the rows."""
    segments: tuple[str, ...] = ()
    """These are the values of the `segment` column."""
    id: str | None = None
    """This column names a case."""
    time: str | None = None
    """This column tells when a case came."""
    is_time_found: bool = False
    """The date was not named as `time`, but its later rows are harder."""
    repeats: str = "auto"
    """This is `natural` or `copies`, as set or as the table showed, or `auto` for both."""
    unlabelled: Unlabelled | None = None
    """This is None unless the rows without a class differ from the others."""
    table: str | None = None
    """This is the table's place in the folder of attempts."""
    telling_texts: tuple[str, ...] = ()
    """These columns of free text tell much about the classes."""
    encoder: SentenceEncoder | None = None
    """This names any sentence encoder, and tells how it is used."""
    reading: FileSettings = field(default_factory=FileSettings)
    """These settings were given for the table's file."""
    period: tuple[str, str] | None = None
    """Where the time is a date, these are the first and the last day of the tested rows."""
    lineage: Lineage | None = None
    """This tells where a renewed model comes from."""
