"""A server appends its decisions to a CSV file, which must stay readable whatever happens."""

import fcntl
import os
from pathlib import Path

import pandas as pd

from demur._core.files import PathLike
from demur.errors import InputError
from demur.progress import log
from demur.tables.io.csv_output import csv_parts
from demur.tables.io.writing import side_by_side
from demur.tables.limits import LONGEST_CELL
from demur.tables.parsing.spelling import as_text


def check_fits(cells: pd.DataFrame) -> None:
    for name, column in cells.items():
        if column.dtype.kind == "O" and (as_text(column).str.len() >= LONGEST_CELL).any():
            raise InputError(
                f"A cell in {name!r} has {LONGEST_CELL:,} characters or more, which a decided file "
                "cannot hold. A ledger can."
            )


def append_decisions(cells: pd.DataFrame, added: pd.DataFrame, path: PathLike) -> None:
    """Add rows to a CSV file: all or none, and in one piece even if other processes add theirs."""
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"Cannot append to {str(path)!r}. Name a .csv file.")
    header, rows = map(bytes, csv_parts([side_by_side(cells, added)], ","))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("a+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if size := file.seek(0, os.SEEK_END):
            if not header.startswith(os.pread(file.fileno(), len(header), 0)):
                raise FileExistsError(f"{str(path)!r} has other columns. Name a new file.")
            if rows and os.pread(file.fileno(), 1, size - 1) != b"\n":
                size = _set_aside_cut_row(Path(path))
        text = rows if size else header + rows
        try:
            while text:
                text = text[file.write(text) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def mend(path: PathLike) -> None:
    """Check the whole file, since a row may have been cut at a line break within a cell."""
    with Path(path).open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        _set_aside_cut_row(Path(path))


def _set_aside_cut_row(path: Path) -> int:
    """A server that is killed as it writes leaves a part of a row. Give the size without it."""
    size = 0
    row = b""
    with path.open("rb") as file:
        for line in file:
            row += line
            if line.endswith(b"\n") and row.count(b'"') % 2 == 0:
                size += len(row)
                row = b""
    if row:
        with (aside := path.with_name(f"{path.name}.cut")).open("ab") as file:
            file.write(row + b"\n")
        os.truncate(path, size)
        log.warning("warning: the last row of %s was cut short, and is moved to %s.", path, aside)
    return size
