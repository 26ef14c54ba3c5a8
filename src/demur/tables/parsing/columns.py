"""A column of a schema holds what was learnt of it, and turns its cells into typed values."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored
from demur.settings.table import FileSettings
from demur.tables.parsing.conventions import (
    Conventions,
    key_for,
)
from demur.tables.parsing.labels import Levels, Spelling, typed_numbers
from demur.tables.parsing.spelling import BLANKS, UNKNOWN, Cells, Distinct, spelled, tidy, truth
from demur.tables.parsing.units import Unit
from demur.tables.parsing.values import (
    Decimals,
    Values,
    or_usual,
    plain_dates,
    plain_numbers,
    read_dates,
    read_numbers,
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
_FLAGS: dict[bool | None, str] = {False: "0", True: "1"}
_ZONED = re.compile(r":\d\d[\d.,]* ?([ap]m)? ?([-+]\d|z|utc|[a-z]+t)", re.IGNORECASE)


class Labelled(NamedTuple):
    """This is a parsed category, at a cost that does not grow with the levels that these
    rows lack.
    """

    labels: tuple[str, ...]
    """Those of training come first, and then the new ones."""
    codes: Ints
    """Per distinct cell, this holds its label, or MISSING."""
    rows: Ints
    """Per row, this holds its distinct cell."""


@stored("column")
@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    reason: str
    """This tells why it has this kind, as a short phrase."""
    convention: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()
    """These are a category's labels; or the words that often stood in for a number or date in
    training.
    """
    case_matters: bool = False
    """Case counts among the labels, or in the unit."""
    zeros_matter: bool = False
    """250, 250.0 and 250.00 are different labels."""
    magnitudes: bool = False
    """29.4k is 29,400."""
    zone: str = ""
    """This is the clock that times are brought to. Without one, they count as written."""
    is_flag: bool = False
    """Training had only 0 and 1, so false and true are these."""

    def parse(
        self, cells: Cells, settings: FileSettings, conventions: Conventions
    ) -> tuple[Any, dict[int, str]]:
        """Give the typed values, and by position what is wrong with those that cannot be read."""
        if self.kind == "category":
            return self._categories(cells)
        if self.kind not in ("number", "date"):
            distinct = Distinct.of(cells)
            texts = np.array(list(map(tidy, distinct.words)), object)
            texts[distinct.gaps if self.kind == "text" else np.isin(texts, BLANKS)] = None
            return pd.array(texts, dtype="str").take(distinct.codes), {}
        read = self.read(cells, settings, conventions)
        (rows,) = (read.unreadable | read.ambiguous).nonzero()
        if self.levels and len(rows):
            rows = rows[self.codes(cells.take(rows)) < 0]
        problems = self._problems(cells, rows, read.ambiguous)
        return as_dates(read.values, self.zone) if self.kind == "date" else read.values, problems

    @property
    def setting(self) -> str:
        """Name the setting that settles this column's ambiguous values."""
        return "decimal" if self.kind == "number" else "date_order"

    def read(self, cells: Cells, settings: FileSettings, conventions: Conventions) -> Values:
        """Read numbers or dates. No cell has a say in how another is read."""
        if self.kind == "date" or cells.dtype.kind == "O":
            cells = cells if isinstance(cells, pd.Series) else pd.Series(cells)
        if self.kind == "date":
            order = self._date_order(settings, conventions)
            return plain_dates(cells, self.zone) or read_dates(Distinct.of(cells), order, self.zone)
        decimals = Decimals(*(self._decimal(mark, settings, conventions) for mark in ",."))
        unit = self._unit
        is_checked = unit.name == "%" or (cells.dtype.kind == "O" and unit.needs_writing)
        plain = None if is_checked else plain_numbers(cells, decimals.with_point)
        return plain or read_numbers(self._as_numbers(cells), decimals, unit)

    def _date_order(self, settings: FileSettings, conventions: Conventions) -> str:
        if settings.date_order or self.convention == "ymd":
            return settings.date_order or "ymd"
        usual = self.convention or conventions.get("date_order", "")
        return conventions.get(key_for("date_order", self.name), usual)

    def _decimal(self, mark: str, settings: FileSettings, conventions: Conventions) -> str:
        """Give the decimal mark under which to read 1.234 or 1,234, whichever has this `mark`."""
        trained = self.convention[0] if mark in self.convention else conventions.get("decimal")
        shown = conventions.get(key_for("decimal", self.name), trained)
        return settings.decimal or or_usual(shown, mark, conventions)

    def _as_numbers(self, cells: Cells) -> Distinct:
        """Write out true and false, and the unit that a typed number has no place for."""
        distinct = Distinct.of(cells)
        if self.is_flag:
            digits = [_FLAGS.get(truth(word), word) for word in distinct.words]
            distinct = Distinct(digits, distinct.codes)
        if self._unit.needs_writing and self.unit != "%":
            pairs = zip(distinct.words, typed_numbers(cells, distinct), strict=True)
            words = [word + self.unit if word and is_typed else word for word, is_typed in pairs]
            distinct = Distinct(words, distinct.codes)
        return distinct

    def codes(self, cells: Cells) -> Ints:
        """Give each row's position among the levels, or MISSING or UNKNOWN."""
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

    @cached_property
    def _unit(self) -> Unit:
        return Unit(self.unit, self.case_matters, self.magnitudes)

    def _problems(self, cells: Cells, rows: Ints, is_ambiguous: Bools) -> dict[int, str]:
        unread = zip(rows.tolist(), cells.take(rows).tolist(), strict=True) if len(rows) else ()
        return {row: self.problem(cell, is_ambiguous[row]) for row, cell in unread}

    def _categories(self, cells: Cells) -> tuple[Labelled, dict[int, str]]:
        distinct = Distinct.of(cells)
        labels = {}
        problems = {}
        codes = self._known.codes(cells, distinct)
        if UNKNOWN in codes.tolist():
            is_new = codes == UNKNOWN
            new = list(compress(distinct.words, is_new))
            labels = self._spelling.labels(Distinct(new, np.arange(len(new))))
            code_of = {text: code for code, texts in enumerate(labels.values()) for text in texts}
            codes[is_new] = [len(self.levels) + code_of[tidy(text)] for text in new]
        if self.zeros_matter:
            blurred = self._known.blurred(cells, distinct)[distinct.codes]
            problems = self._problems(cells, np.flatnonzero(blurred), blurred)
        return Labelled(
            (*self.levels, *labels) if labels else self.levels, codes, distinct.codes
        ), problems


def as_array(values: Any) -> Any:
    """Give what `Column.parse` gave, as a frame can hold it."""
    if not isinstance(values, Labelled):
        return values
    categories = pd.Index(values.labels, dtype="str")
    return pd.Categorical.from_codes(values.codes[values.rows], categories)
