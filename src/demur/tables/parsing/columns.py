"""One column of a schema: what was learnt of it, and how its cells become typed values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from demur._core.serialization import stored
from demur.settings.table import FileSettings
from demur.tables.parsing.spelling import BLANKS, UNKNOWN, Distinct, Levels, spelled, tidy
from demur.tables.parsing.values import (
    Habits,
    Values,
    plain_numbers,
    read_dates,
    read_numbers,
    typed_dates,
)

Kind = Literal["number", "category", "date", "text", "given", "identifier", "constant", "empty"]
FEATURE_KINDS = ("number", "category", "date", "text")
_REMEDIES = {
    "number": "its mark may be for decimals or thousands. Set decimal (--decimal) to '.' or ','",
    "date": "the day or the month may come first. Set date_order (--date-order) to dmy or mdy",
}


@stored("column")
@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    reason: str
    """Why it has this kind, as a short phrase."""
    convention: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()
    """A category's labels; or the words that often stood in for a number or date in training."""

    def parse(
        self, cells: pd.Series, settings: FileSettings, habits: Habits
    ) -> tuple[Any, dict[int, str]]:
        """The typed values, and by position what is wrong with those that cannot be read."""
        if self.kind == "category":
            return self._categories(Distinct.of(cells)), {}
        if self.kind not in ("number", "date"):
            distinct = Distinct.of(cells)
            texts = np.array([tidy(text) for text in distinct.texts.to_pylist()], object)
            texts[distinct.gaps if self.kind == "text" else np.isin(texts, BLANKS)] = None
            return pd.array(texts, dtype="str").take(distinct.codes), {}
        read = self.read(cells, settings, habits)
        rows = np.flatnonzero(read.unreadable | read.ambiguous)
        if self.levels:
            words = Distinct.of(cells.iloc[rows])
            rows = rows[self._known.codes(words)[words.codes] < 0]
        problems = {
            row: self.problem(cell, read.ambiguous[row])
            for row, cell in zip(rows.tolist(), cells.iloc[rows], strict=True)
        }
        return read.values.astype("M8[s]") if self.kind == "date" else read.values, problems

    def read(self, cells: pd.Series, settings: FileSettings, habits: Habits) -> Values:
        if self.kind == "date":
            typed = typed_dates(cells)
            return typed or read_dates(Distinct.of(cells), settings, habits, self.convention)
        plain = None if self.unit == "%" else plain_numbers(cells, settings)
        return plain or read_numbers(
            Distinct.of(cells), settings, habits, self.convention, self.unit
        )

    def problem(self, cell: Any, is_ambiguous: bool) -> str:
        place = f"{tidy(spelled(cell))[:40]!r} in column {self.name!r}"
        if is_ambiguous:
            return f"{place} is ambiguous: {_REMEDIES[self.kind]}"
        return f"cannot read {place}"

    @cached_property
    def _known(self) -> Levels:
        return Levels(self.levels)

    def _categories(self, distinct: Distinct) -> pd.Categorical:
        """Training's labels, followed by the new ones."""
        codes = self._known.codes(distinct)
        is_new = codes == UNKNOWN
        new = Distinct(distinct.texts.filter(is_new), np.arange(is_new.sum()))
        labels = list(new.spellings())
        codes[is_new] = len(self.levels) + Levels(labels).codes(new)
        categories = pd.Index([*self.levels, *labels], dtype="str")
        return pd.Categorical.from_codes(codes[distinct.codes], categories)
