"""Numbers and dates are read as people write them, under both of their rival conventions.

Rows with an ambiguous value are at stake. Strays are one cell among four or more, up to 5% of the
rows at stake (at most 9), or a twentieth of the cells that show the opposite. To overturn what is
expected takes two rows, and either a quarter of those at stake or 10 plus 5% of them.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats, Ints
from demur.tables.parsing.spelling import flags, matches, with_nulls
from demur.tables.parsing.votes import Votes
from demur.tables.parsing.zones import utc_offsets

DAY = 86_400
DURATION = (
    r"^(?:(?P<days>-?\d+) days?,? )?(?P<sign>[-+−]?)"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?$"
)
HOURS = "h:mm:ss.s"  # the unit of durations
LETTERS_FIRST = r"^\s*\pL\P{Sc}*$"  # RM 12 may be an amount, but DRG 470 is a code
MOST_UNITS = 4  # beside more, numbers only count labels, as in 1.1 Food and 1.2 Rent

_ACCOUNTING_ZERO = r"^(?:(\p{Sc}) *-|- *(\p{Sc}))$"
_BARE = r"^-?[\d.,]+(e[-+]?\d+)?$"
# Unicode's classes would take long to compile, so `_is_unit` looks at what is not ASCII.
_OTHER = r"[^\x00-\x7f]"
_UNIT = rf"(?:[a-z$]|{_OTHER})(?:[a-z$/.]|{_OTHER})*[23]?"
_DRESSED = (
    r"^(?P<open>\()?(?P<sign>[-+−–]?) ?"
    rf"(?P<before>%|[a-z]{{0,3}}(?:\$|{_OTHER}{{1,4}})|[a-z]{{2,3}}\.?|[a-z][/.]* )? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:e[-+]?\d+)?)"
    rf" ?(?P<after>%|{_UNIT}(?: {_UNIT})?)?(?P<close>[-)]?)$"
)
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+"
    r"(?P<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(?P<c>\d{1,4}))?"
    r"(?:(?:^|t|,? +)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?"
    r"(?P<zone>(?:z|utc|gmt|[ce]?[ecmpb][sde]?t)?(?:[-+]\d\d(?::?\d\d)?)?))?$"
)
_SHORTHANDS = (
    (r"\p{Mn}", ""),  # accents
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^(\d\d)([a-z]{3})(\d{4})(?::|$)", r"\1-\2-\3 "),  # SAS and Stata
    (r"^(\d{4})年(\d\d?)月(\d\d?)日 ?", r"\1-\2-\3 "),
    (r" $", ""),
    (r"^((?:19|20)\d\d)[-/](\d\d)$", r"\1-\2-01"),
    (r"^([a-z]{3,9}|\d\d)[-/ ]((?:19|20)\d\d)$", r"\2-\1-01"),
    (r"^(\d\.\d\d?|\d\d\.\d)\.\d\d?$", "version"),
)
# English, German, French, Dutch and Spanish.
_MONTHS = (
    "jan january januar janv janvier januari ene enero",
    "feb february februar fevr fevrier februari febrero",
    "mar march marz mrz mars mrt maart marzo",
    "apr april avr avril abr abril",
    "may mai mei mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august aout augustus ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember decembre dic diciembre",
)
_MONTH_OF = {name: month for month, names in enumerate(_MONTHS, 1) for name in names.split()}


@dataclass(frozen=True)
class Interpretations:
    """This holds texts' values under two conventions. NaN is a text that the convention cannot
    read.
    """

    conventions: tuple[str, str]
    first: Floats
    second: Floats
    offsets: Floats | None = None
    """Per date, this holds its zone's seconds east of Greenwich, or NaN."""

    @cached_property
    def readable(self) -> Bools:
        return ~(np.isnan(self.first) & np.isnan(self.second))

    @cached_property
    def ambiguous(self) -> Bools:
        return np.abs(self.first - self.second) > 0

    def votes(self, counts: Ints) -> Votes:
        """`counts` are each text's rows."""
        first = ~np.isnan(self.first)
        second = ~np.isnan(self.second)
        groups = first & ~second, second & ~first, self.ambiguous, self.readable
        return Votes(self.conventions, *(int(counts[texts].sum()) for texts in groups))

    def under(self, convention: str | np.ndarray) -> Floats:
        """Give each text's one value, else that of the convention, else NaN."""
        is_first, is_second = (convention == name for name in self.conventions)
        settled = np.where(is_first, self.first, np.where(is_second, self.second, np.nan))
        return np.where(self.ambiguous, settled, np.fmax(self.first, self.second))


def interpret_numbers(texts: pa.Array) -> tuple[Interpretations, np.ndarray]:
    """Read lower-case texts with a decimal point and with a decimal comma, and find each one's
    unit.
    """
    units = np.full(len(texts), "", object)
    signs = np.ones(len(texts))
    dressed = ~matches(texts, _BARE)
    timed = matches(texts, DURATION)
    durations = texts.filter(timed)
    if dressed.any():
        written = texts.filter(dressed)
        if matches(written, _ACCOUNTING_ZERO).any():
            written = pc.replace_substring_regex(written, _ACCOUNTING_ZERO, r"\10\2")
        part = _parts(written, _DRESSED)
        opened = matches(part["open"], r"\(")
        closed = matches(part["close"], r"\)")
        minus = opened | matches(part["sign"], "[-−–]")
        minus |= matches(part["inner"], "-") | matches(part["close"], "-")
        before, after = (part[name].to_numpy(zero_copy_only=False) for name in ("before", "after"))
        codes, sides = pd.factorize(before + "|" + after)
        is_read = np.array(list(map(_is_unit, sides)))[codes] & (opened == closed)
        signs[dressed] = np.where(is_read, np.where(minus, -1, 1), np.nan)
        units[dressed] = np.array(list(map(_unit_name, sides)), object)[codes]
        digits = pc.if_else(units[dressed] == "%", _per_cent(part["digits"]), part["digits"])
        texts = pc.replace_with_mask(texts, pa.array(dressed), digits)
    point = signs * _numbers(texts, ".", ",")
    comma = signs * _numbers(texts, ",", ".")
    if timed.any():
        hours, units[timed] = _durations(durations)
        point[timed] = comma[timed] = hours
    return Interpretations((".", ","), point, comma), units


def _is_unit(text: str) -> bool:
    """Tell whether it has only letters, their marks and currency signs, as far as it is
    not ASCII.
    """
    others = (c for c in text if not c.isascii() and c not in "°‰∕")
    return all(unicodedata.category(c).startswith(("L", "M", "Sc")) for c in others)


def _unit_name(sides: str) -> str:
    """A space parts what stands before the number from what stands after it, as in "$ m"."""
    return " ".join(side.replace(" ", "").rstrip(".") for side in sides.split("|")).strip()


def _durations(texts: pa.Array) -> tuple[Floats, np.ndarray]:
    """Give the durations in hours. The days and the clock each have their sign, as in "-1 days
    +23:00:00".
    """
    part = _parts(texts, DURATION)
    days, hours, minutes, seconds = (
        floats(pc.replace_substring(part[name], ",", "."))
        for name in ("days", "hours", "minutes", "seconds")
    )
    clock = hours + minutes / 60 + np.nan_to_num(seconds) / 3600
    signed = 24 * np.nan_to_num(days) + np.where(matches(part["sign"], "[-−]"), -clock, clock)
    # Two parts may as well be minutes and seconds, so they must not mix with three.
    return signed, np.where(np.isnan(seconds) & np.isnan(days), "h:mm", HOURS)


def floats(texts: pa.Array) -> Floats:
    """Give plain numbers, and NaN for an empty text."""
    return with_nulls(texts).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _per_cent(digits: pa.Array) -> pa.Array:
    """Add an exponent, since 0.7 / 100 is not the float 0.007."""
    return pc.binary_join_element_wise(digits, *pa.array(["e-2", ""], digits.type))


def _numbers(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    fraction = rf"(\{decimal}\d*)?"
    ungrouped = rf"(\d+{fraction}|\{decimal}\d+)(e[-+]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}(\{thousands}\d\d)*([{thousands}'’ ]\d{{3}})+{fraction}(e-2)?"
    valid = matches(texts, f"^-?({ungrouped}|{grouped})$")
    digits = texts.filter(valid)
    for mark in f"{thousands}'’ ":  # quicker than one pattern
        digits = pc.replace_substring(digits, mark, "")
    values = np.full(len(texts), np.nan)
    values[valid] = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy()
    return np.where(np.isinf(values), np.nan, values)


def interpret_dates(texts: pa.Array, year_first: bool = False) -> Interpretations:
    """Read lower-case texts as seconds from 1970 on the writer's clock, day first and
    month first.
    """
    if matches(texts, "|".join(shorthand for shorthand, _ in _SHORTHANDS)).any():
        for shorthand, in_full in _SHORTHANDS:
            texts = pc.replace_substring_regex(texts, shorthand, in_full)
    part = _parts(texts, _DATE)
    a, b, c = (_integers(part[name]) for name in "abc")
    named_a = _month(part["a"])
    named_b = _month(part["b"])
    b = np.fmax(b, named_b)
    is_iso = matches(part["a"], r"^\d\d" if year_first else r"^\d{4}")
    is_iso &= ~matches(part["c"], r"\d{3}")
    year = np.where(is_iso, _year(part["a"], a), _year(part["c"], c))
    day_first = _midnight(year, b, np.where(is_iso, c, a))
    month_first = _midnight(year, np.fmax(a, named_a), b)
    month_first = np.where(is_iso | (named_b > 0), day_first, month_first)
    day_first = np.where(named_a > 0, month_first, day_first)
    only_time = flags(pc.equal(part["a"], "")) & matches(part["hour"], r"\d")
    clock = _clock(part)
    dmy, mdy = (np.where(only_time, 0, days) + clock for days in (day_first, month_first))
    offsets = utc_offsets(part["zone"])
    is_period = only_time & (offsets < 0) & flags(pc.equal(part["second"], ""))  # 09:00-10:00
    return Interpretations(("dmy", "mdy"), dmy, mdy, np.where(is_period, np.nan, offsets))


def serial_dates(texts: pa.Array) -> Floats:
    """Read a spreadsheet's day numbers, from 1927 to 2091, or Unix times, as seconds from 1970."""
    serials = interpret_numbers(texts)[0].under("")
    days = np.where((serials >= 10_000) & (serials < 70_000), serials - 25_569, np.nan)
    return np.fmax(np.round(days * DAY), unix_seconds(serials))


def unix_seconds(numbers: Floats) -> Floats:
    """Read Unix times of the years 2001 to 2065, in seconds or milliseconds. Any other number is
    NaN.
    """
    seconds = np.floor(np.where(numbers >= 1e12, numbers / 1000, numbers))
    return np.where((seconds >= 1e9) & (seconds < 3e9), seconds, np.nan)


def _parts(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """Give the pattern's groups, which are all empty for a text that does not match."""
    found = pc.extract_regex(texts, pattern)
    return {f.name: part.fill_null("") for f, part in zip(found.type, found.flatten(), strict=True)}


def _integers(texts: pa.Array) -> Floats:
    digits = pc.if_else(pc.ascii_is_decimal(texts), texts, None)
    return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _month(texts: pa.Array) -> Floats:
    position = pc.index_in(texts, pa.array(list(_MONTH_OF))).fill_null(-1).to_numpy()
    return np.array([*_MONTH_OF.values(), np.nan])[position]


def _year(texts: pa.Array, year: Floats) -> Floats:
    """Two digits are 1969 to 2068, as in POSIX."""
    in_full = np.where(year >= 1000, year, np.nan)
    return np.where(matches(texts, r"^\d\d$"), year + np.where(year < 69, 2000, 1900), in_full)


def _midnight(year: Floats, month: Floats, day: Floats) -> Floats:
    valid = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    start, end = ((months + n).astype("M8[M]").astype("M8[D]").astype(np.int64) for n in (0, 1))
    return np.where(valid & (day <= end - start), (start + day - 1) * DAY, np.nan)


def _clock(part: dict[str, pa.Array]) -> Floats:
    hour, minute, second = (np.nan_to_num(_integers(part[n])) for n in ("hour", "minute", "second"))
    hour = np.where(matches(part["half"], "m"), hour % 12 + 12 * matches(part["half"], "p"), hour)
    return np.where(hour < 24, hour * 3600 + minute * 60 + second, np.nan)
