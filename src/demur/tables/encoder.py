"""Typed columns to arrays, by what was seen in training."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from demur.plain import stored
from demur.tables.encoded import UNSEEN, Encoded


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    """Each feature's categories (None for a number), by position."""

    categories: tuple[tuple[str, ...] | None, ...]

    @classmethod
    def fit(cls, table: pd.DataFrame | np.ndarray, text: Collection[str] = ()) -> "Encoder":
        """Learn from typed training rows. `text` names the columns that hold free text."""
        frame = pd.DataFrame(table).infer_objects()
        return cls(tuple(_categories(frame.iloc[:, j]) for j in range(frame.shape[1])))

    def transform(self, table: pd.DataFrame | np.ndarray) -> Encoded:
        frame = pd.DataFrame(table)
        values = np.empty(frame.shape)
        for j, known in enumerate(self.categories):
            values[:, j] = _encode(frame.iloc[:, j], known)
        levels = np.array([0 if c is None else max(1, len(c)) for c in self.categories], np.int64)
        width = len(levels)
        origin = (table, np.arange(len(frame)))
        return Encoded(values, levels, np.arange(width), np.zeros(width, bool), origin)


def _categories(column: pd.Series) -> tuple[str, ...] | None:
    if column.dtype.kind in "iuf":
        return None
    return tuple(sorted({str(value) for value in column.dropna().unique()}))


def _encode(column: pd.Series, known: tuple[str, ...] | None) -> Any:
    if known is None:
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, seen = pd.factorize(column)
    position = {level: code for code, level in enumerate(known)}
    return np.array([*(position.get(str(value), UNSEEN) for value in seen), np.nan])[codes]
