"""This module tells which spellings are one label, and which known label a cell is.

Case counts in genotypes (AA, Aa, aa), and where only symbols of one or two letters vary in case and
a second spelling has a fifth of a symbol's rows. Y and y, M and m, or no and No still merge. Each
such exception holds for a whole column.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.tables.parsing.spelling import (
    BLANKS,
    GAPS,
    MISSING,
    NUMBERS,
    UNKNOWN,
    Cells,
    Distinct,
    fold,
    spelled,
    tidy,
    truth,
)

MOST_CODES = 50  # more different numbers than this are measurements
_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d+)?(e[-+]?\d+)?")
_WHOLE = re.compile(r"-?\d+")
_FRACTION = re.compile(r"-?\d+\.\d+")
_GENOTYPE = re.compile(r"(([a-z])/?\2 ?)+")
_SYMBOL = re.compile(r"[\W\d]*([^\W\d][\W\d]*){1,2}")  # one or two letters
_SHORT_ANSWERS = {"y", "n", "j", "t", "f", "m", "w", "x", "no", "ja", "si", "sí", "ok", "na", "n/a"}
# PostgreSQL exports true and false as t and f.
_IN_POSTGRES = {"t": "true", "f": "false", "true": "t", "false": "f"}

Uses = dict[str, dict[str, int]]
"""Per label, this tells how many rows spell it in each way."""


@dataclass(frozen=True)
class Spelling:
    """This holds what sets one label apart from another, beside its letters and its value."""

    case_matters: bool = False
    zeros_matter: bool = False

    @classmethod
    def of(cls, distinct: Distinct) -> "Spelling":
        """Give the spelling that a column shows."""
        uses = cls()._uses(distinct)
        return cls(_case_matters(uses), _zeros_matter(uses))

    def key(self, text: str) -> str:
        return fold(text, self.case_matters, self.zeros_matter)

    def labels(self, distinct: Distinct) -> dict[str, list[str]]:
        """Give each label under its usual spelling, with all of its spellings. They are sorted, and
        none is blank.
        """
        ranked = (
            sorted(used, key=lambda text: (-used[text], len(text), text))
            for _, used in sorted(self._uses(distinct).items())
        )
        return {texts[0]: texts for texts in ranked}

    def _uses(self, distinct: Distinct) -> Uses:
        uses: Uses = {}
        for text, count in zip(distinct.words, distinct.counts.tolist(), strict=True):
            if (key := self.key(text)) not in BLANKS:
                used = uses.setdefault(key, {})
                shown = tidy(text)
                used[shown] = used.get(shown, 0) + count
        return uses


AS_WRITTEN = Spelling(case_matters=True, zeros_matter=True)


def _case_matters(uses: Uses) -> bool:
    """People type words in any case. In symbols, such as genotypes, the case is the meaning."""
    cased = {
        key: counts
        for key, used in uses.items()
        if len(used) > 1 and len(counts := _recounted(used, Spelling(case_matters=True))) > 1
    }
    for key, counts in cased.items():
        mixed = (n for text, n in counts.items() if not (text.islower() or text.isupper()))
        if _GENOTYPE.fullmatch(key) and sum(mixed) > 1:
            return True
    if not all(map(_SYMBOL.fullmatch, cased)) or set(cased) <= _SHORT_ANSWERS:
        return False
    return any(len(_regular(counts, share=0.2)) > 1 for counts in cased.values())


def _zeros_matter(uses: Uses) -> bool:
    """Programs write 3 as 3.0 or 3.00, but all of a column's numbers alike. Codes differ."""
    has_fractions = any(map(_FRACTION.fullmatch, uses))
    varied = _varied_wholes(uses)
    if not varied:
        wholes = (used for key, used in uses.items() if _WHOLE.fullmatch(key))
        return has_fractions and all(len(used) == 1 for used in wholes)
    if has_fractions:
        return any(len(texts) > 2 or max(texts).endswith(".00") for texts in varied)
    return len(varied) == 1 and len(varied[0]) > 2


def are_codes(distinct: Distinct) -> bool:
    """Tell whether a few numbers are told apart by their zeros, as 250, 250.0 and 250.00 are."""
    if len(distinct.texts) > MOST_CODES:
        return False
    uses = Spelling()._uses(distinct)
    return _zeros_matter(uses) and any(len(texts) > 2 for texts in _varied_wholes(uses))


def _varied_wholes(uses: Uses) -> list[list[str]]:
    """Give the regular spellings of each whole number that has several."""
    wholes = (used for key, used in uses.items() if len(used) > 1 and _WHOLE.fullmatch(key))
    regular = (_regular(_recounted(used, AS_WRITTEN), share=0.02) for used in wholes)
    return [texts for texts in regular if len(texts) > 1]


def _recounted(used: dict[str, int], spelling: Spelling) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, count in used.items():
        counts[spelling.key(text)] += count
    return counts


def _regular(counts: Counter[str], share: float) -> list[str]:
    """Give the spellings that are too frequent for slips."""
    return [text for text, count in counts.items() if count >= max(3, share * counts.total())]


class Levels:
    """This finds known labels under other spellings. A cell that could be two of them
    is neither.
    """

    def __init__(self, labels: Sequence[str], spelling: Spelling | None = None) -> None:
        self._spelling = spelling or Spelling()
        self._exact = {label: code for code, label in enumerate(labels)}
        self._labels = labels

    def code(self, text: str, is_typed_number: bool = False) -> int:
        """Give the label's position, MISSING or UNKNOWN."""
        if (code := self._exact.get(text)) is not None:
            return code
        if (code := self._exact.get(tidy(text))) is not None:
            return code
        if (code := self._by_key.get(self._spelling.key(text))) is not None:
            return code
        written = fold(text, keep_zeros=True)
        if written in GAPS:
            return MISSING
        other = _IN_POSTGRES.get(written)
        if other in self._by_key and set(self._written) <= _IN_POSTGRES.keys():
            return self._by_key[other]
        code = self._by_value.get(_value(written), UNKNOWN)
        if code >= 0 and (is_typed_number or self._is_saved_again(written, self._written[code])):
            return code
        return (
            UNKNOWN if (is_true := truth(written)) is None else self._by_truth.get(is_true, UNKNOWN)
        )

    def codes(self, column: Cells, distinct: Distinct) -> Ints:
        """Give a code for each distinct text of the column."""
        codes = list(map(self._exact.get, distinct.words))
        if None in codes:
            codes = list(map(self.code, distinct.words, typed_numbers(column, distinct)))
        return np.array(codes, np.int64)

    def blurred(self, column: Cells, distinct: Distinct) -> Bools:
        """Mark each distinct text that is a typed number whose value several labels have."""
        blurred = typed_numbers(column, distinct)
        texts = distinct.texts.filter(blurred).to_pylist()
        blurred[blurred] = [self._by_value.get(_value(text)) == UNKNOWN for text in texts]
        return blurred

    @cached_property
    def _by_key(self) -> dict[Hashable, int]:
        return _positions(map(self._spelling.key, self._labels))

    @cached_property
    def _written(self) -> list[str]:
        return [fold(label, keep_zeros=True) for label in self._labels]

    @cached_property
    def _by_value(self) -> dict[Hashable, int]:
        return _positions(map(_value, self._written))

    @cached_property
    def _shapes(self) -> set[str]:
        return {_shape(text) for text in self._written if _NUMBER.fullmatch(text)}

    @cached_property
    def _by_truth(self) -> dict[Hashable, int]:
        """This holds only where the labels are true and false, so that Danish SAND is not the soil
        type 1.
        """
        truths = [truth(text) for text in self._written]
        words = {truth(text) for text in self._written if text.isalpha()}
        return _positions(truths) if None not in truths or words >= {True, False} else {}

    def _is_saved_again(self, text: str, label: str) -> bool:
        """Programs write 007 as 7 or 7.0, and 1.50 as 1.5. But beside 3.9, 3.1 is its own code."""
        shortest = spelled(float(text))
        if "e" in label and "e" not in shortest and "." not in label:  # a code such as 1E2
            return False
        return text == f"{shortest}.0" or (text == shortest and _shape(text) not in self._shapes)


def _positions(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    positions: dict[Hashable, int] = {}
    for code, key in enumerate(keys):
        positions[key] = UNKNOWN if key in positions else code
    positions.pop(None, None)
    return positions


def _value(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text)


def typed_numbers(column: Cells, distinct: Distinct) -> Bools:
    """Tell, per distinct text, whether its cell is a number, whose spelling is lost."""
    rows = np.zeros(len(distinct.words), np.int64)
    if isinstance(column.dtype, pd.StringDtype):
        return rows > 0
    rows[distinct.codes] = np.arange(len(column))
    return np.array([isinstance(cell, NUMBERS) for cell in column.take(rows).tolist()], bool)
