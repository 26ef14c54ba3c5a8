"""These tables are a stored format: a change needs a step in `migrations.py`.

docs/ledger.md tells what each column means.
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


ledger = Table("ledger", metadata, Column("format_version", Integer, nullable=False))

models = Table(
    "models",
    metadata,
    Column("model_id", Text, primary_key=True),
    Column("added_at", DateTime, nullable=False),
    Column("target", Text),
    Column("checksum", Text),
    Column("file", LargeBinary),
)

promotions = Table(
    "promotions",
    metadata,
    _number(),
    Column("model_id", ForeignKey("models.model_id"), nullable=False),
    Column("promoted_at", DateTime, nullable=False),
    Column("promoted_by", Text, nullable=False),
)

classes = Table("classes", metadata, _number(), Column("name", Text, nullable=False))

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
    Column("is_sorted", Boolean, nullable=False),
    Column("added_at", DateTime, nullable=False),
    Column("cases", BigInteger, nullable=False),
    Column("accepted", BigInteger, nullable=False),
    Column("counts", JSON(none_as_null=True)),
    Index("batches_by_day", "model_id", "day"),
)

decisions = Table(
    "decisions",
    metadata,
    _number(),
    Column("decision_id", _ID, nullable=False, unique=True),
    Column("batch", ForeignKey("batches.number"), nullable=False),
    Column("model_id", Text, nullable=False),
    Column("decided_at", DateTime),
    Column("position", Double),
    Column("case_id", _ID),
    Column("prediction", Text, nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("reason_code", Text),
    Column("reliability", Double),
    Column("sample_rate", Double, nullable=False),
    Column("in_sample", Boolean, nullable=False),
    Column("waiting", Boolean, nullable=False),
    Column("latest_outcome", _NUMBER),
    Column("segment", Integer, nullable=False),
    Column("contents", BigInteger, nullable=False),
    Column("unit", BigInteger),
    Column("cells", Text),
)

outcomes = Table(
    "outcomes",
    metadata,
    _number(),
    _decision(nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("outcome", Text),
    Column("observed", Boolean, nullable=False),
    Column("given_by", Text, nullable=False),
    Column("given_at", DateTime),
    Column("recorded_at", DateTime, nullable=False),
    Column("file", Text),
    Column("browser", Text),
)

renewals = Table(
    "renewals",
    metadata,
    _number(),
    Column("sample", Text, nullable=False, unique=True),
    Column("recorded_at", DateTime, nullable=False),
    Column("model_id", ForeignKey("models.model_id")),
    Column("new_model_id", ForeignKey("models.model_id")),
    Column("used_rows", LargeBinary, nullable=False),
)

tested = Table(
    "tested",
    metadata,
    _decision(primary_key=True, autoincrement=False),
    Column("renewal", ForeignKey("renewals.number"), nullable=False),
)

holds = Table(
    "holds",
    metadata,
    _decision(primary_key=True, autoincrement=False),
    Column("browser", Text, nullable=False, unique=True),
    Column("held_until", DateTime, nullable=False),
)

skips = Table(
    "skips", metadata, Column("browser", Text, primary_key=True), _decision(primary_key=True)
)

labelling = Table(
    "labelling",
    metadata,
    Column("checksum", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("class_values", JSON, nullable=False),
    Column("rounds", Integer, nullable=False),
    Column("latest_round", LargeBinary),
    Column("written", Text),
)

# A partial index serves only a query that has its very condition.
IS_WAITING = decisions.c.waiting.is_(True)
IS_IN_SAMPLE = decisions.c.in_sample.is_(True)
QUEUE_ORDER = decisions.c.in_sample.desc(), decisions.c.decided_at, decisions.c.number
WITH_OUTCOMES = decisions.outerjoin(outcomes, outcomes.c.number == decisions.c.latest_outcome)

for _name, _columns, _rows in (
    ("queue", QUEUE_ORDER, IS_WAITING),
    ("sample", [decisions.c.model_id], IS_IN_SAMPLE),
    ("decisions_by_case", [decisions.c.case_id], decisions.c.case_id.is_not(None)),
    ("decisions_by_unit", [decisions.c.unit], decisions.c.unit.is_not(None)),
    (
        "outcomes_by_browser",
        [outcomes.c.browser, outcomes.c.number],
        outcomes.c.browser.is_not(None),
    ),
):
    Index(_name, *_columns, sqlite_where=_rows, postgresql_where=_rows)
