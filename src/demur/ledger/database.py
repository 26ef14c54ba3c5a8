"""A ledger's database is opened here, and gives its transactions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, exc, make_url

from demur._core.files import PathLike
from demur.errors import InputError
from demur.ledger import migrations
from demur.settings.sources import is_database_url

# Writers take turns, so that each sees all that came before. A reader sees one moment throughout.
_BEGIN_WRITING = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(4357)"}
_BEGIN_READING = {
    "sqlite": "BEGIN",
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
}
_HOW_TO_BEGIN = "Begin one with a model file and predict, serve or promote."
_SECONDS_TO_WAIT = 300  # for another writer, such as the import of a large file


class DatabaseError(OSError):
    """The database failed, and the transaction was not committed."""


class Database:
    def __init__(self, location: PathLike, create: bool = True, is_lasting: bool = True) -> None:
        url = _url_of(os.fspath(location))
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = str(url.database if self.is_sqlite else url.set(query={}))
        """This is for messages, and holds no password."""
        self._turn = Lock()
        self.is_lasting = is_lasting
        if self.is_sqlite and create:
            Path(self.name).parent.mkdir(parents=True, exist_ok=True)
        elif self.is_sqlite and not Path(self.name).exists():
            raise InputError(f"There is no ledger {self.name!r}. {_HOW_TO_BEGIN}")
        try:
            self._engine = create_engine(
                url, hide_parameters=True, pool_pre_ping=not self.is_sqlite
            )
        except (ImportError, exc.NoSuchModuleError):
            raise InputError("PostgreSQL needs a driver: pip install 'demur[postgres]'") from None
        if self.is_sqlite:
            event.listen(self._engine, "connect", self._set_up_sqlite)
        try:
            self._bring_up_to_date(create)
        except (DatabaseError, InputError) as error:
            self.close()
            cause = str(error).removeprefix(self._failure)
            raise InputError(f"Cannot open the ledger {self.name!r}: {cause}") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connected() as connection, connection.begin():
            connection.exec_driver_sql(_BEGIN_READING[connection.dialect.name])
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All that is written is on disk when the block ends, or else none of it."""
        with self._turn, self._connected() as connection, connection.begin():
            connection.exec_driver_sql(_BEGIN_WRITING[connection.dialect.name])
            yield connection

    def flush(self) -> None:
        """Empty SQLite's log, which may still hold what was erased."""
        if self.is_sqlite:
            self._outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    @property
    def _failure(self) -> str:
        return f"The ledger {self.name!r} failed: "

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise DatabaseError(f"{self._failure}{cause}.") from None

    def _bring_up_to_date(self, create: bool) -> None:
        with self.reading() as connection:
            version = migrations.stored_version(connection)
        if version == migrations.current_version():
            return
        if version is None and not create:
            raise InputError(f"it holds no ledger. {_HOW_TO_BEGIN}")
        with self.writing() as connection:
            migrations.migrate(connection)
        if self.is_sqlite and self.is_lasting:  # so that readers and the writer never wait
            self._outside_transaction("PRAGMA journal_mode = WAL")

    def _outside_transaction(self, statement: str) -> None:
        with self._connected() as connection:
            connection.exec_driver_sql(statement)

    def _set_up_sqlite(self, connection: Any, _: Any) -> None:
        connection.isolation_level = None  # or the driver would begin transactions by itself
        connection.execute(f"PRAGMA busy_timeout = {1000 * _SECONDS_TO_WAIT}")
        connection.execute(f"PRAGMA synchronous = {'FULL' if self.is_lasting else 'OFF'}")
        connection.execute("PRAGMA page_size = 16384")  # for a new file
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA cache_size = -32000")  # in kB


def _url_of(location: str) -> URL:
    if not is_database_url(location):
        return URL.create("sqlite", database=str(Path(location).absolute()))
    try:
        url = make_url(location)
    except (exc.ArgumentError, ValueError):  # whose messages may quote a password
        url = URL.create("unreadable")
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    is_file = url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:")
    is_server = url.get_backend_name() == "postgresql" and "@" not in (url.host or "")
    if not (is_file or is_server):
        raise InputError(
            "A ledger is a file's path, or a URL such as postgresql://user@host/database. In a "
            "password, write @ as %40."
        )
    return url
