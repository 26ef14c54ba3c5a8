"""Decisions beside the rows that they are about, as CSV, Excel or Parquet."""

import datetime
import errno
import io
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from demur._core.files import PathLike, replacing
from demur.errors import InputError
from demur.tables.io.csv_output import csv_parts, uniform
from demur.tables.io.raw import RawTable
from demur.tables.parsing.spelling import fold, spelled

PREFIX = "demur_"  # of an added column whose name the table already has
LABELLED_BY = "demur_labelled_by"
FAIR_SAMPLE = "demur_fair_sample"
_ALWAYS_ADDED = ("prediction", "accepted", "reason", "reliability")
_ALSO_ADDED = (
    *("reason_code", "credibility", "confidence", "prediction_set", "likeliest_answers"),
    *("stage", "model_id", "spot_check", "spot_check_rate", "decision_id", "decided_at"),
)
_TELLING = {"reliability", "credibility", "spot_check", "spot_check_rate"}  # in few other tables
_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_SHEET_CELL = 32_767
_UNWRITTEN = (".xls", ".ods", ".arff", ".json", ".jsonl", ".ndjson", ".dta", ".zip")


def write_decisions(
    chunks: Iterable[tuple[RawTable | pd.DataFrame, pd.DataFrame]],
    path: PathLike | None,
    choices: Sequence[str] = (),
) -> None:
    """Write each chunk's cells and added columns, by the path's extension, or as CSV to standard
    output.

    A file is written whole or not at all. A sheet offers any `choices` in its first column.
    """
    tables = (_with_added(RawTable.of(table), added) for table, added in chunks)
    frames = (table.cells for table in tables)
    if path is None:
        sys.stdout.flush()
        _write_csv(frames, sys.stdout.buffer)
        return
    suffix = check_format(path)
    try:
        with replacing(path) as scratch:
            if suffix == ".xlsx":
                _write_xlsx(frames, scratch, choices)
            elif suffix == ".parquet":
                write_parquet(map(_arrow_table, tables), scratch)
            else:
                with pa.output_stream(scratch) as file:  # packed, if the name ends in .gz
                    _write_csv(frames, file, "\t" if suffix == ".tsv" else ",")
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror}.") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(f"Cannot write {str(path)!r}: {os.strerror(error.errno)}.") from None


def check_format(path: PathLike) -> str:
    """Give the extension of a file that can be written."""
    suffix = Path(path).suffix.lower()
    if suffix in _UNWRITTEN or Path(path).is_dir():
        raise InputError(f"Cannot write {str(path)!r}. Name a .csv, .xlsx or .parquet file.")
    return suffix


def added_columns(names: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Give those of a table's columns that `write_decisions` added, on one occasion or several."""
    added = [name for name in names if fold(name) in (LABELLED_BY, FAIR_SAMPLE)]
    while latest := decision_columns([name for name in names if name not in added], classes):
        added += latest.values()
    return added


def decision_columns(names: Sequence[str], classes: Sequence[str] = ()) -> dict[str, str]:
    """Give the columns that were added last: each one's plain name, and its name in the table.

    >>> decision_columns(["reason", "prediction", "accepted", "demur_reason", "reliability"])
    ... # doctest: +ELLIPSIS
    {'prediction': 'prediction', 'accepted': 'accepted', 'reason': 'demur_reason', ...}
    """
    own = {fold(name): name for name in names}
    found = [name for name in (*_ALWAYS_ADDED, *_ALSO_ADDED) if name in own]
    # People delete columns, so any that are left must do.
    if len(found) < (3 if "spot_check" in own else 4) or not _TELLING.intersection(found):
        return {}
    order = list(own)
    after = order[order.index(_latest(found[0], own)) :]
    p_values = [key for key in after if key.startswith("p_")]
    p_values += [fold(f"p_{label}") for label in (*classes, "correct", "incorrect")]
    # A `model_id` further left is the table's own, or is from an earlier occasion.
    optional = [name for name in _ALSO_ADDED if _latest(name, own) in after]
    plain = [*_ALWAYS_ADDED, *optional, *p_values]
    return {name: own[_latest(name, own)] for name in plain if name in own}


def _latest(name: str, taken: Iterable[str]) -> str:
    while PREFIX + name in taken:
        name = PREFIX + name
    return name


def side_by_side(cells: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    taken = {fold(str(name)) for name in cells}
    names = []
    for name in added:
        while fold(name) in taken:
            name = PREFIX + name
        names.append(name)
    parts = [cells.rename(columns=str), added.set_axis(names, axis=1)]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def _with_added(table: RawTable, added: pd.DataFrame) -> RawTable:
    return replace(table, cells=side_by_side(table.cells, added))


def _write_csv(frames: Iterator[pd.DataFrame], file: IO[bytes], separator: str = ",") -> None:
    for part in csv_parts(frames, separator):
        file.write(part)
    file.flush()


def write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def _arrow_table(raw: RawTable) -> pa.Table:
    own = pa.table({}) if raw.arrow is None else raw.arrow
    kept = {field.name: field for field in own.schema}
    table = pa.table({n: own[n] if n in kept else uniform(cells) for n, cells in raw.cells.items()})
    return pa.table(table.columns, schema=pa.schema(kept.get(f.name, f) for f in table.schema))


def _write_xlsx(frames: Iterator[pd.DataFrame], path: Path, choices: Sequence[str]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options: dict[str, Any] = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    options |= {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    packed = io.BytesIO()  # on a full disk, the library would leave its archive open to fail again
    with TemporaryDirectory() as folder:
        workbook = Workbook(packed, options | {"tmpdir": folder})
        sheet = workbook.add_worksheet("Decisions")
        try:
            if choices:
                _offer(workbook, sheet, choices)
            _fill(sheet, frames)
            workbook.close()
        except FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes that archive
            raise error.args[0] from None
        finally:
            for each in workbook.worksheets():
                with suppress(OSError):
                    each.row_data_fh.close()
    path.write_bytes(packed.getbuffer())


def _offer(workbook: Any, sheet: Any, choices: Sequence[str]) -> None:
    """A list within the rule itself could hold no comma, and only 255 characters."""
    listing = workbook.add_worksheet("Choices")
    listing.hide()
    for row, choice in enumerate(choices):
        listing.write_string(row, 0, choice)
    rule = {"validate": "list", "source": f"=Choices!$A$1:$A${len(choices)}"}
    sheet.data_validation(1, 0, _SHEET_ROWS - 1, 0, rule)
    sheet.set_column(0, 0, 24, workbook.add_format({"num_format": "@"}))  # so that 007 stays 007


def _fill(sheet: Any, frames: Iterator[pd.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    first = next(frames)
    body = (row for f in chain([first], frames) for row in f.astype(object).to_numpy().tolist())
    for number, row in enumerate(chain([list(first.columns)], body)):
        if number >= _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
            raise InputError("The table is too large for a sheet. Write .csv or .parquet.")
        for position, cell in enumerate(row):
            _write_cell(sheet, number, position, cell)


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if not (text := spelled(cell)):
        return
    # Excel counts UTF-16 units, of which an emoji takes two.
    if 2 * len(text) > _SHEET_CELL and len(text.encode("utf-16-le")) > 2 * _SHEET_CELL:
        raise InputError(f"Row {row:,} has a cell too long for a sheet. Write .csv or .parquet.")
    # Excel has no day before 1900, and programs disagree on those before its 29 February 1900.
    is_day = isinstance(cell, datetime.date) and (1900, 3) <= (cell.year, cell.month) < (10_000, 1)
    if is_day or (isinstance(cell, int | float) and abs(cell) < 1e15):
        sheet.write(row, column, cell)
    else:
        sheet.write_string(row, column, text)  # never a formula or a link
