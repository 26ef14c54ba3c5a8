"""A query becomes one SELECT, in a transaction that is never committed."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from sqlalchemy import Connection, Engine, NullPool, create_engine, exc, inspect, make_url

from demur.errors import InputError, did_you_mean
from demur.settings.passwords import with_password
from demur.settings.sources import Query
from demur.tables.io.sql import by_value, postgres

_END = re.compile(r";(?:[\s;]|--[^\n']*)*+$")
_SECONDS_TO_WAIT = 60  # for a program that is writing to a SQLite file


def tables_of(query: Query, rows_for: Callable[[int], int], is_ordered: bool) -> Iterator[pa.Table]:
    """Give at least one table. `rows_for` tells how many rows of some width to hold at once.

    Ordered rows are sorted by all their cells, from the first column on, so no other order shows.
    """
    with _connected(query) as connection:
        reader = postgres if connection.dialect.name == "postgresql" else by_value
        select = _select_for(query, connection)
        yield from reader.tables_of(connection, select, rows_for, is_ordered)


@contextmanager
def _connected(query: Query) -> Iterator[Connection]:
    engine = _engine_for(query)
    try:
        with engine.connect() as connection:
            yield connection.execution_options(no_parameters=True)  # so that % and : stay text
    except (exc.DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
        hint = " Give it as PGPASSWORD or in ~/.pgpass." if "no password supplied" in cause else ""
        raise InputError(f"{cause}.{hint}") from None


def _engine_for(query: Query) -> Engine:
    if query.url.startswith("sqlite"):
        return _sqlite_engine(query.file)
    try:
        url = make_url(with_password(query.url))
    except (exc.ArgumentError, ValueError):  # whose messages may quote a password
        raise InputError("the URL is not like postgresql://user@host:5432/database.") from None
    kind = url.get_backend_name()
    try:
        if kind not in ("postgres", "postgresql"):
            return create_engine(url, poolclass=NullPool)
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            poolclass=NullPool,
            client_encoding="utf8",
            execution_options={"postgresql_readonly": True},
        )
    except exc.NoSuchModuleError:
        raise InputError(f"SQLAlchemy knows no database {url.drivername!r}.") from None
    except ImportError as error:
        remedy = "pip install 'demur[postgres]'" if kind.startswith("postgres") else error
        raise InputError(f"this database needs a driver ({remedy}).") from None
    except (exc.ArgumentError, TypeError, ValueError):
        raise InputError("the URL has an option that its driver does not take.") from None


def _sqlite_engine(file: str | None) -> Engine:
    if file is None:
        raise InputError("a SQLite URL is sqlite:///relative.db or sqlite:////absolute/file.db.")
    if not Path(file).is_file():
        raise InputError(f"there is no file {file!r}.")
    only_to_read = f"{Path(file).absolute().as_uri()}?mode=ro"
    return create_engine(
        "sqlite://",
        poolclass=NullPool,
        creator=lambda: sqlite3.connect(
            only_to_read, _SECONDS_TO_WAIT, uri=True, check_same_thread=False
        ),
    )


def _select_for(query: Query, connection: Connection) -> str:
    """A table that has just this name comes first, whatever the name looks like."""
    catalogue = inspect(connection)
    preparer = connection.dialect.identifier_preparer

    def selecting(*names: str) -> str:
        quoted = ".".join(map(preparer.quote_identifier, names))
        doubles = connection.dialect.paramstyle in ("format", "pyformat")
        return f"SELECT * FROM {quoted.replace('%%', '%') if doubles else quoted}"

    if catalogue.has_table(query.text):
        return selecting(query.text)
    if query.is_select:
        return _END.sub("", query.text)
    for spelling in (query.text, query.text.lower()):
        names = preparer.unformat_identifiers(spelling)
        if len(names) == 1 and catalogue.has_table(names[0]):
            return selecting(*names)
        in_schema = len(names) == 2 and names[0] in catalogue.get_schema_names()
        if in_schema and catalogue.has_table(names[1], names[0]):
            return selecting(*names)
    known = [*catalogue.get_table_names(), *catalogue.get_view_names()]
    hint = did_you_mean(query.text, known) if known else ""
    raise InputError(f"the query is neither a table's name nor a SELECT.{hint}")
