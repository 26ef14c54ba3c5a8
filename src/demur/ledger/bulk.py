"""Many rows at a time pass between columns in memory and a table."""

import datetime
import json
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Column, ColumnElement, Connection, Select, Table, any_, func, literal, select
from sqlalchemy.types import NullType

_ROWS_OF_AN_INSERT = 1000  # SQLite takes 32,766 values in a statement
_ROWS_OF_A_FRAME = 20_000


def now() -> datetime.datetime:
    """Give the time in UTC, as the ledger holds every time."""
    return datetime.datetime.now(datetime.UTC).replace(tzinfo=None)


def next_number(connection: Connection, table: Table) -> int:
    return (connection.scalar(select(func.max(table.c.number))) or 0) + 1


def insert(connection: Connection, table: Table, rows: int, columns: Mapping[str, Any]) -> None:
    """Each column is an array of plain values or of times, or one value for all rows."""
    cells = np.empty((rows, len(columns)), object)
    for position, values in enumerate(columns.values()):
        is_time = isinstance(values, datetime.datetime) or np.asarray(values).dtype.kind == "M"
        cells[:, position] = _spelled_times(values) if is_time else values
    mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    row = f"({', '.join([mark] * len(columns))})"
    head = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES "
    for start in range(0, rows, _ROWS_OF_AN_INSERT):
        part = cells[start : start + _ROWS_OF_AN_INSERT]
        connection.exec_driver_sql(
            head + ", ".join([row] * len(part)), tuple(part.ravel().tolist())
        )


def frames(connection: Connection, query: Select[Any]) -> Iterator[pd.DataFrame]:
    """Give the result in at least one part."""
    result = connection.execute(query, execution_options={"yield_per": _ROWS_OF_A_FRAME})
    parts = result.partitions()
    for part in chain([next(parts, [])], parts):
        yield pd.DataFrame(list(map(tuple, part)), columns=list(result.keys()))


def lookup(
    connection: Connection, query: Select[Any], column: Column[Any], values: list[Any]
) -> list[Any]:
    """Give the query's rows whose indexed `column` has one of the `values`, however many."""
    if len(values) > _ROWS_OF_AN_INSERT:  # new ids often lie beyond all earlier ones
        in_range = select(column).where(column >= min(values), column <= max(values))
        if connection.scalar(in_range.limit(1)) is None:
            return []
    is_among: ColumnElement[bool]
    if connection.dialect.name == "sqlite":
        listed = func.json_each(json.dumps(values)).table_valued("value")
        is_among = column.in_(select(listed.c.value))
    else:
        is_among = column == any_(literal(values, NullType()))
    return list(connection.execute(query.where(is_among)).all()) if values else []


def _spelled_times(values: Any) -> np.ndarray:
    """Write them as SQLAlchemy does for SQLite, which PostgreSQL reads too."""
    distinct, codes = np.unique(np.asarray(values, "datetime64[us]").ravel(), return_inverse=True)
    texts = np.datetime_as_string(distinct).tolist()
    return np.array([None if t == "NaT" else t.replace("T", " ") for t in texts], object)[codes]
