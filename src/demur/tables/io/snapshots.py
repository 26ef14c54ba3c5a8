"""A snapshot keeps a query's rows in a file, whose bytes depend on those rows alone."""

import pandas as pd

from demur._core.files import PathLike, replacing
from demur._core.serialization import digest
from demur.settings.sources import Query
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import write_parquet


def take_snapshot(query: Query, path: PathLike) -> None:
    with replacing(path) as scratch:
        write_parquet((chunk.arrow for chunk in iter_cells(query, is_ordered=True)), scratch)


def rows_checksum(query: Query) -> str:
    """Sum up the rows as they pass, in any order, to tell whether a snapshot is out of date."""
    total = 0
    rows = 0
    for chunk in iter_cells(query):
        hashes = pd.util.hash_pandas_object(chunk.cells, index=False).to_numpy()
        total += int(pd.util.hash_array(hashes).sum())
        rows += len(chunk)
    columns = [f"{name} {kind}" for name, kind in chunk.cells.dtypes.items()]
    return digest([columns, rows, total % 2**64])[:16]
