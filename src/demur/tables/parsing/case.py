"""One case is read without a data frame, which would take longer to make than the decision."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

from demur.errors import InputError, listed
from demur.tables.parsing.spelling import Cells

_PLAIN = (str, float, int, bool, type(None))


class Framed(Protocol):
    """These columns become a frame only for whoever needs one."""

    def to_frame(self) -> pd.DataFrame: ...


class Case:
    """This holds a dictionary's values, which are read as those of a frame of one row would be.

    >>> case = Case({"fault": "flat", "age": 3})
    >>> case.columns, case.column(1), case.to_frame().shape
    (['fault', 'age'], array([3]), (1, 2))
    """

    def __init__(self, cells: Mapping[Any, Any]) -> None:
        self.columns = list(cells)
        self._cells = list(cells.values())
        others = (pair for pair in cells.items() if type(pair[1]) not in _PLAIN)
        if several := [name for name, cell in others if pd.api.types.is_list_like(cell)]:
            raise InputError(
                f"A dictionary is one case, but it holds several values under {listed(several)}. "
                "Pass several cases as a data frame."
            )

    def __len__(self) -> int:
        return 1

    @property
    def index(self) -> pd.Index:
        return pd.RangeIndex(1)

    @property
    def has_names(self) -> bool:
        return set(map(type, self.columns)) == {str}

    def column(self, position: int) -> Cells:
        cell = self._cells[position]
        if isinstance(cell, str):
            return np.array([cell], object)
        if cell is None or isinstance(cell, int | float | np.number):
            return np.array([np.nan if cell is None else cell])
        return pd.Series([cell])

    def to_frame(self) -> pd.DataFrame:
        return self._frame

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame([dict(zip(self.columns, self._cells, strict=True))])


Rows: TypeAlias = pd.DataFrame | Case


def as_frame(rows: pd.DataFrame | Framed) -> pd.DataFrame:
    return rows if isinstance(rows, pd.DataFrame) else rows.to_frame()


def names_of(rows: Rows) -> list[Any]:
    return rows.columns if isinstance(rows, Case) else rows.columns.tolist()


def columns_at(rows: Rows, positions: Iterable[int]) -> Iterator[Cells]:
    if isinstance(rows, Case):
        return map(rows.column, positions)
    numbered = rows.set_axis(range(rows.shape[1]), axis=1)  # four times as quick as `iloc`
    return (numbered[position] for position in positions)
