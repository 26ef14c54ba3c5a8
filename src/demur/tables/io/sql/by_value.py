"""Where a driver tells no types, as SQLite's does not, a column's values show its type.

All rows are first put aside on disk, so that the type depends on no chunk and no order.
"""

import datetime
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from demur.tables.io.typed import unmistakable
from demur.tables.parsing.spelling import spelled

_TYPES = {bool: pa.bool_(), datetime.date: pa.date32()}


@dataclass
class _Column:
    is_declared_boolean: bool
    kinds: set[type] = field(default_factory=set)
    largest: int = 0
    """This is the size of the largest whole number."""
    has_zones: bool = False

    def note(self, cells: Sequence[Any]) -> None:
        kinds = set(map(type, cells)) - {type(None)}
        self.kinds |= kinds
        if int in kinds:
            self.largest = max(self.largest, max(abs(c) for c in cells if type(c) is int))
        if datetime.datetime in kinds:
            self.has_zones |= any(getattr(cell, "tzinfo", None) for cell in cells)

    def array(self, cells: Sequence[Any]) -> pa.Array:
        if self.kinds == {int} and self.largest < 2**63:
            numbers = pa.array(cells, pa.int64())
            is_boolean = self.is_declared_boolean and self.largest <= 1
            return numbers.cast(pa.bool_()) if is_boolean else numbers
        if float in self.kinds and self.kinds <= {int, float} and self.largest <= 2**53:
            return pc.add(pa.array(cells, pa.float64()), 0.0)  # -0 ties with 0, so becomes it
        if self.kinds == {datetime.datetime}:
            return pa.array(cells, pa.timestamp("us", "UTC" if self.has_zones else None))
        for kind, arrow_type in _TYPES.items():
            if self.kinds == {kind}:
                return pa.array(cells, arrow_type)
        texts = pa.array(cells if self.kinds <= {str} else map(_text, cells), pa.large_string())
        return unmistakable(texts) if self.kinds & {float, Decimal} else texts


def _text(cell: Any) -> str | None:
    if isinstance(cell, bytes):
        return f"\\x{cell.hex()}"  # as PostgreSQL writes it
    return None if cell is None else spelled(cell)


def tables_of(
    connection: Connection, select: str, rows_for: Callable[[int], int], is_ordered: bool
) -> Iterator[pa.Table]:
    statement, booleans = _enclosed(connection, select, is_ordered)
    result = connection.exec_driver_sql(statement, execution_options={"stream_results": True})
    names = list(result.keys())
    columns = [_Column(name in booleans) for name in names]
    chunks = 0
    with TemporaryFile() as aside:
        for rows in result.partitions(rows_for(len(names))):
            cells = list(zip(*rows, strict=True))
            for column, own in zip(columns, cells, strict=True):
                column.note(own)
            pickle.dump(cells, aside)
            chunks += 1
        connection.rollback()  # so that nobody waits for the rows to be decided
        aside.seek(0)
        for _ in range(chunks or 1):
            cells = pickle.load(aside) if chunks else [()] * len(names)
            yield pa.table(list(map(_Column.array, columns, cells)), names=names)


def _enclosed(connection: Connection, select: str, is_ordered: bool) -> tuple[str, set[str]]:
    """Give a statement that can only read, and the columns that are declared as true or false."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"CREATE TEMP VIEW demur_rows AS {select}")  # not in the file
        declared = connection.exec_driver_sql("PRAGMA temp.table_info(demur_rows)").all()
        statement = "SELECT * FROM temp.demur_rows"
        keys = [f"{column.cid + 1} COLLATE BINARY NULLS LAST" for column in declared]
        booleans = {column.name for column in declared if column.type.upper().startswith("BOOL")}
    else:
        statement = f"SELECT * FROM ({select}\n) q"
        width = len(connection.exec_driver_sql(f"{statement} WHERE 1 = 0").keys())
        keys = [str(place) for place in range(1, width + 1)]
        booleans = set()
    return f"{statement} ORDER BY {', '.join(keys)}" if is_ordered else statement, booleans
