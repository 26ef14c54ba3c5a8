"""A Parquet file, or a folder of them as Spark, Dask and Hive write it, gives Arrow tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from demur._core.files import parts_in
from demur.errors import InputError, listed
from demur.tables.io.layout import unique_names

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_DASKS_INDEX = "__null_dask_index__"
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def file_tables(path: Path, rows_for: Callable[[int], int]) -> Iterator[pa.Table]:
    """Give at least one table. `rows_for` tells how many rows of some width to hold at once."""
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
        batches = file.iter_batches(rows_for(len(file.schema_arrow)))
        yield from map(pa.table, batches if file.metadata.num_rows else [file.read()])


def folder_tables(
    folder: Path, rows_for: Callable[[int], int], notices: list[str]
) -> Iterator[pa.Table]:
    """Match the files' columns by name. A subfolder such as `year=2026` gives a column of text."""
    files = _parquet_files(folder, notices)
    partitions = {file: _partition_of(file.relative_to(folder)) for file in files}
    schema = _shared_schema(folder, files)
    for name in dict.fromkeys(name for partition in partitions.values() for name in partition):
        if name not in schema.names:
            schema = schema.append(pa.field(name, pa.large_string()))
    for file in files:
        with _naming(file, folder):
            for table in file_tables(file, rows_for):
                own = dict(zip(unique_names(table.column_names), table.columns, strict=True))
                for name in schema.names:
                    if name not in own:
                        value = pa.scalar(partitions[file].get(name))
                        own[name] = pa.repeat(value, len(table))
                yield pa.table(
                    [own[field.name].cast(field.type) for field in schema], schema=schema
                )


def _parquet_files(folder: Path, notices: list[str]) -> list[Path]:
    for pattern, kind in _LOGS.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"it is a table of {kind}, whose files hold deleted rows too. Export it first."
            )
    parts = parts_in(folder)
    if not (files := list(filter(_is_parquet, parts))):
        raise InputError("the folder holds no Parquet file. Name the table's own file.")
    if others := sorted(set(parts) - set(files)):
        names = (other.relative_to(folder) for other in others)
        notices.append(f"Files that are not Parquet are left out: {listed(names, 5)}.")
    return files


def _is_parquet(path: Path) -> bool:
    """Hive's files have no ending, and one with the ending may be damaged."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".parquet" or file.read(4) == b"PAR1"


def _partition_of(file: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in file.parent.parts if "=" in name)
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _shared_schema(folder: Path, files: list[Path]) -> pa.Schema:
    shared = pa.schema([])
    for file in files:
        with _naming(file, folder):
            own = pq.read_schema(file)
            kinds = (k.value_type if pa.types.is_dictionary(k) else k for k in own.types)
            fields = zip(unique_names(own.names), kinds, strict=True)
            schema = pa.schema(field for field in fields if field[0] != _DASKS_INDEX)
            shared = pa.unify_schemas([shared, schema], promote_options="permissive")
    return shared


@contextmanager
def _naming(file: Path, folder: Path) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        name = str(file.relative_to(folder))
        raise InputError(f"{name!r} is damaged, or unlike the other files ({error}).") from None
