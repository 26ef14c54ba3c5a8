"""Decisions and cases have names that survive a spreadsheet."""

import hashlib
import re

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Hashes
from demur.errors import InputError
from demur.tables.parsing.spelling import BLANKS, Distinct, arrow_text, matches, tidy
from demur.tables.records import draws, salted

DECISION_ID = "decision_id"
DECISION_ID_FORM = r"^d[0-9a-f]{20}$"
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_LONGEST_CASE_ID = 500  # characters, which PostgreSQL can still index


def decision_ids(token: str, keys: Hashes, model_id: str = "") -> np.ndarray:
    """Give the same id for the same token, key and model, and else another.

    The letter in front keeps a spreadsheet from reading a number or a date. An id that was mistyped
    or filled down names no other decision. The token's ids begin alike, which keeps an index quick.

    >>> decision_ids("january", np.arange(2, dtype=np.uint64)).tolist()
    ['d7a6d85dc441246449f03', 'd7a6d8578d4ef62b92f8e']
    """
    digits = np.frombuffer(salted(keys, token).astype(">u8").tobytes().hex().encode(), "S16")
    start = b"d" + hashlib.sha256((model_id + token).encode()).hexdigest()[:6].encode()
    return np.strings.add(start, digits.astype("S14")).astype(str).astype(object)


def lasting_ids(model_ids: np.ndarray, names: np.ndarray, contents: Hashes) -> np.ndarray:
    """Give a named case the same id wherever one model decides it."""
    keys = salted(exact_hashes(names), "case") + pd.util.hash_array(model_ids) + contents
    return decision_ids("named cases", keys)


def sample_draws(ids: np.ndarray, seed: int) -> Floats:
    """A decision belongs to the fair sample if its draw is below the rate.

    The id's beginning is left out, so that a model that only rounds otherwise has the same draws.
    """
    return draws(exact_hashes(np.array([id[-14:] for id in ids], object)), seed, "sample")


def case_ids(column: pd.Series) -> np.ndarray:
    """Give each id as it is written, without padding, or None. Letter case and zeros count."""
    texts = arrow_text(column)
    names = texts.to_numpy(zero_copy_only=False)
    is_untidy = ~matches(texts, r"^[\w-]([\w/:#@.-]{0,200}[\w-])?$") | matches(texts, r"\.0$")
    if is_untidy.any():
        distinct = Distinct.of(column[is_untidy])
        names[is_untidy] = np.array(list(map(_tidy_id, distinct.words)), object)[distinct.codes]
    return names


def exact_hashes(names: np.ndarray) -> Hashes:
    """The hash is 0 where there is no name."""
    is_named = pd.notna(names)
    hashes = np.zeros(len(names), np.uint64)
    hashes[is_named] = pd.util.hash_array(np.asarray(names, object)[is_named], categorize=False)
    return hashes


def _tidy_id(text: str) -> str | None:
    name = tidy(text)
    if len(name) > _LONGEST_CASE_ID:
        raise InputError(f"The id {name[:40]!r}… has over {_LONGEST_CASE_ID} characters.")
    if whole := _WHOLE_NUMBER.fullmatch(name):  # as a column of numbers with a gap is saved
        return whole[1]
    return None if name in BLANKS else name
