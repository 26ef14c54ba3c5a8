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
    score: str
    target: str
    group: str | None
    given: tuple[str, ...]
    columns: tuple[ColumnKind, ...]
    giveaways: tuple[Giveaway, ...]
    unit: str
    training_rows: int
    repeated_records: int
    holds_training_rows: bool
    shortfall: str | None
    seed: int
    demur_version: str
    earlier_attempts: int = 0
    evidence: str = "holdout"
    holdout: float = 0.3
    """The model did not learn from this share of the rows."""
    segments: tuple[str, ...] = ()
    id: str | None = None
    time: str | None = None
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
    reading: FileSettings = field(default_factory=FileSettings)
    """These settings were given for the table's file."""
    period: tuple[str, str] | None = None
    """Where the time is a date, these are the first and the last day of the tested rows."""
    lineage: Lineage | None = None
