"""The same instant is the same value, in whichever time zone it is written."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from demur._core.arrays import Floats

UNSTATED = "unstated"
"""This is the zone of a column whose times of day named none, so that no other can be converted to
it.
"""

_OFFSET = re.compile(r"([a-z]*)(?:([-+])(\d\d):?(\d\d)?)?")
_HOURS_EAST = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_HOURS_EAST |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7}
_HOURS_EAST |= {"pdt": -7, "pst": -8}


def utc_offsets(zones: pa.Array) -> Floats:
    """Read texts such as "+05:30" and "cet" as seconds east of Greenwich. They are NaN where none
    is told.
    """
    encoded = zones.dictionary_encode()
    offsets = np.array([_offset(zone) for zone in encoded.dictionary.to_pylist()], np.float64)
    return offsets[encoded.indices.to_numpy()]


def _offset(zone: str) -> float:
    name, sign, hours, minutes = found.groups() if (found := _OFFSET.fullmatch(zone)) else [""] * 4
    if not sign:
        return 3600 * _HOURS_EAST.get(name, np.nan)
    seconds = 3600 * int(hours) + 60 * int(minutes or 0)
    return np.nan if seconds > 14 * 3600 else -seconds if sign == "-" else seconds


def usual_zone(clock: Floats, offsets: Floats) -> str:
    """Give the commonest offset of some rows. Days without a time need no zone."""
    known, counts = np.unique(offsets[~np.isnan(offsets)], return_counts=True)
    if not len(known):
        return UNSTATED if (clock % 86_400 > 0).any() else ""
    offset = int(known[counts.argmax()]) // 60
    hours, minutes = divmod(abs(offset), 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"


def zone_of(moments: pd.DatetimeIndex) -> str:
    """Name the zone, or give "" if they have none."""
    return pa.timestamp("s", moments.tz).tz or ""


def instants(clock: Floats, offsets: Floats, zone: str) -> Floats:
    """Give seconds from 1970 in UTC, where a time without an offset is in `zone`.

    Without a zone, times count as written. NaN is a time that cannot be brought to the zone.
    """
    if not zone:
        return clock
    if zone == UNSTATED:
        return np.where(np.isnan(offsets), clock, np.nan)
    seconds = clock - offsets
    if (local := np.isnan(offsets) & ~np.isnan(clock)).any():
        times = pd.DatetimeIndex(clock[local].astype("M8[s]"))
        is_summer = np.ones(local.sum(), bool)
        seconds[local] = seconds_of(times.tz_localize(zone, is_summer, "shift_forward"))
    return seconds


def seconds_of(moments: pd.DatetimeIndex) -> Floats:
    """Count from 1970, in UTC if they have a zone, and else on their own clock."""
    whole = (moments.tz_convert(None) if moments.tz else moments).to_numpy().astype("M8[s]")
    return np.where(np.isnat(whole), np.nan, whole.astype(np.int64))


def clock_of(moments: pd.DatetimeIndex) -> Floats:
    """Give seconds from 1970 on their own clock."""
    return seconds_of(moments.tz_localize(None) if moments.tz else moments)


def as_dates(seconds: Floats, zone: str) -> np.ndarray | pd.api.extensions.ExtensionArray:
    moments = seconds.astype("M8[s]")
    if zone in ("", UNSTATED):
        return moments
    return pd.DatetimeIndex(moments, tz="UTC").tz_convert(zone).array
