"""These functions read a column's numbers or dates.

In training, a value that reads two ways is settled by a setting, else by the rest of its column,
else by the rest of its table. Later, each cell is read alone, under a convention that is already
settled. In doubt, the value stays unread.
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
    Interpretations,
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
    is_currency,
    matches,
    with_nulls,
)
from demur.tables.parsing.units import Unit
from demur.tables.parsing.votes import Votes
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


class Decimals(NamedTuple):
    """These are the decimal marks under which to read 1,234 and 1.234, or "" in doubt."""

    with_comma: str
    with_point: str


def plain_numbers(column: Cells, decimal: str) -> Values | None:
    """Read the quick cases: typed numbers, and text of plain integers or with plain
    decimal points. `decimal` is the mark under which 1.234 is to be read.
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
    has_points = decimal == "." and matches(head, _ONLY_DECIMAL).any()
    if has_points or (matches(head, _INTEGER).all() and matches(texts, _INTEGER).all()):
        with suppress(pa.ArrowInvalid):
            values = floats(texts)
            # Arrow takes more words for NaN than there are words for a gap.
            if not matches(texts.filter(np.isnan(values)), ".").any():
                return Values.of(values)
    return None


def infer_plain_numbers(
    column: pd.Series, settings: FileSettings, conventions: Conventions
) -> Values | None:
    """Read the quick cases of training, where a column's first cells may prove its points."""
    if settings.decimal or not isinstance(column.dtype, pd.StringDtype):
        return plain_numbers(column, settings.decimal or "")
    head = arrow_text(column)[:200]
    if matches(head, _ONLY_DECIMAL).sum() > 1 + len(head) / 4:
        return plain_numbers(column, ".")
    return plain_numbers(column, or_usual(conventions.get("decimal"), ".", conventions))


def as_floats(column: Cells) -> Floats:
    if isinstance(column, np.ndarray):
        return column.astype(np.float64, copy=False)
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
    return column.to_numpy(np.float64) if is_plain else column.to_numpy(np.float64, na_value=np.nan)


def infer_numbers(distinct: Distinct, settings: FileSettings, conventions: Conventions) -> Values:
    """Read a training column, and find its convention and its unit."""
    both, units = interpret_numbers(distinct.figures)
    votes = both.votes(distinct.counts)
    shown = votes.shown(conventions.get("decimal"))
    if shown is None:
        shown = _decimal_of_whole_amounts(distinct, both, units)
    hint = votes.hinted if shown is None else ""
    marks = (settings.decimal or or_usual(shown, mark, conventions) or hint for mark in ",.")
    decimals = _decimal_of_each(distinct, Decimals(*marks))
    values = both.under(decimals)
    readable = both.readable
    unit = Unit.of(units[readable], distinct.texts.filter(readable), values[readable])
    used = decimals[both.ambiguous].tolist()
    decimal = settings.decimal or shown or (max(used) if used else votes.hinted)
    thousands = "." if decimal == "," else ","
    has_thousands = flags(pc.match_substring(distinct.figures, thousands))
    is_grouped = decimal and (has_thousands & (np.abs(values) >= 1000)).any()
    values, fits = unit.measure(units, distinct.texts, values)
    read = _by_row(distinct, values, both.ambiguous & fits)
    return read._replace(convention=decimal + thousands if is_grouped else decimal, unit=unit)


def _decimal_of_whole_amounts(
    distinct: Distinct, both: Interpretations, units: np.ndarray
) -> str | None:
    """Beside $345 and $80, the mark in $1,958 is for thousands. So it is in 1.958 €."""
    is_money = np.isin(units, [unit for unit in set(units) if is_currency(unit)])
    is_bare = is_money & both.readable & ~matches(distinct.figures, r"[.,]\d")
    if (
        not (both.ambiguous & is_money).any()
        or distinct.counts[is_bare].sum() < distinct.counts.sum() / 10
    ):
        return None
    with_comma = flags(pc.match_substring(distinct.figures, ","))[both.ambiguous]
    if with_comma.all():
        return "."
    return None if with_comma.any() else ","


def read_numbers(distinct: Distinct, decimals: Decimals, unit: Unit) -> Values:
    both, units = interpret_numbers(distinct.figures)
    values = both.under(_decimal_of_each(distinct, decimals))
    values, fits = unit.measure(units, distinct.texts, values)
    return _by_row(distinct, values, both.ambiguous & fits)


def _decimal_of_each(distinct: Distinct, decimals: Decimals) -> np.ndarray:
    return np.where(flags(pc.match_substring(distinct.figures, ",")), *decimals)


def number_votes(column: pd.Series) -> Votes:
    """The plain numbers are only counted, since reading them would take most of the time."""
    texts = arrow_text(column)
    has_point = matches(texts, _ONLY_DECIMAL)
    rest = texts.filter(~has_point)
    is_whole = matches(rest, r"^-?\d{1,15}$")
    others = Distinct.of(pd.Series(rest.filter(~is_whole), dtype="str"))
    votes = interpret_numbers(others.figures)[0].votes(others.counts)
    points = int(has_point.sum())
    return votes + Votes(votes.conventions, first=points, readable=points + int(is_whole.sum()))


def or_usual(decimal: str | None, mark: str, conventions: Conventions) -> str:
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


def infer_dates(distinct: Distinct, settings: FileSettings, conventions: Conventions) -> Values:
    """Read a training column, and find its date order and its zone."""
    both = interpret_dates(distinct.figures, settings.date_order == "ymd")
    votes = both.votes(distinct.counts)
    shown = votes.shown(conventions.get("date_order")) or ""
    if not shown and "date_order" not in conventions:
        shown = votes.hinted
    return _dates_under(distinct, both, settings.date_order or shown, None)


def read_dates(distinct: Distinct, order: str, zone: str) -> Values:
    return _dates_under(distinct, interpret_dates(distinct.figures, order == "ymd"), order, zone)


def date_votes(column: pd.Series) -> Votes:
    distinct = Distinct.of(column)
    return interpret_dates(distinct.figures).votes(distinct.counts)


def _dates_under(distinct: Distinct, both: Interpretations, order: str, zone: str | None) -> Values:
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
