"""These tables are a stored format: a change needs a step in `migrations.py`.

The comments on the tables and columns make up the reference page.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

_NUMBER = BigInteger().with_variant(Integer, "sqlite")  # where only INTEGER is the row's own key
_ID = Text().with_variant(Text(collation="C"), "postgresql")  # ordered as Python orders text


def _number() -> Column[int]:
    """Rows are numbered in the order of their commits, under the lock that all writers take."""
    return Column("number", _NUMBER, primary_key=True, autoincrement=False)


def _decision(**options: bool) -> Column[int]:
    return Column("decision", _NUMBER, ForeignKey("decisions.number"), **options)  # type: ignore[arg-type]


ledger = Table(
    "ledger",
    metadata,
    Column("format_version", Integer, nullable=False),
    comment="This has the version of the stored format.",
)

models = Table(
    "models",
    metadata,
    Column("model_id", Text, primary_key=True),
    Column("added_at", DateTime, nullable=False),
    Column("target", Text),
    Column("checksum", Text, comment="This covers its content."),
    Column("file", LargeBinary, comment="This is null if only a decided file names it."),
    comment="These are the models that the ledger knows.",
)

promotions = Table(
    "promotions",
    metadata,
    _number(),
    Column("model_id", ForeignKey("models.model_id"), nullable=False),
    Column("promoted_at", DateTime, nullable=False),
    Column("promoted_by", Text, nullable=False),
    comment="The model that was promoted last is in force.",
)

classes = Table(
    "classes",
    metadata,
    _number(),
    Column("name", Text, nullable=False),
    comment="These outcomes may be given.",
)

batches = Table(
    "batches",
    metadata,
    _number(),
    Column("model_id", ForeignKey("models.model_id"), nullable=False),
    Column("day", Date),
    Column("origin", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("sample_rate", Double, nullable=False),
    Column("id_column", Text),
    Column("time_column", Text),
    Column("conventions", Text, nullable=False),
    Column("is_sorted", Boolean, nullable=False, comment="Its file was sorted."),
    Column("added_at", DateTime, nullable=False),
    Column("cases", BigInteger, nullable=False),
    Column("accepted", BigInteger, nullable=False),
    Column("counts", JSON(none_as_null=True), comment="An audit finds moves by these."),
    Index("batches_by_day", "model_id", "day"),
    comment="A batch holds the decisions of one model, day and source.",
)

decisions = Table(
    "decisions",
    metadata,
    _number(),
    Column("decision_id", _ID, nullable=False, unique=True, comment="This is Demur's id."),
    Column("batch", ForeignKey("batches.number"), nullable=False),
    Column("model_id", Text, nullable=False),
    Column("decided_at", DateTime),
    Column("position", Double, comment="This stood for the time in a decided file."),
    Column("case_id", _ID, comment="This is the user's id."),
    Column("prediction", Text, nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("reason_code", Text),
    Column("reliability", Double),
    Column("sample_rate", Double, nullable=False, comment="It had this chance of being drawn."),
    Column("in_sample", Boolean, nullable=False, comment="If accepted too, it is a spot check."),
    Column("waiting", Boolean, nullable=False, comment="It is in the queue."),
    Column("waits_for", Integer, comment="It waits for this stage of a cascade."),
    Column("latest_outcome", _NUMBER, comment="This numbers the outcome that counts."),
    Column("segment", Integer, nullable=False, comment="This is its place in the certificate."),
    Column("value", Double, comment="With `value`, this is its amount, which erasing keeps."),
    Column("contents", BigInteger, nullable=False, comment="This is a hash of its cells."),
    Column("unit", BigInteger, comment="This is a hash of any group."),
    Column("cells", Text, comment="This is a JSON object of texts, or null once erased."),
    comment="Each decision is recorded once.",
)

outcomes = Table(
    "outcomes",
    metadata,
    _number(),
    _decision(nullable=False, index=True),
    Column(
        "kind",
        Text,
        nullable=False,
        comment="This is `class`, `none of these`, `cannot tell`, or after an undo `withdrawn`.",
    ),
    Column("outcome", Text, comment="This is the class."),
    Column("observed", Boolean, nullable=False, comment="Such outcomes come for every case."),
    Column("given_by", Text, nullable=False),
    Column("given_at", DateTime),
    Column("recorded_at", DateTime, nullable=False),
    Column("file", Text),
    Column("browser", Text),
    comment="An outcome is never overwritten. A correction is a further one.",
)

renewals = Table(
    "renewals",
    metadata,
    _number(),
    Column("sample", Text, nullable=False, unique=True),
    Column("recorded_at", DateTime, nullable=False),
    Column("model_id", ForeignKey("models.model_id"), comment="This one was in force."),
    Column("new_model_id", ForeignKey("models.model_id")),
    Column("used_rows", LargeBinary, nullable=False, comment="These are their hashes."),
    comment="Each sample that a renewal opened is spent.",
)

tested = Table(
    "tested",
    metadata,
    _decision(primary_key=True, autoincrement=False),
    Column("renewal", ForeignKey("renewals.number"), nullable=False),
    comment="A renewal was tested on these decisions.",
)

holds = Table(
    "holds",
    metadata,
    _decision(primary_key=True, autoincrement=False),
    Column("browser", Text, nullable=False, unique=True),
    Column("held_until", DateTime, nullable=False),
    comment="A reviewer's browser has these decisions open.",
)

skips = Table(
    "skips",
    metadata,
    Column("browser", Text, primary_key=True),
    _decision(primary_key=True),
    comment="A reviewer's browser skipped these decisions.",
)

labelling = Table(
    "labelling",
    metadata,
    Column("checksum", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("class_values", JSON, nullable=False, comment="These are the caller's own."),
    Column("rounds", Integer, nullable=False),
    Column("latest_round", LargeBinary, comment="This holds NumPy arrays."),
    Column("written", Text, comment="This is the latest output's checksum."),
    comment="This table is being labelled. Each record that is asked is a decision, whose "
    "`contents` is its number.",
)

# A partial index serves only a query that has its very condition.
IS_WAITING = decisions.c.waiting.is_(True)
IS_IN_SAMPLE = decisions.c.in_sample.is_(True)
WAITS_FOR_A_SOURCE = decisions.c.waits_for.is_not(None)
QUEUE_ORDER = decisions.c.in_sample.desc(), decisions.c.decided_at, decisions.c.number
WITH_OUTCOMES = decisions.outerjoin(outcomes, outcomes.c.number == decisions.c.latest_outcome)

for _name, _columns, _rows in (
    ("queue", QUEUE_ORDER, IS_WAITING),
    ("sample", [decisions.c.model_id], IS_IN_SAMPLE),
    ("decisions_to_complete", [decisions.c.contents], WAITS_FOR_A_SOURCE),
    ("decisions_by_case", [decisions.c.case_id], decisions.c.case_id.is_not(None)),
    ("decisions_by_unit", [decisions.c.unit], decisions.c.unit.is_not(None)),
    (
        "outcomes_by_browser",
        [outcomes.c.browser, outcomes.c.number],
        outcomes.c.browser.is_not(None),
    ),
):
    Index(_name, *_columns, sqlite_where=_rows, postgresql_where=_rows)
