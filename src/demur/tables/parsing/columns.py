"""One column of a schema: what was learnt of it, and how its cells become typed values."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur._core.serialization import stored
from demur.settings.table import FileSettings
from demur.tables.parsing.labels import Levels, Spelling
from demur.tables.parsing.spelling import BLANKS, UNKNOWN, Distinct, spelled, tidy
from demur.tables.parsing.units import Unit
from demur.tables.parsing.values import (
    Habits,
    Values,
    plain_numbers,
    read_dates,
    read_numbers,
    typed_dates,
)
from demur.tables.parsing.zones import UNSTATED, as_dates

Kind = Literal["number", "category", "date", "text", "given", "identifier", "constant", "empty"]
FEATURE_KINDS = ("number", "category", "date", "text")
_REMEDIES = {
    "number": "its mark may be for decimals or thousands. Set decimal (--decimal) to '.' or ','",
    "date": "the day or the month may come first. Set date_order (--date-order) to dmy or mdy",
    "zone": "it has a time zone, and the training rows had none. Write it as they were written",
    "category": "several labels have this value. Give the column as text",
}
_ZONED = re.compile(r":\d\d[\d.,]* ?([ap]m)? ?([-+]\d|z|utc|[a-z]+t)", re.IGNORECASE)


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
    case_matters: bool = False
    """Among labels, or in the unit."""
    zeros_matter: bool = False
    """250, 250.0 and 250.00 are different labels."""
    magnitudes: bool = False
    """29.4k is 29,400."""
    zone: str = ""
    """The clock that times are brought to. Without one, they count as written."""

    def parse(
        self, cells: pd.Series, settings: FileSettings, habits: Habits
    ) -> tuple[Any, dict[int, str]]:
        """The typed values, and by position what is wrong with those that cannot be read."""
        if self.kind == "category":
            return self._categories(cells)
        if self.kind not in ("number", "date"):
            distinct = Distinct.of(cells)
            texts = np.array([tidy(text) for text in distinct.texts.to_pylist()], object)
            texts[distinct.gaps if self.kind == "text" else np.isin(texts, BLANKS)] = None
            return pd.array(texts, dtype="str").take(distinct.codes), {}
        read = self.read(cells, settings, habits)
        rows = np.flatnonzero(read.unreadable | read.ambiguous)
        if self.levels:
            rows = rows[self.codes(cells.iloc[rows]) < 0]
        problems = {
            row: self.problem(cell, read.ambiguous[row])
            for row, cell in zip(rows.tolist(), cells.iloc[rows], strict=True)
        }
        return as_dates(read.values, self.zone) if self.kind == "date" else read.values, problems

    def read(self, cells: pd.Series, settings: FileSettings, habits: Habits) -> Values:
        trained = self.convention
        if self.kind == "date":
            typed = typed_dates(cells, self.zone)
            return typed or read_dates(Distinct.of(cells), settings, habits, trained, self.zone)
        unit = Unit(self.unit, self.case_matters, self.magnitudes)
        is_checked = unit.name == "%" or (unit.needs_writing and cells.dtype.kind == "O")
        plain = None if is_checked else plain_numbers(cells, settings, habits, trained)
        return plain or read_numbers(Distinct.of(cells), settings, habits, trained, unit)

    def codes(self, cells: pd.Series) -> Ints:
        """Each row's position among the levels, or MISSING or UNKNOWN."""
        distinct = Distinct.of(cells)
        return self._known.codes(cells, distinct)[distinct.codes]

    def problem(self, cell: Any, is_ambiguous: bool) -> str:
        text = tidy(spelled(cell))
        place = f"{text[:40]!r} in column {self.name!r}"
        if is_ambiguous:
            is_zoned = self.zone == UNSTATED and _ZONED.search(text)
            return f"{place} is ambiguous: {_REMEDIES['zone' if is_zoned else self.kind]}"
        return f"cannot read {place}"

    @property
    def _spelling(self) -> Spelling:
        return Spelling(self.case_matters, self.zeros_matter)

    @cached_property
    def _known(self) -> Levels:
        return Levels(self.levels, self._spelling if self.kind == "category" else None)

    def _categories(self, cells: pd.Series) -> tuple[pd.Categorical, dict[int, str]]:
        """Training's labels, followed by the new ones."""
        distinct = Distinct.of(cells)
        codes = self._known.codes(cells, distinct)
        is_new = codes == UNKNOWN
        new = Distinct(distinct.texts.filter(is_new), np.arange(is_new.sum()))
        labels = self._spelling.labels(new)
        code_of = {text: code for code, texts in enumerate(labels.values()) for text in texts}
        codes[is_new] = [len(self.levels) + code_of[tidy(text)] for text in new.texts.to_pylist()]
        categories = pd.Index([*self.levels, *labels], dtype="str")
        problems = {}
        if self.zeros_matter:
            rows = np.flatnonzero(self._known.blurred(cells, distinct)[distinct.codes])
            problems = {row: self.problem(cells.iloc[row], True) for row in rows.tolist()}
        return pd.Categorical.from_codes(codes[distinct.codes], categories), problems
