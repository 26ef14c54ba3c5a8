"""A column's numbers or dates.

A value that reads two ways is settled by a setting, else by the rest of its column, else by the
rest of its file, else by the training table. If none of them tells, it stays unread.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats
from demur.settings.table import FileSettings
from demur.tables.parsing.notation import (
    CURRENCY,
    Readings,
    date_readings,
    number_readings,
    serial_dates,
)
from demur.tables.parsing.spelling import Distinct, arrow_text, matches

_INTEGER = r"^(0|-?[1-9]\d{0,14})?$"
_ONLY_DECIMAL = r"^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$"  # the point cannot mark thousands

Habits = dict[str, str]
"""What a file shows of its `separator`, `decimal` and `date_order`."""


@dataclass(frozen=True)
class Values:
    values: Floats
    """Per row: the number, or the date in seconds from 1970; else NaN."""
    unreadable: Bools
    ambiguous: Bools
    convention: str = ""
    """The decimal mark then any thousands mark, or the date order, where the column showed it."""
    unit: str = ""

    @classmethod
    def of(cls, values: Floats) -> "Values":
        infinite = np.isinf(values)
        values = np.where(infinite, np.nan, values)
        return cls(
            values, infinite, infinite & False, "." if (values > np.floor(values)).any() else ""
        )


def habits_of(cells: pd.DataFrame) -> Habits:
    """As the reader noted them, or else as a sample of the cells shows them."""
    if "habits" in cells.attrs:
        return cells.attrs["habits"]
    sample = cells.iloc[:: max(1, cells.size // 20_000)]
    texts = [arrow_text(column) for _, column in sample.items() if column.dtype.kind == "O"]
    if not texts or sample.empty:
        return {}
    distinct = Distinct.of(pd.Series(pa.concat_arrays(texts), dtype="str"))
    codes = distinct.codes.reshape(len(texts), -1)

    def shown(readings: Readings) -> str | None:
        is_of_the_kind = (readings.readable | distinct.gaps)[codes].all(axis=1)
        return readings.shown(np.isin(np.arange(len(distinct.texts)), codes[is_of_the_kind]))

    decimal, order = shown(number_readings(distinct.plain)[0]), shown(date_readings(distinct.plain))
    return {key: value for key, value in (("decimal", decimal), ("date_order", order)) if value}


def plain_numbers(column: pd.Series, settings: FileSettings) -> Values | None:
    """The quick cases: typed numbers, and text of plain integers or with plain decimal points."""
    if column.dtype.kind in "iuf":
        if column.dtype.kind == "f" and column.dtype.itemsize == 4:  # as a text file holds them
            return Values.of(_floats(pa.array(column).cast(pa.string())))
        values = column.to_numpy(np.float64, na_value=np.nan)
        may_be_codes = column.dtype.kind != "f" and (np.abs(values) >= 1e15).any()
        return None if may_be_codes else Values.of(values)
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    texts = arrow_text(column)
    head = texts[:200]
    has_points = settings.decimal != "," and matches(head, _ONLY_DECIMAL).any()
    if has_points or (matches(head, _INTEGER).all() and matches(texts, _INTEGER).all()):
        with suppress(pa.ArrowInvalid):
            return Values.of(_floats(pc.if_else(pc.equal(texts, ""), None, texts)))
    return None


def _floats(texts: pa.Array) -> Floats:
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)


def read_numbers(
    distinct: Distinct,
    settings: FileSettings,
    habits: Habits,
    trained: str = "",
    unit: str | None = None,
) -> Values:
    """`trained` and `unit` are the training column's convention and unit."""
    readings, units = number_readings(distinct.plain)
    decimal = settings.decimal or readings.shown()
    decimal = habits.get("decimal") if decimal is None else decimal
    has_comma, has_point = (matches(distinct.plain, mark) for mark in (",", r"\."))
    usual = _usual_decimal(",", trained, habits), _usual_decimal(".", trained, habits)
    decimals = np.where(has_comma, *usual) if decimal is None else np.full(len(units), decimal)
    values = readings.under(decimals)
    unit = _usual_unit(units[readings.readable]) if unit is None else unit
    fits = _fits_unit(units, unit, values)
    decimal = decimal or max(decimals[readings.ambiguous].tolist(), default="")
    thousands, has_thousands = (".", has_point) if decimal == "," else (",", has_comma)
    is_grouped = decimal and (has_thousands & (np.abs(values) >= 1000)).any()
    convention = decimal + thousands if is_grouped else decimal
    return _by_row(distinct, readings, np.where(fits, values, np.nan), fits, convention, unit)


def _usual_decimal(mark: str, trained: str, habits: Habits) -> str:
    """The decimal mark behind a lone 1.234 or 1,234, in a file that proves neither."""
    if mark in trained:
        return trained[0]
    separator = habits.get("separator")
    return "." if separator == "," or (mark == "." and separator != ";") else ""


def _usual_unit(units: np.ndarray) -> str:
    named = Counter(units[units != ""])
    unit = max(sorted(named), key=named.__getitem__, default="")
    return unit if re.fullmatch(CURRENCY, unit) or named[unit] >= 0.9 * len(units) else ""


def _fits_unit(units: np.ndarray, unit: str, values: Floats) -> Bools:
    """A bare number fits any unit, except that a bare 45 could be 45% or 4,500%."""
    fits = (units == unit) | ((units == "") & ~((unit == "%") & (np.abs(values) > 1)))
    if not unit and not fits.all():  # a currency sign is only a spreadsheet's cell format
        fits |= matches(pa.array(units, pa.string()), f"^{CURRENCY}$")
    return fits


def typed_dates(column: pd.Series) -> Values | None:
    if column.dtype.kind != "M" or isinstance(column.dtype, pd.ArrowDtype):
        return None
    moments = column.dt.tz_localize(None).to_numpy().astype("M8[s]")
    return Values.of(np.where(np.isnat(moments), np.nan, moments.astype(np.int64)))


def read_dates(
    distinct: Distinct, settings: FileSettings, habits: Habits, trained: str = ""
) -> Values:
    """`trained` is the training column's date order."""
    year_first = (settings.date_order or trained) == "ymd"
    readings = date_readings(distinct.plain, year_first)
    order = "ymd" if year_first else settings.date_order or readings.shown()
    order = habits.get("date_order", trained) if order is None else order
    values, other = readings.under(order), ~readings.readable
    values[other] = serial_dates(distinct.plain.filter(other))
    return _by_row(distinct, readings, values, ~other, order)


def _by_row(
    distinct: Distinct,
    readings: Readings,
    values: Floats,
    fits: Bools,
    convention: str,
    unit: str = "",
) -> Values:
    unread = np.isnan(values) & ~distinct.gaps
    ambiguous = unread & readings.ambiguous & fits
    rows = distinct.codes
    return Values(values[rows], (unread & ~ambiguous)[rows], ambiguous[rows], convention, unit)
