"""Every learner takes its rows as these arrays."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.frames import Layout, Table
from demur.tables.parsing.case import Framed, as_frame

UNSEEN = -1.0


@dataclass(frozen=True)
class Origin:
    """This is the caller's table, for an outside estimator that reads it for itself."""

    table: Table | Framed
    layout: Layout
    features: Ints
    """Per feature, this holds its position among the layout's columns."""
    rows: Ints
    kept: Ints | None = None
    """These are the only columns to show, if not all."""

    def narrowed(self, features: Ints) -> "Origin":
        if self.layout.is_folded:
            raise InputError(
                f"Cannot select among the {self.layout.width:,} columns of a sparse matrix. "
                "Make it dense, or reduce it first."
            )
        return replace(self, kept=self.features[features])

    def own(self, numbers: dict[int, Floats] | None = None) -> Any:
        """Give these rows in the caller's form, with `numbers` in place of the features
        they name.
        """
        cells = self.table
        if isinstance(cells, np.ndarray):
            cells = pd.DataFrame(cells, columns=self.layout.names, copy=False)
        cells = as_frame(cells).iloc[self.rows]
        for feature, values in (numbers or {}).items():
            cells.isetitem(self.layout.positions(cells)[self.features[feature]], values)
        return self.layout.own(cells, self.kept)


@stored("encoded")
@dataclass(frozen=True)
class Encoded:
    """This holds rows as one matrix. A category is its code from 0, or UNSEEN; a missing value is
    NaN.
    """

    values: Floats
    levels: Ints
    """Per column, this holds its number of categories, or 0 for a number."""
    source: Ints
    """Per column, this holds the feature (column of the user's table) that it was made from."""
    prescaled: Bools
    """Per column, this marks a number that already has its weight in distances, and is not
    standardised.
    """
    origin: Origin | None = field(default=None, repr=False)
    """This is None once the columns no longer mirror the caller's table."""
    given: Floats | None = None
    """This holds, as rows × classes, what an outside source answered, or NaN. It is a base, and no
    feature.
    """
    texts: tuple[Ints, ...] = ()
    """Per free text, this holds its columns: any class probabilities, then the share of known
    wording.
    """

    @classmethod
    def of(cls, values: Any, levels: Any = None) -> "Encoded":
        """Take a matrix as it stands: all numbers, unless `levels` says otherwise."""
        values = np.asarray(values, dtype=np.float64)
        width = values.shape[1]
        levels = np.zeros(width, np.int64) if levels is None else np.asarray(levels, np.int64)
        return cls(values, levels, np.arange(width), np.zeros(width, bool))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def categorical(self) -> Bools:
        return self.levels > 0

    @property
    def unseen(self) -> Bools:
        """Tell, per cell, whether it holds a category that training did not."""
        return (self.values == UNSEEN) & self.categorical

    @property
    def answers(self) -> list[Ints]:
        """Give, per free text that tells of the classes, the columns of its probabilities."""
        return [columns[:-1] for columns in self.texts if len(columns) > 1]

    @property
    def is_wording(self) -> Bools:
        """Tell, per column, whether it is the share of a text's wording that training knew."""
        flags = np.zeros(len(self.levels), bool)
        flags[[columns[-1] for columns in self.texts]] = True
        return flags

    def slots(self, column: int | np.integer | Ints) -> Ints:
        """Give a category column, or several, as positions in a table of (unseen, levels…,
        missing).
        """
        codes = self.values[:, column]
        return np.where(np.isnan(codes), self.levels[column], codes).astype(np.int64) + 1

    def take(self, rows: Ints | Bools | slice) -> "Encoded":
        origin = self.origin and replace(self.origin, rows=self.origin.rows[rows])
        given = None if self.given is None else self.given[rows]
        return replace(self, values=self.values[rows], origin=origin, given=given)

    def columns(self, kept: Ints | Bools) -> "Encoded":
        values = np.ascontiguousarray(self.values[:, kept])
        return Encoded(values, self.levels[kept], self.source[kept], self.prescaled[kept])

    def joined(self, numbers: Floats) -> "Encoded":
        """Give these rows with further prescaled numbers, which together are one more feature."""
        width = numbers.shape[1]
        return Encoded(
            np.hstack([self.values, numbers]),
            np.append(self.levels, np.zeros(width, np.int64)),
            np.append(self.source, np.full(width, self.source.max(initial=-1) + 1)),
            np.append(self.prescaled, np.ones(width, bool)),
            texts=self.texts,
        )
