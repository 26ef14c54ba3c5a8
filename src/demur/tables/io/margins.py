"""What stands around a table and would mislead learning: totals, remarks and notes.

Only a whole table can show them. `demur predict` writes them back like any other cell.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.errors import listed
from demur.settings.table import FileSettings
from demur.tables.io.layout import is_figure
from demur.tables.io.rows import REMARK, TOTAL
from demur.tables.parsing.columns import Column
from demur.tables.parsing.spelling import GAPS, arrow_text, fold, matches, spelled

_NOTES_END = 100  # the row by which notes beside a table have ended


def without_margins(
    cells: pd.DataFrame, unnamed: Sequence[str], settings: FileSettings, expected: Sequence[str]
) -> pd.DataFrame:
    """Whatever is left out, but for empty columns without a name, is added to the notices."""
    notices, spacers = [], empty_columns(cells, unnamed)
    if notes := _notes(cells, spacers, expected):
        notices.append(f"Notes beside the table are left out: column(s) {listed(notes)}.")
    table = cells.drop(columns=[*spacers, *notes])
    if notes:
        table = table.drop(index=_blank_rows(table))
    if len(remarks := _remarks(table)):
        notices.append(f"Remarks on a line of their own are left out: {listed(remarks)}.")
        table = table.drop(index=remarks.index)
    if _ends_in_total(table, settings):
        notices.append("The last row is left out, as it holds totals.")
        table = table[:-1]
    if len(table) < len(cells):  # a sheet's column may be of one type now
        mixed = [name for name, kind in table.dtypes.items() if pd.api.types.is_object_dtype(kind)]
        table = table.assign(**table[mixed].convert_dtypes()).reset_index(drop=True)
    table.attrs = cells.attrs | {"notices": cells.attrs["notices"] + notices}
    return table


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
    """The columns beyond an empty one that hold nothing but a block at the top, like a key."""
    names, wanted = list(cells), set(map(fold, expected))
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
    """Prose that is alone in its row, in a column of numbers or dates."""
    first = cells.iloc[:, 0]
    if cells.shape[1] == 1 or first.dtype.kind != "O":
        return first[:0]
    alone = first.iloc[_blank_rows(cells.iloc[:, 1:])]
    remarks = alone[np.array([bool(REMARK.search(spelled(cell))) for cell in alone], bool)]
    if len(remarks):
        others = {fold(spelled(cell)) for cell in first.drop(remarks.index)[:200]} - set(GAPS)
        return remarks if others and all(map(is_figure, others)) else first[:0]
    return remarks


def _ends_in_total(cells: pd.DataFrame, settings: FileSettings) -> bool:
    """`Total` may be a category, so the row must also add up, or lack what every other row has."""
    keys = [fold(spelled(cell)) for cell in cells.iloc[-1]] if len(cells) > 1 else []
    label, *rest = [position for position, key in enumerate(keys) if key] or [-1]
    if not (rest and TOTAL.fullmatch(keys[label]) and all(is_figure(keys[p]) for p in rest)):
        return False
    if keys[label] in map(fold, arrow_text(cells.iloc[:-1, label]).unique().to_pylist()):
        return False
    if any(not key and _filled(cells.iloc[:-1, p]).all() for p, key in enumerate(keys)):
        return True
    number = Column("", "number", "")
    columns = (number.parse(cells.iloc[:, p], settings, cells.attrs["habits"])[0] for p in rest)
    return any(
        np.count_nonzero(np.nan_to_num(values)) > 2
        and np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.005)
        for values in columns
    )
