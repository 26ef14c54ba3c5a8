"""A unit, a currency, or a magnitude as in 29.4k may stand beside a column's numbers."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats
from demur.tables.parsing.notation import HOURS
from demur.tables.parsing.spelling import is_currency

_MAGNITUDES = {"k": 1e3, "K": 1e3, "thousand": 1e3, "M": 1e6, "mio": 1e6, "million": 1e6}
_MAGNITUDES |= {"B": 1e9, "bn": 1e9, "billion": 1e9}
_UNSURE = ("K", "M", "B")  # kelvins, months and bytes as well
_BITS = re.compile(r"([kmgtp]i?)(b)(ps|/s)?", re.IGNORECASE)
_MILLI_OR_MEGA = re.compile(r"(m)(w|wh|v|j|hz|pa)", re.IGNORECASE)


@dataclass(frozen=True)
class Unit:
    name: str = ""
    case_matters: bool = False
    """Mb is not MB. Without this, the name is in lower case."""
    magnitudes: bool = False
    """29.4k is 29,400."""

    @classmethod
    def of(cls, units: np.ndarray, texts: pa.Array, values: Floats) -> "Unit":
        """Give the unit that a column shows, from each readable text and its lower-case unit."""
        if not (units != "").any():
            return cls()
        codes, names = _cased(units, texts)
        bare = np.abs(values[units == ""])
        magnitudes = _are_magnitudes(set(names) - {""}, bool(len(bare) and bare.max() >= 1000))
        named: Counter[str] = Counter()
        for name, count in zip(names, np.bincount(codes).tolist(), strict=True):
            named[_magnitude(name)[0] if magnitudes else name] += count
        del named[""]
        name = max(sorted(named), key=named.__getitem__, default="")
        is_usual = is_currency(name) or named[name] >= 0.9 * len(units)
        return cls(name.replace(" ", "") if is_usual else "", True, magnitudes)

    @property
    def needs_writing(self) -> bool:
        """A bare 45 could be 45% or 4,500%, and beside 29.4K a bare 914 could be 914K."""
        return self.name in ("%", *_UNSURE)

    def measure(self, units: np.ndarray, texts: pa.Array, values: Floats) -> tuple[Floats, Bools]:
        """Give the values in this unit, and which of them fit it."""
        codes, names = _cased(units, texts) if self.case_matters else pd.factorize(units)
        factors = np.array([self._factor(name) for name in names])[codes]
        if self.needs_writing:
            factors[(units == "") & ((np.abs(values) > 1) | (self.name != "%"))] = np.nan
        if self.name == "h:mm:ss":  # a stored model that was trained on whole seconds
            values = np.where(units == "", values, values - (values * 3600).round(6) % 1 / 3600)
        converted = np.where(factors >= 1000, (values * factors).round(6), values * factors)
        return converted, ~np.isnan(factors)

    def _factor(self, name: str) -> float:
        name, factor = _magnitude(name) if self.magnitudes else (name, 1.0)
        # A currency sign where there was none is only a spreadsheet's cell format.
        if name.replace(" ", "") in (self.name, "") or (not self.name and is_currency(name)):
            return factor
        hours = {HOURS: 1, "h:mm:ss": 1, "days": 24, "day": 24}
        return hours.get(name, np.nan) / hours.get(self.name, np.nan)


def _cased(units: np.ndarray, texts: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Give each unit's position among names that keep their capitals where these change the
    meaning.
    """
    codes, names = pd.factorize(units)
    if any(_symbol(name.upper()) != name for name in names):
        ends = pc.extract_regex(texts, r"(?P<end>[A-Za-z/]+)[-)\s]*$").flatten()[0].fill_null("")
        ends = ends.dictionary_encode()
        written = ends.dictionary.to_pylist()
        count = len(ends.dictionary)
        codes, pairs = pd.factorize(codes * count + ends.indices.to_numpy())
        both = ((names[pair // count], written[pair % count]) for pair in pairs)
        names = [
            _symbol(name.removesuffix(end.lower()) + end) if end else name for name, end in both
        ]
    return codes, ["days" if name == "day" else name for name in names]


def _symbol(unit: str) -> str:
    if bits := _BITS.fullmatch(unit):
        return bits[1].capitalize() + bits[2] + (bits[3] or "").lower()
    if prefixed := _MILLI_OR_MEGA.fullmatch(unit):
        return prefixed[1] + prefixed[2].capitalize()
    return unit if unit in (*_UNSURE, "mM") else unit.lower()


def _magnitude(name: str) -> tuple[str, float]:
    """Give the rest of a unit, and its factor. A lone m may be metres, but not after a currency."""
    money, _, suffix = name.rpartition(" ")
    known = _MAGNITUDES | ({"m": 1e6, "mm": 1e6, "mn": 1e6, "b": 1e9} if money else {})
    return (money, known[suffix]) if suffix in known else (name, 1.0)


def _are_magnitudes(names: set[str], beside_thousands: bool) -> bool:
    scaled = {name for name in names if _magnitude(name)[1] > 1}
    is_sure = len(scaled) > 1 or bool(scaled - set(_UNSURE))
    return is_sure or (scaled == {"M"} and beside_thousands)
