"""Free-form answers name no class. They are only compared with each other, and never stored."""

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur.errors import InputError
from demur.tables.parsing.answers import SCORE_NAME, are_named_alike, numbers_in, words_of
from demur.tables.parsing.spelling import Distinct, fold, spelled, tidy

_LEAST_AGREEMENT = 1 / 3  # of two samples, which a rating would not reach by chance


def as_written(column: pd.Series) -> np.ndarray:
    """Give each answer as text, with "" for none."""
    return np.array(list(map(spelled, column.tolist())), object)


def agreement(answers: pd.DataFrame) -> Floats:
    """Give the share of a row's answers that agree with its first, or NaN if that is empty.

    >>> agreement(pd.DataFrame([["Paris", "paris."], ["None", ""], [" ", "Rome"]])).tolist()
    [1.0, 0.5, nan]
    """
    keys = np.column_stack([_keys(column) for _, column in answers.items()])
    return np.where(keys[:, 0] == "", np.nan, (keys == keys[:, :1]).mean(axis=1))


def free_answers_and_scores(columns: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Give the columns of each kind, in their order."""
    scores = _scores(columns)
    if not (answers := [name for name in columns if name not in scores]):
        raise InputError(
            f"The given column {scores[0]!r} holds a confidence. A verdict is about an answer, so "
            "name the column of the answers as given too."
        )
    return answers, scores


def _scores(columns: pd.DataFrame) -> list[str]:
    """Answers may be numbers too. So go by the names, or else by whether two columns agree."""
    names = list(columns)
    numeric = [name for name in names if _holds_numbers(columns[name])]
    named = [name for name in numeric if SCORE_NAME.search(fold(name))]
    if len(names) == 1:
        return [name for name in named if (numbers_in(columns[name]).values % 1 > 0).any()]
    has_names = not names[0].isdecimal()  # as the columns of an array have not
    if has_names and numeric == names and are_named_alike(names):
        return []
    if len(names) > 2 or len(named) == 1:
        return named
    are_samples = (agreement(columns) == 1).mean() > _LEAST_AGREEMENT
    return [] if are_samples else numeric[-1:]


def _keys(column: pd.Series) -> np.ndarray:
    distinct = Distinct.of(column)
    keys = [words_of(text) or tidy(text) for text in distinct.words]
    return np.array(keys, object)[distinct.codes]


def _holds_numbers(column: pd.Series) -> bool:
    numbers = numbers_in(column)
    return bool(2 * (~np.isnan(numbers.values)).sum() > (~numbers.is_empty).sum())
