"""A verdict says whether a given answer was right, in any of the words that people use for that."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError, listed
from demur.tables.parsing.spelling import (
    BLANKS,
    MISSING,
    UNKNOWN,
    Distinct,
    fold,
    spelled,
    tidy,
    truth,
)

VERDICTS = ("right", "wrong")
"""These are the classes of a table of verdicts."""
RIGHT = 0
WRONG = 1
VERDICT_HINT = "If the target says whether each answer was right, add verdict (--verdict)."
HOW_TO_WRITE = (
    "Write right or wrong, true or false, yes or no, or 1 or 0. Leave an open case empty."
)

_PLAIN = (VERDICTS, ("correct", "incorrect"))
_PAIRS = (*_PLAIN, ("true", "false"), ("t", "f"), ("yes", "no"), ("y", "n"), ("1", "0"))
_CODES = {word: code for pair in _PAIRS for code, word in enumerate(pair)}
# What programs write for no value. People's words, such as "unknown", are a third verdict.
_NO_VERDICT = (*BLANKS, "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n")
_ASKS_THE_OPPOSITE = re.compile(
    r"((is|was|has)[ _]?)?(wrong|incorrect|error|mistake|failed|hallucinat\w+)\??"
)


def match_verdicts(column: pd.Series) -> Ints:
    """Give each row's verdict, MISSING or UNKNOWN.

    >>> match_verdicts(pd.Series(["Correct", "no", "1.0", "", "partly"])).tolist()
    [0, 1, 0, -1, -2]
    """
    distinct = Distinct.of(column)
    codes = np.array(list(map(_code, distinct.words)), np.int64)
    return codes[distinct.codes]


def read_verdicts(column: pd.Series) -> Ints:
    """Give each row's verdict or MISSING, and refuse a column that holds anything else."""
    codes = match_verdicts(column)
    if (others := column[codes == UNKNOWN]).size:
        texts = (tidy(text)[:40] for text in Distinct.of(others).words)
        raise InputError(
            f"The verdicts in {column.name!r} hold {listed(texts, 5)}, which is neither right nor "
            f"wrong. {HOW_TO_WRITE}"
        )
    check_is_unambiguous(column)
    return codes


def check_is_unambiguous(column: pd.Series) -> None:
    """Under a heading such as "wrong", a yes may well mean the opposite of right."""
    if not _ASKS_THE_OPPOSITE.fullmatch(fold(str(column.name))):
        return
    words = map(fold, Distinct.of(column).words)
    if unclear := [word for word in words if word not in chain(*_PLAIN, _NO_VERDICT)]:
        raise InputError(
            f"In a column named {column.name!r}, {unclear[0]!r} could mean right or wrong. "
            "Write the verdicts as right and wrong."
        )


def named_verdicts(column: pd.Series) -> pd.Series:
    """Give the column in the words of `VERDICTS`, with "" where there is none."""
    names = np.array([*VERDICTS, ""])[read_verdicts(column)]
    return pd.Series(names, column.index, "str", column.name)


def spellings_in(column: pd.Series) -> dict[str, Any]:
    """Give both verdicts in the commonest words that a column has for them, if it has any.

    >>> spellings_in(pd.Series(["no", "Yes", "no", ""])), spellings_in(pd.Series([False]))
    ({'right': 'Yes', 'wrong': 'no'}, {'right': True, 'wrong': False})
    """
    usual: dict[int, Any] = {}
    for cell in column.value_counts().index:
        value = cell.item() if isinstance(cell, np.generic) else cell
        usual.setdefault(_code(spelled(value)), value)
    for code, other in (RIGHT, WRONG), (WRONG, RIGHT):
        if code in usual:
            usual.setdefault(other, _opposite(usual[code]))
    return {name: usual[code] for code, name in enumerate(VERDICTS) if code in usual}


def _opposite(verdict: Any) -> Any:
    if not isinstance(verdict, str):
        return type(verdict)(not verdict)
    is_right = _code(verdict) == RIGHT
    pair = next((pair for pair in _PAIRS if fold(verdict) in pair), VERDICTS)
    word = pair[WRONG if is_right else RIGHT]
    return word.upper() if verdict.isupper() else word.title() if verdict.istitle() else word


def caps_on_verdicts(most_missed: Mapping[str, float]) -> dict[str, float]:
    """Only the wrong answers can be missed, since no answer is ever taken for wrong unread."""
    if others := [name for name in most_missed if _code(name) != WRONG]:
        raise InputError(f"With 'verdict', most_missed can name only 'wrong', not {others[0]!r}.")
    return {VERDICTS[WRONG]: min(most_missed.values())} if most_missed else {}


def _code(text: str) -> int:
    word = fold(text)
    if word in _NO_VERDICT:
        return MISSING
    if (is_true := truth(word)) is not None:
        return RIGHT if is_true else WRONG
    return _CODES.get(word, UNKNOWN)
