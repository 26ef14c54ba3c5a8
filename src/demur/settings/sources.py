"""A table comes from a file, a folder, standard input, or a query of a database."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, Discriminator, Tag

from demur._core.files import PathLike
from demur.errors import InputError, counted
from demur.settings.base import OneOrMore, Section
from demur.settings.downloads import is_url
from demur.settings.passwords import without_password

STANDARD_INPUT = "-"
SNAPSHOTS = "results/.snapshots"
SNAPSHOT = SNAPSHOTS + "/{key}/{name}.parquet"
_SQLITE = re.compile(r"sqlite(?:\+\w+)?:///([^?]+)")
_SELECT = re.compile(r"(?is)(?:[\s(]|--[^\n]*\n|/\*.*?\*/)*+(?:select|with|values|table)\b.")


@dataclass(frozen=True, repr=False)
class Query:
    """These are some rows of a database. Only `url` may hold a password."""

    url: str
    text: str
    """This is a table's name, or a SELECT."""

    def __str__(self) -> str:
        return f"{' '.join(self.text.split())} from {without_password(self.url)}"

    @property
    def is_select(self) -> bool:
        return bool(_SELECT.match(self.text))

    @property
    def states_order(self) -> bool:
        return bool(re.search(r"(?is)\border\s+by\b(?:[^()]|\([^()]*\))*$", self.text))

    @property
    def file(self) -> str | None:
        return sqlite_file(self.url)

    @property
    def name(self) -> str:
        """Name the rows after their table, or after the first that a SELECT reads.

        >>> Query("sqlite:///a.db", 'SELECT * FROM shop."Orders" WHERE paid').name
        'Orders'
        """
        tables = re.findall(r'(?i)\bfrom\s+([\w."]+)', self.text) if self.is_select else [self.text]
        table = (tables or ["query"])[0].rpartition(".")[2]
        return re.sub(r"[^\w -]+", "_", table.strip('"'))[:90].strip(" -") or "query"

    @property
    def snapshot(self) -> str:
        """This is the file in which the workflow keeps the rows."""
        key = hashlib.sha256(f"{without_password(self.url)} {self.text}".encode()).hexdigest()
        return SNAPSHOT.format(key=key[:16], name=self.name)


Source: TypeAlias = PathLike | Query


def is_database_url(location: str) -> bool:
    return "://" in location and not is_url(location)


def sqlite_file(url: str) -> str | None:
    return found[1] if (found := _SQLITE.match(url)) else None


def is_database(source: Any) -> bool:
    return isinstance(source, str) and is_database_url(source)


def is_from_a_query(source: Source) -> bool:
    """Such rows, also in a snapshot, stand in no order, and may come from many programs."""
    return isinstance(source, Query) or f"{SNAPSHOTS}/" in os.fspath(source)


def with_queries(tables: Sequence[Any], query: str | Sequence[str] | None) -> list[Any]:
    """Make a `Query` of each database's URL among the tables. They share one, or each has one."""
    texts = [query] if isinstance(query, str) else list(query or ())
    urls = [without_password(table) for table in tables if is_database(table)]
    if urls and not (texts and all(map(str.strip, texts))):
        raise InputError(
            f"{urls[0]!r} is taken for a database, so give a table's name or a SELECT as query "
            "(--query)."
        )
    if texts and not urls:
        raise InputError(
            "query (--query) goes with a database's URL in place of a file, such as "
            "postgresql://user@host/database or sqlite:///file.db."
        )
    if len(texts) > 1 and len(texts) != len(urls):
        raise InputError(
            f"There are {len(texts)} queries for {counted(len(urls), 'URL')}. "
            "Give one, or one for each."
        )
    coming = iter(texts * len(urls))
    return [Query(table, next(coming).strip()) if is_database(table) else table for table in tables]


def shown(source: Source) -> str:
    """Name a table in a message."""
    if isinstance(source, Query):
        return f"{' '.join(source.text.split())[:80]!r} from {without_password(source.url)!r}"
    return "standard input" if source == STANDARD_INPUT else repr(os.fspath(source))


def check_fit_for_a_config(source: str) -> str:
    """Snakemake copies a config into its scripts and its report, and gives no job its input."""
    if source == STANDARD_INPUT:
        raise ValueError("only `demur run` and `demur plan` can read standard input.")
    if is_database_url(source) and without_password(source) != source and not sqlite_file(source):
        raise ValueError("leave the password out, and give it as PGPASSWORD or in ~/.pgpass.")
    return source


Place = Annotated[str, AfterValidator(check_fit_for_a_config)]


class QuerySettings(Section):
    """In `score`, `service.decided` and `service.outcomes`, an entry may be rows of a database."""

    query: str
    """A table's name, or a SELECT."""
    data: Place | None = None
    """The database's URL. By default, the study's."""
    name: str | None = None
    """The name of a scored table's result. By default, that of the first table in the query."""


def _form_of(entry: Any) -> str:
    return "a query" if isinstance(entry, dict | QuerySettings) else "a file"


Entry = Annotated[
    Annotated[Place, Tag("a file")] | Annotated[QuerySettings, Tag("a query")],
    Discriminator(_form_of),
]
Entries = Annotated[list[Entry], OneOrMore]
