"""Parquet and databases give Arrow tables, whose types hold for every chunk."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_DIGITS_OF_A_FLOAT = 15
_DIGITS_OF_AN_INTEGER = 18


def cells_of(table: pa.Table) -> pd.DataFrame:
    columns = list(map(_readable, table.columns))
    return pa.table(columns, names=table.column_names).to_pandas(
        date_as_object=False, types_mapper=_nullable, use_threads=False
    )


def _nullable(kind: pa.DataType) -> Any:
    """With these types, a gap turns neither whole numbers into floats nor a chunk into another
    type.
    """
    if pa.types.is_integer(kind):
        return pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype()
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None


def _readable(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if column.type == pa.uuid():
        return pa.array([key and str(key) for key in column.to_pylist()], pa.large_string())
    return _plain(column) if pa.types.is_decimal(column.type) else column


def _plain(decimals: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give numbers where they hold every digit, and else text."""
    kind = decimals.type
    if kind.scale == 0 and kind.precision <= _DIGITS_OF_AN_INTEGER:
        return decimals.cast(pa.int64())
    texts = decimals.cast(pa.large_string())  # the direct cast misses the nearest float
    if kind.precision <= _DIGITS_OF_A_FLOAT:
        return texts.cast(pa.float64())
    return unmistakable(texts) if kind.scale == 3 else texts


def unmistakable(numbers: Any) -> Any:
    """Beside text with decimal commas, the number 1.234 must not be taken for 1234."""
    return pc.replace_substring_regex(numbers, r"^-?[1-9]\d{0,2}\.\d{3}$", r"\00")


def in_chunks(tables: Iterable[pa.Table], rows_for: Callable[[int], int]) -> Iterator[pa.Table]:
    """Give at least one chunk. All but the last have the `rows_for` their width."""
    waiting: list[pa.Table] = []
    rows = 0
    is_first = True
    for table in tables:
        waiting.append(table)
        rows += len(table)
        while rows >= (size := rows_for(table.num_columns)):
            both = pa.concat_tables(waiting)
            yield both[:size].combine_chunks()
            waiting = [both[size:]]
            rows -= size
            is_first = False
    if rows or is_first:
        yield pa.concat_tables(waiting).combine_chunks()
