"""A database is brought to the ledger's current format."""

from collections.abc import Callable

from sqlalchemy import Connection, inspect, select

from demur import __version__
from demur.errors import InputError, listed
from demur.ledger.schema import ledger, metadata

STEPS: list[Callable[[Connection], None]] = []
"""The first takes format 1 to format 2, and so on. All run in one transaction."""


def current_version() -> int:
    return 1 + len(STEPS)


def stored_version(connection: Connection) -> int | None:
    """Give None for a database that holds no ledger yet."""
    inspector = inspect(connection)
    if inspector.has_table(ledger.name):
        columns = [column["name"] for column in inspector.get_columns(ledger.name)]
        if "format_version" in columns:
            return connection.execute(select(ledger.c.format_version)).scalar_one()
    if taken := sorted(set(inspector.get_table_names()) & set(metadata.tables)):
        raise InputError(f"it has tables of its own named {listed(taken)}. Use another database.")
    return None


def migrate(connection: Connection) -> None:
    version = stored_version(connection)
    if version is None:
        metadata.create_all(connection, checkfirst=False)
        connection.execute(ledger.insert().values(format_version=current_version()))
        return
    if version > current_version():
        raise InputError(
            f"it has format {version}, and Demur {__version__} reads up to format "
            f"{current_version()}. Upgrade to a newer Demur."
        )
    for step in STEPS[version - 1 :]:
        step(connection)
    connection.execute(ledger.update().values(format_version=current_version()))
