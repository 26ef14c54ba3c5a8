"""This module reads the classes that a target column holds."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError, did_you_mean, listed
from demur.tables.limits import MOST_CLASSES
from demur.tables.parsing.labels import AS_WRITTEN, Levels, Spelling
from demur.tables.parsing.notation import LETTERS_FIRST, MOST_UNITS, interpret_numbers
from demur.tables.parsing.spelling import GAPS, Distinct, fold, matches

# What programs write for a missing number. People's words, such as "unknown", are classes.
_NO_NUMBER = ("na", "#n/a", "<na>", "nan", "nat", "null", "\\n", ".")


def match_classes(column: pd.Series, classes: Sequence[str]) -> Ints:
    """Give each row's class under any spelling: -1 where it has none, -2 where it is not known."""
    column = pd.Series(column)
    distinct = Distinct.of(column)
    return Levels(classes).codes(column, distinct)[distinct.codes]


def class_code(name: str, classes: Sequence[object], setting: str) -> int:
    """Give the code of a class that a setting names."""
    names = list(map(str, classes))
    if (code := Levels(names).code(name)) < 0:
        raise InputError(f"{setting} {name!r}, which is no class.{did_you_mean(name, names)}")
    return code


def find_classes(column: pd.Series, is_declared: bool, notices: list[str]) -> tuple[str, ...]:
    """The labels of a column that is declared categorical are taken as written."""
    distinct = Distinct.of(column)
    filled = ~distinct.gaps
    count = filled.sum()
    rows = distinct.counts[filled].sum()
    texts = distinct.figures.filter(filled)[:10_000]
    both, units = interpret_numbers(texts)
    numbers = np.where(matches(texts, LETTERS_FIRST), np.nan, both.under("."))
    are_numbers = count > 1 and not np.isnan(numbers).any() and len(set(units)) <= MOST_UNITS
    most_levels = 20 if (numbers % 1 > 0).any() else 50
    if are_numbers and count > most_levels and not is_declared:
        raise InputError(
            f"The target {column.name!r} holds {count:,} different numbers, like a measurement or "
            "an identifier. Demur predicts classes: cut it into bands or, if the numbers are "
            "labels, list it under categorical (--categorical)."
        )
    spellings = None
    if count <= 20 * MOST_CLASSES:
        spellings = (AS_WRITTEN if is_declared else Spelling.of(distinct)).labels(distinct)
    count = count if spellings is None else len(spellings)
    if spellings is None or count > MOST_CLASSES or (count > max(10, rows / 2) and not is_declared):
        raise InputError(
            f"The target {column.name!r} holds {count:,} different values in {rows:,} rows, like "
            f"an identifier or free text. Choose a column of at most {MOST_CLASSES:,} classes "
            "that recur."
        )
    if are_numbers and not is_declared:
        spellings = {k: v for k, v in spellings.items() if fold(k) not in _NO_NUMBER}
    for label, texts in spellings.items():
        if len(texts) > 1:
            notices.append(f"The spellings {listed(texts)} are taken as one class, {label!r}.")
        if fold(label) in ("n/a", *_NO_NUMBER) or (are_numbers and fold(label) in GAPS):
            notices.append(f"{label!r} is taken as a class. Empty its cells if it means no class.")
    keys = Counter(map(fold, spellings))
    plain = {key for key, uses in keys.items() if key.isdecimal() and uses == 1}  # 3.0 is 3
    return tuple(sorted(fold(label) if fold(label) in plain else label for label in spellings))
