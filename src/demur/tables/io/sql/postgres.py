"""PostgreSQL tells each column's type, and copies the rows out as text for Arrow to parse.

No cell becomes a Python object, which would take several times as long.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv
from sqlalchemy import Connection

from demur.errors import InputError
from demur.tables.io.typed import unmistakable

_MOST_DIGITS = 38  # of Arrow's decimals
_FINITE = "CASE WHEN isfinite({0}) THEN {0} END"
# For each type: the expression that is copied, and what it is parsed as. All others are text.
_TYPES = {
    "bool": ("{0}", pa.bool_()),
    "int2": ("{0}", pa.int64()),
    "int4": ("{0}", pa.int64()),
    "int8": ("{0}", pa.int64()),
    "float4": ("{0} + 0::real", pa.float64()),  # -0 becomes the 0 with which it would tie
    "float8": ("{0} + 0", pa.float64()),
    "money": ("{0}::numeric", pa.float64()),
    "date": (_FINITE, pa.date32()),
    "timestamp": (_FINITE, pa.timestamp("us")),
    "timestamptz": (f"({_FINITE}) AT TIME ZONE 'UTC'", pa.timestamp("us")),
}
_TEXT = ('{0}::text COLLATE "C"', pa.large_string())


@dataclass(frozen=True)
class _Column:
    alias: str
    described: Any
    kind: str

    @property
    def copied(self) -> tuple[str, pa.DataType]:
        """Give the expression, and its type. Without stated digits, only text holds a decimal."""
        digits = self.described.precision
        scale = self.described.scale
        if self.kind == "numeric" and digits and 0 <= scale <= digits <= _MOST_DIGITS:
            return f"nullif({self.alias}, 'NaN')", pa.decimal128(digits, scale)
        expression, parsed = _TYPES.get(self.kind, _TEXT)
        return expression.format(self.alias), parsed

    def finished(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if self.kind == "timestamptz":
            return cells.cast(pa.timestamp("us", "UTC"))
        is_number_as_text = self.kind == "numeric" and not pa.types.is_decimal(cells.type)
        return unmistakable(cells) if is_number_as_text else cells


def tables_of(
    connection: Connection, select: str, rows_for: Callable[[int], int], is_ordered: bool
) -> Iterator[pa.Table]:
    connection.exec_driver_sql("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3")
    driver: Any = connection.connection.driver_connection
    columns = _columns_of(driver, select)
    names = [column.described.name for column in columns]
    schema = pa.schema((column.alias, column.copied[1]) for column in columns)
    size = rows_for(len(columns))
    with driver.cursor().copy(_copying(select, columns, is_ordered)) as copy:
        lines = iter(copy)
        while True:
            table = _parsed(islice(lines, size), schema)
            yield pa.table(list(map(_Column.finished, columns, table.columns)), names=names)
            if len(table) < size:
                return


def _columns_of(driver: Any, select: str) -> list[_Column]:
    """A cursor runs nothing yet, and takes only one whole SELECT, which is then safe to enclose."""
    with driver.cursor("demur") as cursor:
        if not (description := cursor.execute(select).description):
            raise InputError("it has no column.")
    kinds = {known.oid: known.name for known in driver.adapters.types}
    return [
        _Column(f"c{place}", described, kinds.get(described.type_code, "text"))
        for place, described in enumerate(description)
    ]


def _copying(select: str, columns: list[_Column], is_ordered: bool) -> str:
    expressions = ", ".join(column.copied[0] for column in columns)
    aliases = ", ".join(column.alias for column in columns)
    keys = (
        f"q.{column.alias}, {place}" if column.kind == "numeric" else str(place)  # 9 before 10
        for place, column in enumerate(columns, 1)
    )
    order = f"ORDER BY {', '.join(keys)}" if is_ordered else ""
    rows = f"SELECT {expressions} FROM ({select}\n) AS q ({aliases}) {order}"
    return f"COPY ({rows}) TO STDOUT (FORMAT csv)"


def _parsed(lines: Iterator[bytes], schema: pa.Schema) -> pa.Table:
    block = bytearray(b"\n")  # or a byte order mark that begins the first cell would be lost
    for line in lines:
        block += line
    if len(block) == 1:
        return schema.empty_table()
    return csv.read_csv(
        pa.py_buffer(block),
        csv.ReadOptions(
            column_names=schema.names, skip_rows=1, use_threads=False, block_size=len(block)
        ),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=schema,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            true_values=["t"],
            false_values=["f"],
        ),
    )
