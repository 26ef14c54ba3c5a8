"""Several files are joined into one table."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from demur.errors import InputError, named
from demur.settings.table import FileSettings
from demur.tables.io.layout import unique_names
from demur.tables.io.raw import RawTable
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import (
    OF_A_TABLE,
    Conventions,
    conventions_of,
)
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.settling import settled_by
from demur.tables.parsing.spelling import arrow_text, as_text, fold, matches

_MARKED = r"^\PL*(\pL{1,3}\PL*)?\pN[-/., ]\pN"  # perhaps a value that needs a convention
_DAY_AND_MONTH = re.compile(
    r"(?i)^(\W*(?:(?:mon|tue|wed|thu|fri|sat|sun)\D+)?)(\d\d?)[-/. ]+(\d\d?)[-/. ]+(?=\d\d)"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def joined(files: list[Path], tables: list[RawTable], settings: FileSettings) -> RawTable:
    """Join the files' cells in order, matched by column name in any spelling."""
    frames = [table.cells for table in tables]
    spelling: dict[str, str] = {}
    for frame in frames:
        frame.columns = unique_names(
            [n if n in frames[0] else spelling.setdefault(fold(n), n) for n in frame]
        )
        spelling = {fold(name): name for name in frame} | spelling
    names = list(dict.fromkeys(name for frame in frames for name in frame))
    notices = []
    for file, table in zip(files, tables, strict=True):
        notices += [f"{file.name}: {notice}" for notice in table.notices]
        if frames[0].columns.intersection(table.cells.columns).empty:
            raise InputError(f"{file.name!r} has no column in common with {files[0].name!r}.")
        if absent := [name for name in names if name not in table.cells]:
            notices.append(f"{file.name} lacks {named('column', absent)}: empty in its rows.")
    conventions = _shared_conventions(tables)
    for name in names:
        having = [pair for pair in zip(files, tables, strict=True) if name in pair[1].cells]
        _reconcile(name, having, settings, is_mixed="" in conventions.values())
    cells = pd.DataFrame({name: _stacked(name, frames) for name in names})
    return RawTable(cells, conventions, tuple(notices))


def _reconcile(
    name: str, having: list[tuple[Path, RawTable]], settings: FileSettings, is_mixed: bool
) -> None:
    """Where files differ in convention, respell a column so that it reads in only one way.

    A file that shows no convention follows the others, but only if they are all alike.
    """
    marked = [(file, table) for file, table in having if _is_marked(table.cells[name])]
    found = []
    unclear = None
    for file, table in marked if len(having) > 1 else ():
        try:
            found.append((table.cells, _column(table, name, settings)))
        except InputError as error:
            unclear = InputError(f"In {file.name!r}: {error}")
    kinds = {column.kind for _, column in found} & {"number", "date"}
    shown = {column.convention[0] for _, column in found if column.convention}
    shown |= {"." for _, table in having if table.cells[name].dtype.kind == "f"}
    if not is_mixed and len(shown) < 2:
        return
    if unclear:
        raise unclear
    respell = _with_month_name if "date" in kinds else _with_point
    is_set = settings.date_order if "date" in kinds else settings.decimal
    for frame, column in found if len(kinds) == 1 and not is_set else ():
        if column.convention:
            frame[name] = _respelled(frame[name], partial(respell, column.convention))


def _is_marked(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and matches(arrow_text(column), _MARKED).any().item()


def _column(table: RawTable, name: str, settings: FileSettings) -> Column:
    """Infer the column as its own file shows it. What is a count or a constant there may be a
    measure elsewhere.
    """
    conventions = conventions_of(table.cells, table.conventions)
    column = Schema.infer(table.cells[[name]], settings, conventions).columns[0]
    if column.kind not in ("identifier", "constant"):
        return column
    decimal = conventions.get("decimal", "." if conventions.get("separator") == "," else "")
    number = replace(column, kind="number", convention=decimal)
    date = replace(column, kind="date", convention=conventions.get("date_order", ""))
    own = table.cells[name]
    for measure in (number, date):
        shown = settled_by(untrained := replace(measure, convention=""), own, conventions)
        if not (problems := untrained.parse(own, settings, shown)[1]):
            return measure
        if not measure.parse(own, FileSettings(decimal=".", date_order="dmy"), conventions)[1]:
            raise InputError(f"{next(iter(problems.values()))}.")
    return column


def _respelled(column: pd.Series, respell: Callable[[str], str]) -> pd.Series:
    new = {cell: respell(cell) for cell in column.unique() if isinstance(cell, str)}
    return column.map(lambda cell: new.get(cell, cell)).astype(column.dtype)


def _with_point(convention: str, text: str) -> str:
    """
    >>> [_with_point(",", text) for text in ("1.200", "1.200,5 €", "1,234", "0.125")]
    ['1200', '1200.5 €', '1.2340', '0.1250']
    """
    decimal, thousands = (",", ".") if convention[0] == "," else (".", ",")
    grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}(\{thousands}\d\d)*(\{thousands}\d{{3}})+(?!\d)"
    text = re.sub(grouped, lambda number: number[0].replace(thousands, ""), text)
    text = re.sub(rf"\{decimal}(?=\d)", ".", text)
    return re.sub(r"\d\.\d{3}(?![\d.,])", r"\g<0>0", text)


def _with_month_name(order: str, text: str) -> str:
    """
    >>> [_with_month_name("mdy", text) for text in ("03/04/24 9:30", "2024-03-04")]
    ['04 Mar 24 9:30', '2024-03-04']
    """
    if order not in ("dmy", "mdy") or not (date := _DAY_AND_MONTH.match(text)):
        return text
    day, month = (date[2], date[3]) if order == "dmy" else (date[3], date[2])
    if not 1 <= int(month) <= 12:
        return text
    return f"{date[1]}{day} {_MONTHS[int(month) - 1]} {text[date.end() :]}"


def _stacked(name: str, frames: list[pd.DataFrame]) -> pd.Series:
    parts = [f[name] if name in f else pd.Series("", f.index, dtype="str") for f in frames]
    if len({part.dtype for part in parts}) > 1:
        parts = [as_text(part.astype(object)) for part in parts]
    return pd.concat(parts, ignore_index=True)


def _shared_conventions(tables: list[RawTable]) -> Conventions:
    """Where files disagree, "" keeps an ambiguous value unread."""
    shared: dict[str, str] = {}
    for table in tables:
        for key, value in conventions_of(table.cells, table.conventions).items():
            if key in OF_A_TABLE:
                shared[key] = value if shared.get(key, value) == value else ""
    return shared
