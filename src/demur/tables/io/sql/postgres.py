"""PostgreSQL tells each column's type, and copies the rows out as text for Arrow to parse.

No cell becomes a Python object, which would take several times as long.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv
from sqlalchemy import Connection

from demur.tables.io.typed import unmistakable

_MOST_DIGITS = 38  # of Arrow's decimals
_FINITE = "CASE WHEN isfinite({0}) THEN {0} END"
# For each type: the expression that is copied, and what it is parsed as. All others are text.
_TYPES = {
    "bool": ("{0}", pa.bool_()),
    "int2": ("{0}", pa.int64()),
    "int4": ("{0}", pa.int64()),
    "int8": ("{0}", pa.int64()),
    "float4": ("{0}", pa.float64()),
    "float8": ("{0}", pa.float64()),
    "money": ("{0}::numeric", pa.float64()),
    "date": (_FINITE, pa.date32()),
    "timestamp": (_FINITE, pa.timestamp("us")),
    "timestamptz": (f"({_FINITE}) AT TIME ZONE 'UTC'", pa.timestamp("us")),
}
_TEXT = ("{0}", pa.large_string())


def tables_of(
    connection: Connection, select: str, rows_for: Callable[[int], int]
) -> Iterator[pa.Table]:
    connection.exec_driver_sql("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3")
    driver: Any = connection.connection.driver_connection
    # A cursor runs nothing yet, and takes only one whole SELECT, which is then safe to enclose.
    with driver.cursor("demur") as cursor:
        columns = cursor.execute(select).description or []
    names = {known.oid: known.name for known in driver.adapters.types}
    kinds = [names.get(column.type_code, "text") for column in columns]
    aliases = [f"c{position}" for position in range(len(columns))]
    expressions = []
    fields = []
    for alias, kind, column in zip(aliases, kinds, columns, strict=True):
        expression, parsed = _numeric(column) if kind == "numeric" else _TYPES.get(kind, _TEXT)
        expressions.append(expression.format(alias))
        fields.append((alias, parsed))
    schema = pa.schema(fields)
    size = rows_for(len(columns))
    rows = f"SELECT {', '.join(expressions)} FROM ({select}\n) AS q ({', '.join(aliases)})"
    with driver.cursor().copy(f"COPY ({rows}) TO STDOUT (FORMAT csv)") as copy:
        lines = iter(copy)
        while True:
            table = _parsed(islice(lines, size), schema)
            finished = map(_finished, table.columns, kinds)
            yield pa.table(list(finished), names=[column.name for column in columns])
            if len(table) < size:
                return


def _numeric(column: Any) -> tuple[str, pa.DataType]:
    """Without stated digits, only text holds every value."""
    if column.precision and 0 <= column.scale <= column.precision <= _MOST_DIGITS:
        return "nullif({0}, 'NaN')", pa.decimal128(column.precision, column.scale)
    return _TEXT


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


def _finished(column: pa.ChunkedArray, kind: str) -> pa.ChunkedArray:
    if kind == "timestamptz":
        return column.cast(pa.timestamp("us", "UTC"))
    is_number_as_text = kind == "numeric" and not pa.types.is_decimal(column.type)
    return unmistakable(column) if is_number_as_text else column
