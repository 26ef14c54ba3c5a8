"""One reader serves the workflow, every command and `read_table`."""

import io
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from demur.errors import InputError, did_you_mean
from demur.progress import log
from demur.settings.sources import Query, Source, is_from_a_query, shown, with_queries
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.frames import UNNAMED_INDEX
from demur.tables.io import delimited, formats, text, typed
from demur.tables.io.joining import joined
from demur.tables.io.layout import FileLayout, Row, column_names, find_layout
from demur.tables.io.margins import empty_columns, ends_in_total, without_margins
from demur.tables.io.places import path_of
from demur.tables.io.raw import RawTable
from demur.tables.io.rows import data_block, data_rows
from demur.tables.parsing.case import Case, Rows
from demur.tables.parsing.columns import as_array
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
    sampled_conventions,
)
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import Distinct, as_text, matches

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")
_CELLS_PER_CHUNK = 2_000_000
_CELLS_PER_BATCH = 20_000  # as Python objects, few enough to stay in the processor's cache


@dataclass
class _Request:
    """This is a table to be read, and what it has shown so far."""

    source: Source
    settings: FileSettings
    expected: Sequence[str]
    rows_per_chunk: int = 50_000
    is_ordered: bool = False
    """A database is to sort its rows by their cells."""
    notices: list[str] = field(default_factory=list)
    conventions: Conventions = field(default_factory=dict)
    nominal: list[str] = field(default_factory=list)
    unnamed: list[str] = field(default_factory=list)
    arrow: pa.Table | None = None
    """This is the latest chunk of a Parquet file or a database."""
    checks_end: bool = True
    first_line: int = 1

    @property
    def path(self) -> Path:
        return path_of(self.source)

    def layout(self, rows: Iterator[Row], header: int | None) -> FileLayout:
        layout = find_layout(rows, header, self.expected, self.notices)
        self.unnamed = layout.unnamed
        self.first_line = layout.first_line
        return layout

    def rows(self, rows: Iterator[Row], layout: FileLayout) -> Iterator[list[Any]]:
        return data_rows(rows, layout, self.notices, self._ends_in_total)

    def _ends_in_total(self, width: int) -> bool:
        """Only the sums tell totals from a row that was cut off, so those columns are read anew."""
        if not self.checks_end:
            return True
        chunks = _chunks(replace(self, notices=[], checks_end=False))
        cells = pd.concat(chunk.iloc[:, :width] for chunk in chunks)
        return ends_in_total(cells, self.settings, sampled_conventions(cells, self.conventions))

    def chunk_size(self, width: int) -> int:
        limits.check_limit(width, limits.MOST_COLUMNS, "columns")
        return min(self.rows_per_chunk, _CELLS_PER_CHUNK // max(1, width))


def read_table(
    path: Source | Sequence[Source], *, query: str | None = None, **settings: Any
) -> pd.DataFrame:
    """Read a file, or several joined, as a frame of numbers, categories, dates and text.

    It may be CSV, Excel, Parquet, JSON Lines, Stata or ARFF, a folder of Parquet files, or `-` for
    standard input. With a table's name or a SELECT as `query`, it is a database's URL, and the rows
    come sorted by their cells. The other keywords are `sheet`, `encoding`, `separator`, `header`,
    `decimal` and `date_order`; each is detected unless it is set. A column with a cell that is not
    of its kind stays text, so that nothing is lost. Whatever is left out or assumed gives a
    warning.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "repairs.csv")
    ...     _ = file.write_text("fault,cost\\nflat,$12.50\\nsmoke,$80\\nflat,$12.50\\n")
    ...     read_table(file)["cost"].tolist()
    [12.5, 80.0, 12.5]
    """
    stated = FileSettings.parse(settings)
    table = read_cells(with_queries(_listed(path), query), stated)
    conventions = conventions_of(table.cells, table.conventions)
    for notice in table.notices:
        warnings.warn(notice, stacklevel=2)
    columns = {}
    for column in Schema.infer(table.cells, stated, conventions).columns:
        own = table.cells[column.name]
        if column.kind in ("identifier", "constant", "empty") and _are_plain_numbers(own):
            column = replace(column, kind="number")
        values, problems = column.parse(own, stated, conventions)
        columns[column.name] = as_text(own).array if problems else as_array(values)
    return pd.DataFrame(columns, copy=False)


def _listed(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike | Query) else list(sources)


def _are_plain_numbers(cells: pd.Series) -> bool:
    """Tell whether nothing is lost by reading them as numbers, as zeros in front would be."""
    plain = r"^(-?(0|[1-9]\d{0,14})([.,]\d+)?|\??)$"
    return matches(Distinct.of(cells).figures, plain).all().item()


def read_cells(
    sources: Source | Sequence[Source],
    settings: FileSettings | None = None,
    expected: Sequence[str] = (),
) -> RawTable:
    """Read the table to learn from, without totals and notes. Several files are joined by column
    name.

    `expected` are column names known to the caller, which help to find the sheet and header.
    """
    if not (sources := _listed(sources)):
        raise InputError("No file was given. Name the table's file as 'data'.")
    settings = settings or FileSettings()
    requests = [_Request(source, settings, expected, is_ordered=True) for source in sources]
    tables = [_whole(request) for request in requests]
    files = [request.path for request in requests]
    table = tables[0] if len(tables) == 1 else joined(files, tables, settings)
    nominal = {name for request in requests for name in request.nominal if name in table.cells}
    categories = dict.fromkeys(nominal, "category")
    return table.with_cells(table.cells.astype(categories)) if nominal else table


def iter_cells(
    source: Source,
    settings: FileSettings | None = None,
    expected: Sequence[str] = (),
    rows_per_chunk: int = 50_000,
    is_ordered: bool = False,
) -> Iterator[RawTable]:
    """Read every row and cell, in at least one chunk, indexed by row. The last has all notices.

    A database's rows come as it gives them, unless `is_ordered` has them sorted.
    """
    request = _Request(source, settings or FileSettings(), expected, rows_per_chunk, is_ordered)
    chunks = _noted_chunks(request)
    head = [next(chunks)]
    head += islice(chunks, 1 if request.unnamed else 0)
    if request.unnamed and len(head) == 1:  # else a later chunk may fill any column
        spare = [name for name in request.unnamed if name not in expected]
        empty = empty_columns(head[0].cells, spare)
        head = [head[0].with_cells(head[0].cells.drop(columns=empty))]
    while head:
        yield head.pop(0)
    yield from chunks


def with_notices_logged(chunks: Iterator[RawTable]) -> Iterator[RawTable]:
    for chunk in chunks:
        yield chunk
    for notice in chunk.notices:
        log.info("%s", notice)


def json_cells(lines: Sequence[str]) -> Rows:
    """Read JSON objects as one chunk, or as one case, just as a file of them is read."""
    if len(records := formats.json_records(iter(lines))) == 1:
        names = column_names(records[0])
        return Case(dict(zip(names, records[0].values(), strict=True)))
    request = _Request(Path(), FileSettings(), (), len(lines))
    return next(_frame_chunks(pd.DataFrame(records, dtype=object), request))


def _noted_chunks(request: _Request) -> Iterator[RawTable]:
    start = 0
    with _faults_of(request.source):
        for chunk in _chunks(request):
            chunk.index = pd.RangeIndex(start, start := start + len(chunk))
            conventions = None
            if not is_from_a_query(request.source):
                conventions = request.conventions = sampled_conventions(chunk, request.conventions)
            notices = tuple(request.notices)
            yield RawTable(chunk, conventions, notices, request.arrow, request.first_line)


@contextmanager
def _faults_of(source: Source) -> Iterator[None]:
    if not isinstance(source, Query):
        _check_exists(path_of(source))
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {shown(source)}: {error}") from None
    except (
        OSError,
        EOFError,
        UnicodeError,
        zlib.error,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        raise InputError(
            f"Cannot read {shown(source)}: it is damaged or locked ({error})."
        ) from None


def _check_exists(path: Path) -> None:
    if not path.exists():
        others = [file.name for file in path.parent.glob("*.*")]
        hint = did_you_mean(path.name, others)
        raise InputError(f"There is no file {str(path)!r}.{hint if hint.endswith('?') else ''}")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{str(path)!r} is not a file. Name one, or '-' for standard input.")


def _whole(request: _Request) -> RawTable:
    if not isinstance(request.source, Query) and not request.path.is_dir():
        with _faults_of(request.source), text.open_bytes(request.path) as file:
            size = file.seek(limits.MOST_BYTES) + len(file.read(1))  # unpacks, but keeps nothing
            limits.check_limit(size, limits.MOST_BYTES, "bytes unpacked")
    chunks = []
    size = 0
    for chunk in _noted_chunks(request):
        chunks.append(replace(chunk, arrow=None))
        size += chunk.cells.memory_usage().sum()
        with _faults_of(request.source):
            limits.check_limit(size, 2 * limits.MOST_BYTES, "bytes in memory")
    table = RawTable.whole(chunks)
    pa.default_memory_pool().release_unused()
    index = [name for name in table.cells if name.startswith(UNNAMED_INDEX)]
    table = table.with_cells(table.cells.drop(columns=index))
    return without_margins(table, request.unnamed, request.settings, request.expected)


def _chunks(request: _Request) -> Iterator[pd.DataFrame]:
    if isinstance(request.source, Query):
        return _query_chunks(request.source, request)
    path = request.path
    if path.is_dir():
        return _parquet_chunks(request)
    with text.open_bytes(path) as file:
        magic = file.read(16)
        name = str(text.zipped_name(path) or path).lower()
        if magic.startswith((b"PAR1", *_WORKBOOKS)) and not isinstance(file, io.BufferedReader):
            raise InputError("it holds a workbook, archive or Parquet file. Unpack it first.")
    if magic.startswith(b"PAR1"):
        return _parquet_chunks(request)
    if magic.startswith(_WORKBOOKS):
        return _sheet_chunks(request)
    if magic.startswith(b"SQLite format 3"):
        raise InputError(
            "it is a SQLite database. Name it as sqlite:///FILE, and a table with query (--query)."
        )
    if _STATA.match(magic):
        return _frame_chunks(formats.stata_frame(path), request)
    encoding = request.settings.encoding or text.detect_encoding(path)
    if not request.settings.encoding and not encoding.startswith("utf"):
        request.notices.append(
            f"The text was read as {encoding}. If letters look wrong, set encoding (--encoding)."
        )
    if formats.is_json(text.text_lines(path, encoding)):
        frame = formats.json_frame(text.text_lines(path, encoding), request.notices)
        return _frame_chunks(frame, request)
    is_arff = name.endswith((".arff", ".arff.gz"))
    tables = (_arff_tables if is_arff else _delimited_tables)(request, encoding)
    return (table.to_pandas(use_threads=False) for table in tables)


def _arff_tables(request: _Request, encoding: str) -> Iterator[pa.Table]:
    head, _ = formats.arff_rows(text.text_lines(request.path, encoding))
    layout = request.layout(head, 1)
    rows, request.nominal = formats.arff_rows(text.text_lines(request.path, encoding))
    request.conventions = {"separator": ","}
    return _text_tables(request.rows(rows, layout), layout, request)


def _delimited_tables(request: _Request, encoding: str) -> Iterator[pa.Table]:
    """Read whole blocks while the lines are flawless. The rest go row by row."""
    sample, head, lines = (text.text_lines(request.path, encoding) for _ in range(3))
    dialect = delimited.Dialect.detect(sample, request.settings, request.expected)
    request.conventions = {"separator": dialect.separator}
    layout = request.layout(dialect.rows(head), request.settings.header)
    line = layout.first_line
    size = request.chunk_size(len(layout.names))
    block = list(islice(islice(lines, line - 1, None), size))
    while True:
        following = list(islice(lines, size))
        is_last = not any(map(str.strip, following))
        cells = dialect.regular_block(block, len(layout.names))
        table = cells and data_block(cells, layout)
        # A blank line near the end may set a footer apart.
        if not table or (is_last and (following or len(table) < len(block))):
            break
        yield table
        if is_last:
            return
        line = line + len(block)
        block = following
    rows = dialect.rows(chain(block, following, lines), line)
    yield from _text_tables(request.rows(rows, layout), layout, request)


def _text_tables(
    rows: Iterator[list[str]], layout: FileLayout, request: _Request
) -> Iterator[pa.Table]:
    width = len(layout.names)
    ahead = list(islice(rows, 1))
    while True:
        cells = chain.from_iterable(chain(ahead, islice(rows, request.chunk_size(width) - 1)))
        batches = [pa.array([], pa.large_string())]
        while batch := list(islice(cells, _CELLS_PER_BATCH)):
            batches.append(pa.array(batch, pa.large_string()))
        flat = pa.concat_arrays(batches)
        ahead = list(islice(rows, 1))  # which also completes the last chunk's notices
        yield pa.table(
            [flat.take(np.arange(n, len(flat), width)) for n in range(width)], layout.names
        )
        if not ahead:
            return


def _sheet_chunks(request: _Request) -> Iterator[pd.DataFrame]:
    head, rows = tee(formats.sheet_rows(request.path, request.settings, request.expected))
    layout = request.layout(head, request.settings.header)
    cells = list(request.rows(rows, layout))
    sheet = pd.DataFrame(cells, columns=layout.names, dtype=object)
    return _frame_chunks(sheet.mask(sheet == "", None), request)


def _frame_chunks(frame: pd.DataFrame, request: _Request) -> Iterator[pd.DataFrame]:
    """Columns of one type get that type, and the others keep each cell as it is."""
    frame.columns = column_names(frame)
    frame = frame.convert_dtypes()
    size = request.rows_per_chunk
    return (frame.iloc[row : row + size] for row in range(0, len(frame) or 1, size))


def _parquet_chunks(request: _Request) -> Iterator[pd.DataFrame]:
    from demur.tables.io import parquet  # slow to import, as SQLAlchemy is

    if request.path.is_dir():
        tables = parquet.folder_tables(request.path, request.chunk_size, request.notices)
    else:
        tables = parquet.file_tables(request.path, request.chunk_size)
    return _typed_chunks(tables, request)


def _query_chunks(query: Query, request: _Request) -> Iterator[pd.DataFrame]:
    from demur.tables.io.sql.querying import tables_of

    return _typed_chunks(tables_of(query, request.chunk_size, request.is_ordered), request)


def _typed_chunks(tables: Iterator[pa.Table], request: _Request) -> Iterator[pd.DataFrame]:
    for table in typed.in_chunks(tables, request.chunk_size):
        request.arrow = table.rename_columns(column_names(table.column_names))
        yield typed.cells_of(request.arrow)
