"""This search finds copies that differ in one column alone, such as a timestamp or counter."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Hashes, Ints
from demur._core.seeds import stream
from demur.tables.copies.fields import NO_PAIRS, Field, pairs_of, total

_LEAST_SHARE = 0.02
_TIMES_CHANCE = 4
_BLURRED_STEPS = 8


def restamped_pairs(fields: Sequence[Field], by_dates: bool = False) -> Ints:
    """Give pairs of rows that are equal but for the column that parts the most, or for all dates.

    Where rows coincide by chance, about as many do with shuffled columns, or many more do once
    another label is left out or the numbers are blurred.
    """
    candidates = [field for field in fields if field.kind != "text"]
    if not candidates:
        return NO_PAIRS
    whole = total([field.hashes for field in fields])
    if by_dates:
        others = [field for field in fields if field.kind != "date"]
    else:
        stamp = max(candidates, key=lambda field: _repeats(whole - field.hashes))
        others = [field for field in fields if field is not stamp]
    if len(others) < 2:
        return NO_PAIRS
    rest = total([field.hashes for field in others])
    found = _repeats(rest)
    if found < max(_LEAST_SHARE * len(rest), 10):
        return NO_PAIRS
    coarser = [rest - field.hashes for field in others if field.kind == "category"]
    coarser.append(total([_blurred(field) for field in others]))
    if _TIMES_CHANCE * (max(map(_repeats, coarser)) - found) > found:
        return NO_PAIRS
    shuffled = [stream(0, "shuffle", field.name).permutation(field.hashes) for field in others]
    if _TIMES_CHANCE * _repeats(total(shuffled)) > found:
        return NO_PAIRS
    return pairs_of(rest)


def _blurred(field: Field) -> Hashes:
    if field.numbers is None:
        return field.hashes
    bins = pd.util.hash_array(np.floor(field.numbers / (_BLURRED_STEPS * field.step)) + 0.0)
    return pd.util.hash_array(bins + stream(0, field.name).integers(2**63, dtype=np.uint64))


def _repeats(hashes: Hashes) -> int:
    ordered = np.sort(hashes)
    return int((ordered[1:] == ordered[:-1]).sum())
