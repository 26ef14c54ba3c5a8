"""Conventions tell how a table as a whole writes its numbers and dates."""

from collections import UserDict
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from demur.tables.parsing.case import Rows, as_frame
from demur.tables.parsing.notation import (
    MOST_UNITS,
    Interpretations,
    interpret_dates,
    interpret_numbers,
)
from demur.tables.parsing.spelling import Distinct, arrow_text, matches

# These may prove a decimal mark, and a date order.
_TELLING = (r"[.,]\d|\d\.", r"^\D*\d\d?[-/. ]+\d+[-/., ]+\d")

Conventions = Mapping[str, str]
"""These are the `separator`, `decimal` and `date_order`, as far as a table shows them. One on which
joined files disagree is an empty text. What holds for one column has the key that `key_for` gives.
"""
OF_A_TABLE = ("separator", "decimal", "date_order")


def key_for(setting: str, column: str) -> str:
    return f"{setting} of {column}"


class LazyConventions(UserDict[str, str]):
    """These are found on first use, since typed and plain cells need none."""

    def __init__(self, find: Callable[[], Conventions]) -> None:
        self._find = find

    @cached_property
    def data(self) -> dict[str, str]:  # type: ignore[override]
        return dict(self._find())


def conventions_of(cells: Rows, noted: Conventions | None) -> Conventions:
    """Give those that the reader `noted` of the cells' file, or else those of the cells alone.

    This is for learning from a whole table. No row is decided by the cells beside it.
    """
    if noted is not None:
        return noted
    return LazyConventions(lambda: sampled_conventions(as_frame(cells), {}))


def sampled_conventions(cells: pd.DataFrame, known: Conventions) -> dict[str, str]:
    """Add what a sample of the cells shows to what is `known`."""
    known = dict(known)
    sample = cells.iloc[:: max(1, cells.size // 20_000)]
    texts = [arrow_text(column) for _, column in sample.items() if column.dtype.kind == "O"]
    if not texts or sample.empty:
        return known
    distinct = Distinct.of(pd.Series(pa.concat_arrays(texts), dtype="str"))
    codes = distinct.codes.reshape(len(texts), -1)

    def shown(both: Interpretations, units: np.ndarray | None = None) -> str:
        is_of_the_kind = (both.readable | distinct.gaps)[codes].mean(axis=1) >= 0.9
        if units is not None:
            is_of_the_kind &= [len(set(own)) <= MOST_UNITS for own in units[codes]]
        counts = np.bincount(codes[is_of_the_kind].ravel(), minlength=len(distinct.texts))
        return both.votes(counts).plainly_shown

    has_marks, has_days = (matches(distinct.figures, form).any() for form in _TELLING)
    if has_marks and "decimal" not in known:
        known["decimal"] = shown(*interpret_numbers(distinct.figures))
    if has_days and "date_order" not in known:
        known["date_order"] = shown(interpret_dates(distinct.figures))
    return {key: convention for key, convention in known.items() if convention}
