"""This module infers which kind of column some cells are."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats
from demur.errors import InputError, counted
from demur.settings.table import FileSettings
from demur.tables.parsing.columns import Column, Kind
from demur.tables.parsing.conventions import (
    OF_A_TABLE,
    Conventions,
    LazyConventions,
    key_for,
)
from demur.tables.parsing.labels import AS_WRITTEN, MOST_CODES, Spelling, are_codes
from demur.tables.parsing.names import names_a_date, names_an_identifier
from demur.tables.parsing.notation import (
    DURATION,
    LETTERS_FIRST,
    interpret_dates,
    interpret_numbers,
    unix_seconds,
)
from demur.tables.parsing.spelling import Distinct, arrow_text, as_text, matches
from demur.tables.parsing.values import (
    Values,
    infer_dates,
    infer_numbers,
    infer_plain_numbers,
    typed_dates,
)
from demur.tables.parsing.zones import UNSTATED

AS_SET = "as set"
MOST_STRAYS = 0.1  # the share of cells that a column of numbers or dates may leave unread
_FAILED_NUMBER = r"^(#.*[!?]|#+|[-+]?inf(inity)?)$"
# Scripts without spaces have no capitals either, and about four characters to a word.
_WORDS = (r"\s\pL|[\p{Han}\p{Hiragana}\p{Katakana}]", r"\p{Lo}[\p{Lo}\pM\p{Po}\p{Cf}]{3}")
_ASCII_WORDS = (r"\s[A-Za-z]",)  # which count the same there, and take no time to compile


def later_repeats(cells: pd.DataFrame) -> Bools:
    """Give the rows that equal an earlier one in every column, if there are enough to make a
    record.
    """
    if cells.shape[1] < 3:
        return np.zeros(len(cells), bool)
    rows = np.arange(len(cells))
    records = np.zeros(len(cells), np.int64)
    for _, column in cells.items():
        if len(rows):  # a row that is alone so far stays alone, so few columns are read whole
            part = column.iloc[rows] if len(rows) < len(cells) else column
            codes = pd.factorize(as_text(part) if part.dtype.kind == "O" else part)[0]
            records = pd.factorize(records * (len(cells) + 1) + codes)[0]
            shared = np.bincount(records)[records] > 1
            rows = rows[shared]
            records = records[shared]
    repeats = np.zeros(len(cells), bool)
    repeats[rows] = pd.Index(records).duplicated()
    return repeats


def _are_flags(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


@dataclass(frozen=True)
class Inference:
    """This tells what a column's cells show. Each part is worked out when it is first needed."""

    cells: pd.Series
    settings: FileSettings
    conventions: Conventions
    repeats: Bools = field(default_factory=lambda: np.zeros(0, bool))
    """These rows repeat a whole record, which says nothing against an identifier."""

    def column(self, declared: Kind | None = None) -> Column:
        """Give the column under the `declared` kind, or else under the one that its cells show."""
        kind, reason = (declared, AS_SET) if declared else self.kind()
        column = Column(self._name, kind, reason)
        if kind in ("number", "date"):
            return self._measured(column, self.numbers if kind == "number" else self.dates)
        if kind != "category":
            return column
        spelling = AS_WRITTEN if declared else Spelling.of(self._distinct)
        spellings = spelling.labels(self._distinct)
        if not declared and len(spellings) == 1 and not self._blanks.any():
            return Column(self._name, "constant", "the same in every row")
        merged = sum(len(texts) - 1 for texts in spellings.values())
        reason = f"{counted(len(spellings), 'label')}, {reason}".removesuffix(", ")
        reason += f"; {counted(merged, 'other spelling')} merged" if merged else ""
        return replace(column, reason=reason, levels=tuple(spellings), **asdict(spelling))

    def kind(self) -> tuple[Kind, str]:
        is_declared = isinstance(self.cells.dtype, pd.CategoricalDtype)
        if not is_declared and self._plain:
            return self._kind_of_numbers(self._plain.values)
        if self.cells.dtype.kind == "M" and self.cells.nunique() > 1:
            return "date", "dates"
        distinct = self._distinct
        if self._blanks.all() or (distinct.gaps.all() and self._is_uniform):
            return "empty", "no values"
        if self._is_uniform:
            return "constant", "the same in every row"
        if self.cells.dtype.kind == "m":
            return "number", "durations"
        if is_declared:
            return "category", "as declared"
        if not matches(self._probe.figures, r"[-\d]").any():
            return self._kind_of_words()
        if self._holds_dates():
            return "date", "dates"
        if not self._holds_numbers():
            is_mixed = (
                matches(self._probe.figures, r"^[-+]?[\d.,]+$").sum() > len(self._probe.texts) / 2
            )
            return self._kind_of_words("numbers mixed with words" if is_mixed else "")
        if matches(distinct.figures, r"^(0\d+|\d{16,})$").any() and self._is_whole(self.numbers):
            return self._kind_of_words("codes made of digits")
        return self._kind_of_numbers(self.numbers.values)

    @cached_property
    def numbers(self) -> Values:
        return self._plain or infer_numbers(self._distinct, self.settings, self._conventions)

    @cached_property
    def dates(self) -> Values:
        return typed_dates(self.cells) or infer_dates(
            self._distinct, self.settings, self._conventions
        )

    @property
    def _name(self) -> str:
        return str(self.cells.name)

    @cached_property
    def _conventions(self) -> Conventions:
        """Cells from a ledger keep the convention that their column was decided under."""
        # A closure over `self` would make a cycle, which keeps the cells in memory.
        table = self.conventions
        name = self._name

        def find() -> Conventions:
            keys = {setting: key_for(setting, name) for setting in OF_A_TABLE}
            return {**table, **{setting: table[k] for setting, k in keys.items() if k in table}}

        return LazyConventions(find)

    @cached_property
    def _distinct(self) -> Distinct:
        return Distinct.of(self.cells)

    @cached_property
    def _plain(self) -> Values | None:
        read = infer_plain_numbers(self.cells, self.settings, self._conventions)
        return read if read is None or self._is_whole(read) else read._replace(convention=".")

    @cached_property
    def _blanks(self) -> Bools:
        return matches(self._distinct.figures, r"^\??$")

    @property
    def _is_uniform(self) -> bool:
        return len(self._distinct.texts) == 1

    @cached_property
    def _probe(self) -> Distinct:
        """Give a few cells, which rule out most kinds for little work."""
        filled = np.flatnonzero(~self._distinct.gaps[self._distinct.codes])
        return Distinct.of(self.cells.iloc[filled[:: max(1, len(filled) // 200)]])

    def _holds_dates(self) -> bool:
        readable = interpret_dates(self._probe.figures, self.settings.date_order == "ymd").readable
        is_number = matches(self._probe.figures, r"^\d+$")
        if not (readable & ~is_number).any():
            return False
        if matches(self._probe.figures, DURATION).all():  # times of day, unless one is past 24:00
            return not (self.dates.unreadable & ~self.numbers.unreadable).any()
        return self._few_strays(self.dates)

    def _holds_numbers(self) -> bool:
        if (
            not interpret_numbers(self._probe.figures)[0].readable.any()
            or self._are_lettered_codes()
        ):
            return False
        distinct = self._distinct
        numbers = self.numbers
        failed = matches(distinct.figures, _FAILED_NUMBER)[distinct.codes]
        if not (numbers.unreadable & ~failed).any():
            return True
        # Among a few values, a word such as '5more' is a label like the others.
        return len(distinct.texts) > 10 and self._few_strays(numbers)

    @property
    def _has_letters_first(self) -> bool:
        return matches(self._probe.texts, LETTERS_FIRST).mean() > 0.5

    def _are_lettered_codes(self) -> bool:
        """RM12.50 is an amount and DRG 470 a code, unless there are too many for labels."""
        texts = self._probe.figures
        is_varied = len(self._distinct.texts) > max(MOST_CODES, len(self.cells) / 4)
        like_amounts = matches(texts, r"\d[.,'’ ]\d\d") | (is_varied & matches(texts, r" [1-9]"))
        return self._has_letters_first and like_amounts.mean() < 0.5

    def _few_strays(self, read: Values) -> bool:
        """Strays are few if they fill few rows, or are a few words such as 'not measured' beside
        many values.
        """
        good = ~np.isnan(read.values) | read.ambiguous
        strays = read.unreadable
        if strays.sum() <= MOST_STRAYS * (good | strays).sum():
            return True
        values, words = (len(np.unique(self._distinct.codes[rows])) for rows in (good, strays))
        return words <= 3 and values >= 30

    @staticmethod
    def _is_whole(read: Values) -> bool:
        return not (read.values > np.floor(read.values)).any()

    def _kind_of_numbers(self, values: Floats) -> tuple[Kind, str]:
        known = values[~np.isnan(values)]
        if self.numbers.ambiguous.any():
            return "number", "numbers"
        if not len(known):
            return "empty", "no values"
        if self._are_codes(known):
            return "category", "codes that differ by their zeros"
        if len(known) == len(values) and np.ptp(known) == 0:
            return "constant", "the same in every row"
        if self._are_day_numbers(known):
            return "date", "dates written as numbers"
        is_amount = self.numbers.unit.name or self.numbers.unit.magnitudes
        may_count = not is_amount or self._has_letters_first
        if self._is_whole(self.numbers) and may_count and self._are_serials(values):
            return "identifier", "a different whole number for each record"
        if known.min() > 36_500 and known.max() < 55_000:  # the years 2000 to 2050
            return "number", "numbers; if they are a spreadsheet's dates, list it under dates"
        return "number", "numbers"

    def _are_codes(self, known: Floats) -> bool:
        if self.cells.dtype.kind != "O" or len(pd.unique(known[:500])) > MOST_CODES:
            return False
        return bool(pc.any(pc.ends_with(arrow_text(self.cells), ".00")).as_py()) and are_codes(
            self._distinct
        )

    def _are_day_numbers(self, known: Floats) -> bool:
        is_compact = known.min() > 19_000_000 and known.max() < 21_000_000  # 20240131
        is_serial = names_a_date(self._name) and (
            (known.min() > 20_000 and known.max() < 60_000) or (unix_seconds(known) > 0).all()
        )
        return bool(is_compact or is_serial) and not self.dates.unreadable.any()

    def _are_serials(self, values: Floats) -> bool:
        values = values[~self._uncounted & ~np.isnan(values)]
        count = len(values)
        distinct = len(pd.unique(values))
        if names_an_identifier(self._name):
            return distinct >= max(3, 0.9 * count)
        if distinct < max(20, 0.99 * count):
            return False
        expected_ties = count**2 / (2 * (np.ptp(values) + 1))  # if they were measurements
        is_long = values.min() >= 1e7 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
        return bool(is_long or expected_ties >= 10 + 5 * (count - distinct))

    @cached_property
    def _uncounted(self) -> Bools:
        """A few records, repeated very often, are more likely labels that fix each other."""
        is_plausible = self.repeats.mean() <= 0.8 or (~self.repeats).sum() >= 100
        return self.repeats & bool(is_plausible or names_an_identifier(self._name))

    def _kind_of_words(self, remark: str = "") -> tuple[Kind, str]:
        distinct = self._distinct
        filled = ~distinct.gaps[distinct.codes]
        different = (~distinct.gaps).sum()
        records = (filled & ~self._uncounted).sum()
        if different >= 20:
            texts = self._probe.texts
            words = _WORDS if pc.string_is_ascii(texts).false_count else _ASCII_WORDS
            counts = (pc.count_substring_regex(texts, word) for word in words)
            length = 1 + max(pc.mean(count).as_py() for count in counts)
            is_varied = different >= 0.25 * filled.sum() or (length >= 5 and different >= 100)
            if length >= 2.5 and is_varied:
                return "text", f"free text of about {length:.0f} words"
        if names_an_identifier(self._name):
            is_identifier = different >= max(3, 0.9 * records)
        else:
            has_digits = matches(self._probe.figures, r"\d").all()
            is_identifier = different >= max(20, 0.95 * (records if has_digits else filled.sum()))
        if is_identifier:
            return "identifier", "a different value for each record"
        return "category", remark

    def _measured(self, column: Column, read: Values) -> Column:
        if read.ambiguous.any():
            cell = self.cells.iloc[int(read.ambiguous.argmax())]
            raise InputError(
                f"{column.problem(cell, is_ambiguous=True)}. If it is a label, list the column "
                "under categorical (--categorical)."
            )
        order = {"dmy": ", day first", "mdy": ", month first", ",": " with decimal commas"}
        reason = column.reason + order.get(read.convention.replace(",.", ","), "")
        reason += f", in {read.unit.name}" if read.unit.name else ""
        reason += f", in the zone {read.zone}" if read.zone not in ("", UNSTATED) else ""
        if strays := read.unreadable.sum():
            if np.isnan(read.values).all():
                example = as_text(self.cells[read.unreadable]).iloc[0]
                raise InputError(f"No {column.kind} found: {column.problem(example, False)}.")
            reason += f"; {counted(strays, 'unreadable cell')} taken as missing"
            words = Distinct.of(self.cells[read.unreadable])
            often = words.counts >= 5
            usual = Distinct(words.texts.filter(often), np.arange(often.sum()))
            column = replace(column, levels=tuple(Spelling().labels(usual)))
        return replace(
            column,
            reason=reason,
            convention=read.convention,
            unit=read.unit.name,
            case_matters=read.unit.case_matters,
            magnitudes=read.unit.magnitudes,
            zone=read.zone,
            is_flag=column.kind == "number" and _are_flags(read.values),
        )
