"""Answers and confidences are read as language models write them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from demur._core.arrays import Bools, Floats, Ints
from demur.tables.parsing.labels import Levels
from demur.tables.parsing.notation import floats
from demur.tables.parsing.spelling import UNKNOWN, Distinct, fold

SCORE_NAME = re.compile("conf|prob|score|sure|certain|likel|logp")
_OPENING = "\"'`*«„([ "
_CLOSING = "\"'`*»)].!?,;:。 "
_BETWEEN_WORDS = re.compile(r"[_ ]+|(?<=[^\W\d])-(?=[^\W\d])")


class Answers:
    """This finds the class that an answer names. One that could be two classes is neither.

    >>> answers = pd.Series(['"Card arrival."', "**top-up**", "card", ""])
    >>> Answers(["card_arrival", "top_up"]).codes(answers).tolist()
    [0, 1, -2, -1]
    """

    def __init__(self, classes: Sequence[str], is_free: bool = True) -> None:
        self._classes = Levels(classes)
        words = list(map(words_of, classes)) if is_free else []
        uses = Counter(words)
        self._by_words = {own: code for code, own in enumerate(words) if own and uses[own] == 1}

    @staticmethod
    def distinct(texts: Sequence[str]) -> list[str]:
        """Give the first spelling of each answer, without the marks around it."""
        spellings: dict[str, str] = {}
        for text in texts:
            spellings.setdefault(words_of(text), text.lstrip(_OPENING).rstrip(_CLOSING))
        return [text for words, text in spellings.items() if words]

    def codes(self, column: pd.Series) -> Ints:
        """Give each row's class, MISSING or UNKNOWN."""
        distinct = Distinct.of(column)
        codes = self._classes.codes(column, distinct)
        is_new = codes == UNKNOWN
        if self._by_words:
            texts = distinct.texts.filter(is_new).to_pylist()
            codes[is_new] = [self._by_words.get(words_of(text), UNKNOWN) for text in texts]
        return codes[distinct.codes]


def words_of(text: str) -> str:
    """Give what all spellings of one answer have in common."""
    return _BETWEEN_WORDS.sub(" ", fold(text).lstrip(_OPENING).rstrip(_CLOSING)).strip()


def are_named_alike(names: Sequence[str]) -> bool:
    """Tell whether columns differ only in their numbers, as samples of one source do."""
    return len({re.sub(r"[\d_ ]", "", fold(name)) for name in names}) == 1


class Numbers(NamedTuple):
    values: Floats
    """A value is NaN where its cell holds none."""
    is_percent: Bools
    is_empty: Bools


def numbers_in(column: pd.Series) -> Numbers:
    """Each cell is read alone, since no score has thousands."""
    if column.dtype.kind in "iuf" and not isinstance(column.dtype, pd.SparseDtype):
        # By way of text, a float32 is the number that a file would hold.
        values = floats(pa.array(column, from_pandas=True).cast(pa.string()))
        return Numbers(values, np.zeros(len(values), bool), np.isnan(values))
    distinct = Distinct.of(column)
    texts = distinct.normalised.to_pandas().str.lstrip(_OPENING).str.rstrip(_CLOSING)
    is_percent = texts.str.contains("%|percent").to_numpy(bool)
    texts = texts.str.replace("%|percent|\\s", "", regex=True).str.replace(",", ".")
    values = pd.to_numeric(texts.str.replace("−", "-"), errors="coerce").to_numpy(np.float64)
    rows = distinct.codes
    return Numbers(values[rows], is_percent[rows], distinct.gaps[rows])


def numbers_in_table(columns: pd.DataFrame) -> Numbers:
    """Give the numbers as rows × columns."""
    each = [column for _, column in columns.items()]
    if len(set(columns.dtypes)) > 1:  # stacking would change the type of some
        return Numbers._make(map(np.column_stack, zip(*map(numbers_in, each), strict=True)))
    stacked = numbers_in(pd.concat(each, ignore_index=True))
    return Numbers._make(part.reshape(columns.shape[::-1]).T for part in stacked)
