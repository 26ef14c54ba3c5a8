"""A model remembers its table's schema, so that prediction reads as training did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur._core.serialization import stored
from demur.errors import InputError, listed, named
from demur.settings.table import FileSettings, TableSettings
from demur.tables.parsing.case import Rows, columns_at, names_of
from demur.tables.parsing.columns import FEATURE_KINDS, Column, Kind, as_array
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
)
from demur.tables.parsing.kinds import Inference, later_repeats
from demur.tables.parsing.spelling import find_column, fold, places_of

KIND_SETTINGS: dict[str, Kind] = {
    "categorical": "category",
    "numeric": "number",
    "dates": "date",
    "text": "text",
    "given": "given",
}
_DETECTED = FileSettings()


@dataclass(frozen=True)
class Parsed:
    cells: Rows
    columns: dict[str, Any]
    """These are as `Column.parse` gives them."""
    problems: np.ndarray
    """Per row, this tells why its first unread value could not be read, or ""."""

    @cached_property
    def features(self) -> pd.DataFrame:
        """Give them in training's order and spelling, as float64, Categorical, datetime64
        or str.
        """
        arrays = {name: as_array(values) for name, values in self.columns.items()}
        return pd.DataFrame(arrays, index=self.cells.index, copy=False)

    def to_frame(self) -> pd.DataFrame:
        return self.features


@stored("schema")
@dataclass(frozen=True)
class Schema:
    """This holds each column's kind.

    >>> schema = Schema.infer(pd.DataFrame({"age": ["30", "41,5"], "make": ["Ford", "Fiat"]}))
    >>> parsed = schema.parse(pd.DataFrame({"MAKE": ["ford "], "Age": ["abc"]}))
    >>> parsed.features["make"].tolist(), parsed.problems.tolist()
    (['Ford'], ["cannot read 'abc' in column 'age'"])
    """

    columns: tuple[Column, ...]
    free_form: tuple[str, ...] = ()
    """Where the target is a verdict, these are the given columns, in the order of their naming."""

    @classmethod
    def infer(
        cls,
        cells: pd.DataFrame,
        settings: FileSettings | None = None,
        conventions: Conventions | None = None,
    ) -> "Schema":
        """Infer it from training rows, as text or typed. `TableSettings` may override kinds."""
        if cells.columns.has_duplicates:
            twice = cells.columns[cells.columns.duplicated()].unique()
            raise InputError(f"Several columns are named {listed(twice)}. Name each differently.")
        settings = settings or _DETECTED
        declared = _declared_kinds(settings)
        conventions = conventions_of(cells, conventions)
        repeats = later_repeats(cells)
        if 5 * repeats.sum() > 4 * len(cells):  # a code that recurs so often is worth learning
            repeats[:] = False
        return cls(
            tuple(
                Inference(column, settings, conventions, repeats).column(
                    declared.get(fold(str(name)))
                )
                for name, column in cells.items()
            ),
            _free_form(settings, cells),
        )

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self._used)

    @property
    def text(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind == "text")

    def parse(
        self,
        cells: Rows,
        settings: FileSettings | None = None,
        conventions: Conventions | None = None,
    ) -> Parsed:
        """Give the features of any rows. A value that cannot be read is missing, and is
        a problem. The `conventions` are those that the rows' file has settled.
        """
        settings = settings or _DETECTED
        features: dict[str, Any] = {}
        problems = np.full(len(cells), "", object)
        found = columns_at(cells, self._positions(names_of(cells)))
        for column, its_cells in zip(self._used, found, strict=True):
            features[column.name], faults = column.parse(its_cells, settings, conventions or {})
            for row, fault in faults.items():
                problems[row] = problems[row] or fault
        return Parsed(cells, features, problems)

    def measures_in(self, cells: pd.DataFrame) -> Iterator[tuple[Column, pd.Series]]:
        """Give each column of numbers or dates that the cells have, with its cells."""
        places = zip(self._used, self._places(list(map(str, cells.columns))), strict=True)
        found = {c: own[0] for c, own in places if own and c.kind in ("number", "date")}
        return zip(found, columns_at(cells, found.values()), strict=True)

    @cached_property
    def _used(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.kind in FEATURE_KINDS)

    def _places(self, names: Sequence[str]) -> list[list[int]]:
        return places_of(self.features, names, {column.name for column in self.columns})

    def _positions(self, header: list[Any]) -> Sequence[int]:
        if (names := tuple(map(str, header))) == self.features:
            return range(len(names))
        found = dict(zip(self.features, self._places(names), strict=True))
        if missing := [name for name, positions in found.items() if not positions]:
            raise InputError(
                f"The table lacks {named('column', missing)}, which the model needs. "
                f"It has {listed(names)}."
            )
        if twice := [name for name, positions in found.items() if len(positions) > 1]:
            raise InputError(f"Several columns are named {listed(twice)}. Keep one of each name.")
        return [position for (position,) in found.values()]


def _free_form(settings: FileSettings, cells: pd.DataFrame) -> tuple[str, ...]:
    if not isinstance(settings, TableSettings) or not settings.verdict:
        return ()
    return tuple(dict.fromkeys(str(find_column(name, cells, "given")) for name in settings.given))


def _declared_kinds(settings: FileSettings) -> dict[str, Kind]:
    """Give the kinds by folded name. A name that is no feature, such as the target's,
    goes unused.
    """
    declared: dict[str, Kind] = {}
    for setting, kind in KIND_SETTINGS.items() if isinstance(settings, TableSettings) else ():
        declared |= {fold(name): kind for name in getattr(settings, setting)}
    return declared
