"""What a model remembers of its table, so that prediction reads as training did."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur._core.serialization import stored
from demur.errors import InputError, listed
from demur.settings.table import FileSettings, TableSettings
from demur.tables.parsing.columns import FEATURE_KINDS, Column, Kind
from demur.tables.parsing.kinds import Inference, later_repeats
from demur.tables.parsing.spelling import fold
from demur.tables.parsing.values import Habits, habits_of

KIND_SETTINGS: dict[str, Kind] = {
    "categorical": "category",
    "numeric": "number",
    "dates": "date",
    "text": "text",
    "given": "given",
}


@dataclass(frozen=True)
class Parsed:
    features: pd.DataFrame
    """In training's order and spelling: float64, Categorical, datetime64 or str."""
    problems: np.ndarray
    """Per row: why its first unread value could not be read, or ""."""


@stored("schema")
@dataclass(frozen=True)
class Schema:
    """Each column's kind.

    >>> schema = Schema.infer(pd.DataFrame({"age": ["30", "41,5"], "make": ["Ford", "Fiat"]}))
    >>> parsed = schema.parse(pd.DataFrame({"MAKE": ["ford "], "Age": ["abc"]}))
    >>> parsed.features["make"].tolist(), parsed.problems.tolist()
    (['Ford'], ["cannot read 'abc' in column 'age'"])
    """

    columns: tuple[Column, ...]

    @classmethod
    def infer(cls, cells: pd.DataFrame, settings: FileSettings | None = None) -> "Schema":
        """From training rows, as text or typed. `TableSettings` may override kinds."""
        if cells.columns.has_duplicates:
            twice = cells.columns[cells.columns.duplicated()].unique()
            raise InputError(f"Several columns are named {listed(twice)}. Name each differently.")
        settings = settings or FileSettings()
        given = _given_kinds(cells, settings)
        habits, repeats = habits_of(cells), later_repeats(cells)
        if 5 * repeats.sum() > 4 * len(cells):  # a code that recurs so often is worth learning
            repeats[:] = False
        return cls(
            tuple(
                Inference(column, settings, habits, repeats).column(given.get(fold(str(name))))
                for name, column in cells.items()
            )
        )

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind in FEATURE_KINDS)

    @property
    def text(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.kind == "text")

    def parse(self, cells: pd.DataFrame, settings: FileSettings | None = None) -> Parsed:
        """The features of any rows. A value that cannot be read is missing, and is a problem."""
        used = [column for column in self.columns if column.kind in FEATURE_KINDS]
        settings, habits = settings or FileSettings(), habits_of(cells)
        features: dict[str, Any] = {}
        problems = np.full(len(cells), "", object)
        for column, position in zip(used, self._positions(cells), strict=True):
            own = self._habits_for(column, habits)
            features[column.name], faults = column.parse(cells.iloc[:, position], settings, own)
            for row, fault in faults.items():
                problems[row] = problems[row] or fault
        return Parsed(pd.DataFrame(features, index=cells.index, copy=False), problems)

    def _habits_for(self, column: Column, habits: Habits) -> Habits:
        """A column that differed from others in training is not overruled by their habit."""
        if not (own := _habit(column)) or len(self._habits) < 2:
            return habits
        others = self._habits - {own}
        return {
            key: habit for key, habit in habits.items() if key == "separator" or habit not in others
        }

    @cached_property
    def _habits(self) -> set[str]:
        return set(map(_habit, self.columns)) - {""}

    def _positions(self, cells: pd.DataFrame) -> list[int]:
        names = [str(name) for name in cells.columns]
        own = {column.name for column in self.columns}
        exact: dict[str, list[int]] = defaultdict(list)
        folded: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            (exact[name] if name in own else folded[fold(name)]).append(position)
        found = {name: exact[name] or folded[fold(name)] for name in self.features}
        if missing := [name for name, positions in found.items() if not positions]:
            raise InputError(
                f"The table lacks the column(s) {listed(missing)}, which the model needs. "
                f"It has {listed(names)}."
            )
        if twice := [name for name, positions in found.items() if len(positions) > 1]:
            raise InputError(f"Several columns are named {listed(twice)}. Keep one of each name.")
        return [position for (position,) in found.values()]


def _habit(column: Column) -> str:
    return column.convention[:1] if column.kind == "number" else column.convention


def _given_kinds(cells: pd.DataFrame, settings: FileSettings) -> dict[str, Kind]:
    """By folded name. A name that is no feature, such as the target's, goes unused."""
    given: dict[str, Kind] = {}
    real_names = cells.attrs.get("named", {})
    for setting, kind in KIND_SETTINGS.items() if isinstance(settings, TableSettings) else ():
        given |= {fold(real_names.get(name, name)): kind for name in getattr(settings, setting)}
    return given
