"""Totals, remarks and notes stand around a table, and would mislead learning.

Only a whole table can show them. `demur predict` writes them back like any other cell.
"""

import re
from collections.abc import Sequence
from math import isclose

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.errors import listed, named
from demur.settings.table import FileSettings
from demur.tables.io.layout import is_figure
from demur.tables.io.raw import RawTable
from demur.tables.io.rows import REMARK
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
)
from demur.tables.parsing.kinds import Inference
from demur.tables.parsing.notation import interpret_numbers
from demur.tables.parsing.spelling import GAPS, Distinct, arrow_text, fold, matches, spelled

_NOTES_END = 100  # the row by which notes beside a table have ended
_MOST_SUMS = 8  # so many columns tell a row of totals
_RECENT = 200  # rows
_ROUNDING = 0.005


def without_margins(
    raw: RawTable, unnamed: Sequence[str], settings: FileSettings, expected: Sequence[str]
) -> RawTable:
    """Whatever is left out, but for empty columns without a name, is added to the notices."""
    cells = raw.cells
    notices = list(raw.notices)
    spacers = empty_columns(cells, unnamed)
    if notes := _notes(cells, spacers, expected):
        notices.append(f"Notes beside the table are left out: {named('column', notes)}.")
    table = cells.drop(columns=[*spacers, *notes])
    if notes:
        table = table.drop(index=_blank_rows(table))
    if len(remarks := _remarks(table)):
        notices.append(f"Remarks on a line of their own are left out: {listed(remarks)}.")
        table = table.drop(index=remarks.index)
    if ends_in_total(table, settings, conventions_of(table, raw.conventions)):
        notices.append("The last row is left out, as it holds totals.")
        table = table[:-1]
    if len(table) < len(cells):  # a sheet's column may be of one type now
        mixed = [name for name, kind in table.dtypes.items() if pd.api.types.is_object_dtype(kind)]
        table = table.assign(**table[mixed].convert_dtypes()).reset_index(drop=True)
    return RawTable(table, raw.conventions, tuple(notices))


def empty_columns(cells: pd.DataFrame, among: Sequence[str]) -> list[str]:
    empty = [name for name in among if not _filled(cells[name]).any()]
    return empty[1:] if len(empty) == cells.shape[1] else empty


def _filled(column: pd.Series) -> Bools:
    if column.dtype.kind != "O":
        return column.notna().to_numpy()
    return matches(arrow_text(column), r"[^\s\pZ]")


def _blank_rows(cells: pd.DataFrame) -> Ints:
    rows = np.arange(len(cells))
    for position in range(cells.shape[1]):
        if not len(rows := rows[~_filled(cells.iloc[rows, position])]):
            break
    return rows


def _notes(cells: pd.DataFrame, spacers: list[str], expected: Sequence[str]) -> list[str]:
    """Give the columns beyond an empty one that hold nothing but a block at the top, like a key."""
    names = list(cells)
    wanted = set(map(fold, expected))
    first = next((n for n, name in enumerate(names) if name not in spacers), 0)
    for spacer in (n for n, name in enumerate(names) if n > first and name in spacers):
        beyond = [name for name in names[spacer:] if name not in spacers]
        filled = [np.flatnonzero(_filled(cells[name])) for name in beyond]
        rows = np.unique(np.concatenate([np.arange(0), *filled]))
        is_at_top = not len(rows) or (rows[0] < 3 and rows[-1] < min(_NOTES_END, len(cells) / 2))
        if is_at_top and not wanted & set(map(fold, beyond)):
            return beyond
    return []


def _remarks(cells: pd.DataFrame) -> pd.Series:
    """Give prose that is alone in its row, in a column of numbers or dates."""
    first = cells.iloc[:, 0]
    if cells.shape[1] == 1 or first.dtype.kind != "O":
        return first[:0]
    alone = first.iloc[_blank_rows(cells.iloc[:, 1:])]
    remarks = alone[np.array([bool(REMARK.search(spelled(cell))) for cell in alone], bool)]
    if len(remarks):
        others = {fold(spelled(cell)) for cell in first.drop(remarks.index)[:200]} - set(GAPS)
        return remarks if others and all(map(is_figure, others)) else first[:0]
    return remarks


def ends_in_total(cells: pd.DataFrame, settings: FileSettings, conventions: Conventions) -> bool:
    """Tell whether the last row is unlike a case, and at least half of its numbers are sums or
    means.
    """
    if len(cells) < 3:
        return False
    last = Distinct(list(map(spelled, cells.iloc[-1])), np.arange(0))
    above = cells.iloc[:-1]
    is_number = interpret_numbers(last.figures)[0].readable
    lacks_a_cell = any(_filled(above.iloc[:, p]).all() for p in np.flatnonzero(last.gaps))
    words = np.flatnonzero(~is_number & ~last.gaps)
    if not lacks_a_cell and any(_ends_as_usual(cells.iloc[-_RECENT:, p]) for p in words):
        return False
    columns = (cells.iloc[:, p] for p in np.flatnonzero(is_number)[:_MOST_SUMS])
    read = (
        Inference(own, settings, conventions, np.zeros(0, bool)).numbers.values for own in columns
    )
    numbers = [values[~np.isnan(values)] for values in read if abs(values[-1]) > 0]
    summaries = sum(_is_sum(values) or _is_mean(values) for values in numbers)
    return 2 * summaries >= len(numbers) and any(map(_is_telling_sum, numbers))


def _ends_as_usual(column: pd.Series) -> bool:
    """Tell whether the last cell is like one above it, as T-12 is like T-7."""
    *above, last = (re.sub(r"\d+", "0", spelled(cell)) for cell in column.tolist())
    return last in above


def _is_sum(values: Floats) -> bool:
    return isclose(values[:-1].sum(), values[-1], rel_tol=_ROUNDING)


def _is_mean(values: Floats) -> bool:
    return isclose(values.mean(), values[-1], rel_tol=_ROUNDING)


def _is_telling_sum(values: Floats) -> bool:
    """A usual value may be the sum by chance, and so is the 3 of 1, 2, 3."""
    return _is_sum(values) and values[-1] not in values[:-1] and np.diff(values, 2).any().item()
