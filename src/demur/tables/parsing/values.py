"""These functions read a column's numbers or dates.

A value that reads two ways is settled by a setting, else by the rest of its column, else by the
rest of its file, else by the training table. Strays tell nothing, and only plain proof overturns
what the file or the training table has shown. In doubt, the value stays unread.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats
from demur.settings.table import FileSettings
from demur.tables.parsing.conventions import (
    Conventions,
)
from demur.tables.parsing.notation import (
    floats,
    interpret_dates,
    interpret_numbers,
    serial_dates,
    unix_seconds,
)
from demur.tables.parsing.spelling import (
    Cells,
    Distinct,
    arrow_text,
    dense,
    flags,
    matches,
    with_nulls,
)
from demur.tables.parsing.units import Unit
from demur.tables.parsing.zones import UNSTATED, clock_of, instants, seconds_of, usual_zone, zone_of

_INTEGER = r"^(0|-?[1-9]\d{0,14})?$"
_ONLY_DECIMAL = r"^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$"  # the point cannot mark thousands
_ISO_DATE = r"^([1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?$"
_NO_UNIT = Unit()


class Values(NamedTuple):
    values: Floats
    """Per row, this holds the number, or the date in seconds from 1970; else NaN."""
    unreadable: Bools
    ambiguous: Bools
    convention: str = ""
    """This is the decimal mark then any thousands mark, or the date order, where the column showed
    it.
    """
    unit: Unit = _NO_UNIT
    zone: str = ""
    """Where dates have one, they count from 1970 in UTC."""

    @classmethod
    def of(cls, values: Floats) -> "Values":
        infinite = np.isinf(values)
        return cls(np.where(infinite, np.nan, values), infinite, np.zeros(len(values), bool))


def plain_numbers(
    column: Cells, settings: FileSettings, conventions: Conventions, trained: str = ""
) -> Values | None:
    """Read the quick cases: typed numbers, and text of plain integers or with plain
    decimal points.
    """
    column = dense(column)
    if (kind := column.dtype).kind in "iuf":
        if kind.kind == "f" and kind.itemsize == 4:  # as a text file holds them
            return Values.of(floats(pa.array(column, from_pandas=True).cast(pa.string())))
        values = as_floats(column)
        may_be_codes = kind.kind != "f" and np.count_nonzero(np.abs(values) >= 1e15)
        return None if may_be_codes else Values.of(values)
    if not isinstance(kind, pd.StringDtype):
        return None
    texts = arrow_text(column)
    head = texts[:200]
    expected = _expected_decimal(".", trained, conventions)
    is_expected = (settings.decimal or _or_usual(expected, ".", conventions)) == "."
    proofs = matches(head, _ONLY_DECIMAL).sum()
    has_points = settings.decimal != "," and proofs > (0 if is_expected else 1 + len(head) / 4)
    if has_points or (matches(head, _INTEGER).all() and matches(texts, _INTEGER).all()):
        with suppress(pa.ArrowInvalid):
            return Values.of(floats(texts))
    return None


def as_floats(column: Cells) -> Floats:
    if isinstance(column, np.ndarray):
        return column.astype(np.float64, copy=False)
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    return column.to_numpy(np.float64) if is_plain else column.to_numpy(np.float64, na_value=np.nan)


def read_numbers(
    distinct: Distinct,
    settings: FileSettings,
    conventions: Conventions,
    trained: str = "",
    unit: Unit | None = None,
) -> Values:
    """`trained` and `unit` are the training column's convention and unit."""
    both, units = interpret_numbers(distinct.figures)
    has_comma, has_point = (flags(pc.match_substring(distinct.figures, mark)) for mark in ",.")

    def decimal_behind(mark: str) -> str:
        shown = both.shown(distinct.counts, _expected_decimal(mark, trained, conventions))
        hint = both.hinted(distinct.counts) if unit is None and shown is None else ""
        return settings.decimal or _or_usual(shown, mark, conventions) or hint

    decimals = np.where(has_comma, decimal_behind(","), decimal_behind("."))
    values = both.under(decimals)
    readable = both.readable
    unit = unit or Unit.of(units[readable], distinct.texts.filter(readable), values[readable])
    decimal = settings.decimal or both.shown(distinct.counts, conventions.get("decimal"))
    used = decimals[both.ambiguous].tolist()
    decimal = decimal or (max(used) if used else both.hinted(distinct.counts))
    thousands, has_thousands = (".", has_point) if decimal == "," else (",", has_comma)
    is_grouped = decimal and (has_thousands & (np.abs(values) >= 1000)).any()
    values, fits = unit.measure(units, distinct.texts, values)
    read = _by_row(distinct, values, both.ambiguous & fits)
    return read._replace(convention=decimal + thousands if is_grouped else decimal, unit=unit)


def _expected_decimal(mark: str, trained: str, conventions: Conventions) -> str | None:
    """Give the decimal mark behind 1.234 or 1,234, as the file or else the training table showed
    it.
    """
    return conventions.get("decimal", trained[0] if mark in trained else None)


def _or_usual(decimal: str | None, mark: str, conventions: Conventions) -> str:
    """Where nothing has shown a decimal mark, the separator may."""
    if decimal is not None:
        return decimal
    separator = conventions.get("separator")
    return "." if separator == "," or (mark == "." and separator != ";") else ""


def plain_dates(column: pd.Series, zone: str) -> Values | None:
    """Read the quick cases: typed dates, and text such as 2024-01-31 12:00 throughout."""
    if isinstance(column.dtype, pd.StringDtype):
        texts = arrow_text(column)
        with suppress(pa.ArrowInvalid):
            if matches(texts, _ISO_DATE).all():
                moments = with_nulls(texts).cast(pa.timestamp("s"))
                column = pd.Series(moments.to_numpy(zero_copy_only=False))
    return typed_dates(column, zone)


def typed_dates(column: pd.Series, zone: str | None = None) -> Values | None:
    """`zone` is the training column's."""
    if column.dtype.kind != "M" or isinstance(column.dtype, pd.ArrowDtype):
        return None
    moments = pd.DatetimeIndex(dense(column))
    clock = clock_of(moments)
    offsets = clock - seconds_of(moments) if moments.tz else np.full(len(clock), np.nan)
    if zone is None:
        zone = zone_of(moments) or usual_zone(clock, offsets)
    values = instants(clock, offsets, zone)
    return Values(values, np.zeros(len(clock), bool), np.isnan(values) > np.isnan(clock), zone=zone)


def read_dates(
    distinct: Distinct,
    settings: FileSettings,
    conventions: Conventions,
    trained: str = "",
    zone: str | None = None,
) -> Values:
    """`trained` and `zone` are the training column's date order and zone."""
    year_first = (settings.date_order or trained) == "ymd"
    both = interpret_dates(distinct.figures, year_first)
    shown = both.shown(distinct.counts, conventions.get("date_order", trained)) or ""
    if zone is None and not shown and "date_order" not in conventions:
        shown = both.hinted(distinct.counts)
    order = "ymd" if year_first else settings.date_order or shown
    clock = both.under(order)
    other = ~both.readable
    clock[other] = serial_dates(distinct.figures.filter(other))
    offsets = np.array(both.offsets)
    if zone is None:
        zone = usual_zone(clock, offsets[distinct.codes])
    if zone not in ("", UNSTATED):
        numbers = interpret_numbers(distinct.figures.filter(other))[0].under("")
        offsets[other] = 0 * unix_seconds(numbers)  # Unix times are in UTC
    values = instants(clock, offsets, zone)
    read = _by_row(distinct, values, both.ambiguous | ~np.isnan(clock))
    return read._replace(convention=order, zone=zone)


def _by_row(distinct: Distinct, values: Floats, well_formed: Bools) -> Values:
    """A text that is well formed and yet has no value is ambiguous."""
    unread = np.isnan(values) & ~distinct.gaps
    rows = distinct.codes
    return Values(values[rows], (unread & ~well_formed)[rows], (unread & well_formed)[rows])
