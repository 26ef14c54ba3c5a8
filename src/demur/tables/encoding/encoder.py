"""The encoder turns typed columns into arrays, by what was seen in training."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.encoding.dates import Cycles
from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.encoding.text.model import TextModel
from demur.tables.encoding.text.topics import Topics
from demur.tables.frames import Table
from demur.tables.parsing.columns import Labelled
from demur.tables.parsing.schema import Parsed
from demur.tables.parsing.spelling import spelled
from demur.tables.parsing.values import as_floats

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_DATES = ("datetime64", "datetime", "date")


@stored("categories")
@dataclass(frozen=True)
class Categories:
    levels: tuple[str, ...]
    width = 1

    @classmethod
    def fit(cls, column: pd.Series, fewest_rows: int = 1) -> "Categories":
        codes, labels = _labels(column)
        rows = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
        return cls(tuple(sorted(set(compress(labels, rows >= fewest_rows)))))

    def encode(self, column: pd.Series | Labelled) -> Floats:
        if isinstance(column, Labelled):
            labels = column.labels
            codes = column.codes.tolist()
            known = [
                self._codes.get(labels[code], UNSEEN) if code >= 0 else np.nan for code in codes
            ]
            return np.array(known).take(column.rows)
        rows, seen = _labels(column)
        return np.array([*(self._codes.get(label, UNSEEN) for label in seen), np.nan]).take(rows)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}


Part = Categories | Cycles | TextModel | Topics | None


@stored("encoder")
@dataclass(frozen=True)
class Encoder:
    """This tells how each feature, by position, becomes columns of numbers.

    >>> Encoder.fit(pd.DataFrame({"a": ["x", "y"]})).transform([["y"], ["z"], [None]]).values.T
    array([[ 1., -1., nan]])
    """

    parts: tuple[Part, ...]
    """A number's part is None."""

    @classmethod
    def fit(
        cls, table: Table, fewest_rows: int = 1, texts: Mapping[int, TextModel] | None = None
    ) -> "Encoder":
        """Learn from typed training rows. `texts` has the models of free text, by position.

        A category that fewer than `fewest_rows` rows have is not learnt.
        """
        if is_numeric(table):
            return cls((None,) * table.shape[1])
        texts = texts or {}
        columns = enumerate(typed_frame(table).items())
        return cls(tuple(texts.get(n) or _fit(column, fewest_rows) for n, (_, column) in columns))

    def transform(self, table: Table | Parsed) -> Encoded:
        features, levels, prescaled = self._columns
        if isinstance(table, Parsed):
            values = self._values(table.columns.items(), len(table.cells))
        elif is_numeric(table) and not any(self.parts):
            values = np.array(table, np.float64, order="C")
        else:
            values = self._values((frame := typed_frame(table)).items(), len(frame))
        if not isinstance(table, Parsed) and np.isinf(values).any():
            feature = features[np.isinf(values).any(axis=0).argmax()]
            name = typed_frame(table).columns[feature]
            raise InputError(f"Input X contains infinity in column {name!r}. Use NaN if unknown.")
        return Encoded(values, levels, features, prescaled, texts=self._texts)

    def _values(self, columns: Iterable[tuple[Any, Any]], rows: int) -> Floats:
        values = np.empty((rows, len(self._columns[0])))
        start = 0
        for part, (name, column) in zip(self.parts, columns, strict=True):
            if part is None or isinstance(part, Categories):
                values[:, start] = part.encode(column) if part else _numbers(column)
            else:
                values[:, start : start + part.width] = part.encode(pd.Series(column, name=name))
            start += part.width if part else 1
        return values

    @cached_property
    def _columns(self) -> tuple[Ints, Ints, np.ndarray]:
        """Give, per encoded column, its feature, its levels, and whether it is prescaled."""
        widths = [part.width if part else 1 for part in self.parts]
        features = np.repeat(np.arange(len(widths)), widths)
        levels = [max(1, len(p.levels)) if isinstance(p, Categories) else 0 for p in self.parts]
        prescaled = [isinstance(part, Cycles | TextModel | Topics) for part in self.parts]
        return features, np.array(levels, np.int64)[features], np.array(prescaled, bool)[features]

    @cached_property
    def _texts(self) -> tuple[Ints, ...]:
        features = (n for n, part in enumerate(self.parts) if isinstance(part, TextModel))
        return tuple(np.flatnonzero(self._columns[0] == feature) for feature in features)


def is_numeric(table: Table) -> bool:
    if isinstance(table, pd.DataFrame):
        return all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in table.dtypes)
    return isinstance(table, np.ndarray) and table.dtype.kind in "iuf"


def typed_frame(table: Table) -> pd.DataFrame:
    if not isinstance(table, np.ndarray) or table.dtype.kind not in "US":
        return pd.DataFrame(table)
    # An array of text may hold numbers, which NumPy turned into text beside a label.
    return pd.DataFrame({n: _from_text(cells) for n, cells in enumerate(table.astype(str).T)})


def _from_text(cells: np.ndarray) -> np.ndarray:
    with suppress(ValueError):
        return np.where(cells == "", "nan", cells).astype(np.float64)
    return cells


def _fit(column: pd.Series, fewest_rows: int) -> Part:
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {column.name!r}.")
    content = pd.api.types.infer_dtype(column.dropna()) if column.dtype == object else ""
    if column.dtype.kind in "iufm" or content in _NUMBERS:
        return None
    if column.dtype.kind == "M" or content in _DATES:
        return Cycles.fit(column)
    return Categories.fit(column, fewest_rows)


def _numbers(column: pd.Series) -> Floats:
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return as_floats(column)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {column.name!r} held numbers in training: {error}.") from None


def _labels(column: pd.Series) -> tuple[Ints, list[str]]:
    """Give each row's position among the labels, or -1 if it is missing; and the labels."""
    if column.dtype == object:
        column = column.map(_label, na_action="ignore")
    cells = column.array
    is_coded = isinstance(cells, pd.Categorical) and len(cells.categories) <= len(cells)
    codes, seen = (
        (cells.codes.astype(np.int64), cells.categories) if is_coded else cells.factorize()
    )
    return codes, [_label(value) for value in seen.tolist()]


def _label(value: Any) -> str:
    """As in Python, 1, 1.0 and True are equal."""
    return spelled(int(value) if isinstance(value, bool | np.bool_) else value)
