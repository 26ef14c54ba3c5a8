"""Answers and confidences, as language models write them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.errors import InputError
from demur.tables.parsing.labels import Levels
from demur.tables.parsing.spelling import UNKNOWN, Distinct, fold

Scale = Literal["share", "percent", "log"]

_OPENING = "\"'`*«„([ "
_CLOSING = "\"'`*»)].!?,;:。 "
_BETWEEN_WORDS = re.compile(r"[_ ]+|(?<=[^\W\d])-(?=[^\W\d])")
_ROUNDING = 1e-4
_STRAYS = 0.05


class Answers:
    """Finds the class that an answer names. One that could be two classes is neither.

    >>> said = pd.Series(['"Card arrival."', "**top-up**", "card", ""])
    >>> Answers(["card_arrival", "top_up"]).codes(said).tolist()
    [0, 1, -2, -1]
    """

    def __init__(self, classes: Sequence[str], is_free: bool = True) -> None:
        self._classes = Levels(classes)
        words = list(map(_words, classes)) if is_free else []
        uses = Counter(words)
        self._by_words = {own: code for code, own in enumerate(words) if own and uses[own] == 1}

    @staticmethod
    def distinct(texts: Sequence[str]) -> list[str]:
        """The first spelling of each answer, without the marks around it."""
        spellings: dict[str, str] = {}
        for text in texts:
            spellings.setdefault(_words(text), text.lstrip(_OPENING).rstrip(_CLOSING))
        return [text for words, text in spellings.items() if words]

    def codes(self, column: pd.Series) -> Ints:
        """Each row's class, MISSING or UNKNOWN."""
        distinct = Distinct.of(column)
        codes = self._classes.codes(column, distinct)
        is_new = codes == UNKNOWN
        if self._by_words:
            texts = distinct.texts.filter(is_new).to_pylist()
            codes[is_new] = [self._by_words.get(_words(text), UNKNOWN) for text in texts]
        return codes[distinct.codes]


def _words(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", fold(text).lstrip(_OPENING).rstrip(_CLOSING)).strip()


def numbers_in(column: pd.Series) -> tuple[Floats, Bools]:
    """Each cell's number or NaN, and whether it has a percent sign. None has thousands."""
    distinct = Distinct.of(column)
    texts = distinct.normalised.to_pandas().str.lstrip(_OPENING).str.rstrip(_CLOSING)
    is_percent = texts.str.contains("%|percent").to_numpy(bool)
    texts = texts.str.replace("%|percent|\\s", "", regex=True).str.replace(",", ".")
    numbers = pd.to_numeric(texts.str.replace("−", "-"), errors="coerce").to_numpy(np.float64)
    return numbers[distinct.codes], is_percent[distinct.codes]


def scale_of(column: pd.Series) -> Scale:
    numbers, is_percent = numbers_in(column)
    numbers = np.where(is_percent, numbers.clip(2), numbers)[~np.isnan(numbers)]
    negative, positive = (numbers < 0).mean(), (numbers > _ROUNDING).mean()
    if min(negative, positive) > _STRAYS or (numbers > 100).mean() > _STRAYS:
        raise InputError(
            f"The given column {column.name!r} holds numbers from {numbers.min():g} to "
            f"{numbers.max():g}. A confidence runs from 0 to 1 or to 100, and a log-probability "
            "is at most 0. Convert it to one of those."
        )
    if negative > positive:
        return "log"
    return "percent" if (numbers > 1).mean() > 0.5 else "share"


def confidences(column: pd.Series, scale: Scale) -> Floats:
    """From 0 to 1, or NaN. One column may mix 0.9, 90% and 90, so its scale only settles a bare 1.

    >>> confidences(pd.Series(["0.9", "90%", "90", "1", "high"]), "percent").tolist()
    [0.9, 0.9, 0.9, 0.01, nan]
    """
    numbers, is_percent = numbers_in(column)
    if scale == "log":
        return np.where(numbers <= _ROUNDING, np.exp(numbers.clip(max=0)), np.nan)
    is_percent = is_percent | (numbers >= 1 if scale == "percent" else numbers > 1 + _ROUNDING)
    shares = np.where(is_percent, numbers / 100, numbers)
    return np.where((shares >= 0) & (shares <= 1 + _ROUNDING), shares.clip(max=1), np.nan)
