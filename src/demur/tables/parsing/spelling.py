"""This module tells when two cells, or two names, say the same thing."""

import datetime
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Ints
from demur.errors import InputError, did_you_mean
from demur.tables.parsing.digits import in_ascii_digits

Cells: TypeAlias = pd.Series | np.ndarray
"""This is one column."""

MISSING = -1
UNKNOWN = -2
NUMBERS = (Real, Decimal)
BLANKS = ("", "?")
# Missing among numbers and dates, though they can be real labels.
GAPS = (
    *BLANKS,
    *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "none", "nil"),
    *("missing", "unknown", "-", "--", "–", "—", "."),
)

_FEW = 4
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff]")
_DECIMAL = re.compile(r"(-?\d+)(?:\.|,(?!\d{3}$))(\d+)")
_FORMULA = re.compile(r"'*\s*[-=+@]|'*[\t\r]")
_HARMLESS = re.compile(r"\s*[-+][\d.,]*([eE][-+]?\d+)?%?\s*")
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
# True and false, as spreadsheets write them in each language.
_TRUTH_WORDS = (
    *("true false", "wahr falsch", "vrai faux", "verdadero falso", "verdadeiro falso"),
    *("vero falso", "waar onwaar", "sant falskt", "sand falsk", "sann usann", "tosi epätosi"),
    *("prawda fałsz", "pravda nepravda", "igaz hamis", "doğru yanlış", "adevărat fals"),
    *("cert fals", "tõene väär", "patiess aplams", "tiesa netiesa", "истина ложь"),
    *("істина хибність", "αληθές ψευδές", "αληθής ψευδής"),
)


def escape_formula(text: str) -> str:
    """Give text that a spreadsheet will not run.

    >>> escape_formula("=1+1"), escape_formula("-1.5")
    ("'=1+1", '-1.5')
    """
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def tidy(text: str) -> str:
    """Give text as it is shown: without padding, invisible characters or a formula's escape."""
    if text.isascii() and text.isprintable() and not text.startswith("'"):
        return " ".join(text.split())
    while text != (unescaped := unescape_formula(text)):
        text = unescaped
    visible = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def fold(text: str, keep_case: bool = False, keep_zeros: bool = False) -> str:
    """Give what all spellings of one label or name have in common.

    >>> {fold(text) for text in ("Fixed", " FIXED ", "fixed.")}, fold("3.0"), fold("007")
    ({'fixed'}, '3', '007')
    """
    key = tidy(text)
    if not key.isascii():
        key = unicodedata.normalize("NFKC", key).translate(_TYPOGRAPHY)
    key = key if keep_case else key.casefold()
    if decimal := _DECIMAL.fullmatch(key):
        return f"{decimal[1]}.{decimal[2]}" if keep_zeros or decimal[2].strip("0") else decimal[1]
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def is_currency(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sc"


def find_column(name: str, columns: Iterable[Any], role: str) -> Any:
    """Give the column that a setting names: as spelled, else in any spelling, else by number from
    1.
    """
    if isinstance(columns, pd.DataFrame) and name in columns:  # at no cost for the other columns
        return name
    by_name = {str(column): column for column in columns}
    if name in by_name:
        return by_name[name]
    for known, column in by_name.items():
        if fold(known) == fold(name):
            return column
    if name.isdecimal() and 1 <= int(name) <= len(by_name):
        return list(by_name.values())[int(name) - 1]
    raise InputError(f"The table has no column {name!r} ({role}).{did_you_mean(name, by_name)}")


def places_of(
    wanted: Iterable[str], names: Iterable[str], known: Container[str]
) -> list[list[int]]:
    """Find each wanted name among `names`: as it is spelled, or else in any spelling.

    One of the `known` names is never taken for another's spelling.
    """
    exact: dict[str, list[int]] = defaultdict(list)
    folded: dict[str, list[int]] = defaultdict(list)
    for position, name in enumerate(names):
        (exact[name] if name in known else folded[fold(name)]).append(position)
    return [exact[name] or folded[fold(name)] for name in wanted]


def spelled(cell: Any) -> str:
    """Give a typed cell as a text file would hold it."""
    if isinstance(cell, str):
        return cell
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and abs(float(cell)) < 1e16 and cell == int(cell):
        return str(int(cell))
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta) and cell.days >= 0:
        minutes, seconds = divmod(int(cell.total_seconds()), 60)
        fraction = f".{cell.microseconds:06}" if cell.microseconds else ""
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def _spelled_moments(moments: pa.Array) -> pa.Array:
    """Do as `spelled` does, in bulk, for moments in UTC or without a zone."""
    unit = "ns" if moments.type.unit == "ns" else "us"
    plain = moments.cast(pa.timestamp(moments.type.unit))
    has_fractions = pc.any(pc.not_equal(pc.subsecond(plain), 0)).as_py()
    texts = plain.cast(pa.timestamp(unit if has_fractions else "s")).cast(pa.large_string())
    if has_fractions:
        texts = pc.replace_substring_regex(texts, r"\.0+$|(\.\d{6})000$", r"\1")
    if moments.type.tz:
        return pc.binary_replace_slice(texts, 99, 99, "+00:00").fill_null("")
    days = pc.replace_substring(texts, " 00:00:00", "")
    return pc.if_else(pc.ends_with(texts, " 00:00:00"), days, texts).fill_null("")


def dense(column: Any) -> Any:
    return column.sparse.to_dense() if isinstance(column.dtype, pd.SparseDtype) else column


def as_text(column: pd.Series) -> pd.Series:
    """Give any column as text that reads as the same values, with "" for a missing cell."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("")
    return pd.Series(arrow_text(column), column.index, dtype="str")


def _unmistakable(cell: Any) -> str:
    """Beside text with decimal commas, the number 1.234 must not be taken for 1234."""
    text = spelled(cell)
    is_fraction = isinstance(cell, float | np.floating | Decimal)
    return text + "0" if is_fraction and text[-4:-3] == "." else text


def arrow_text(column: Any) -> pa.Array:
    if not isinstance(column.dtype, pd.StringDtype):
        distinct = Distinct.of(column)
        return distinct.texts.take(distinct.codes)
    texts = pa.array(column.array, pa.large_string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    return texts.fill_null("") if texts.null_count else texts


def with_nulls(texts: pa.Array) -> pa.Array:
    """Give null for each empty text. The scalars have types, as pyarrow is slow to infer one."""
    is_empty = pc.equal(texts, pa.scalar("", texts.type))
    return (
        pc.if_else(is_empty, pa.scalar(None, texts.type), texts) if is_empty.true_count else texts
    )


def flags(mask: pa.Array) -> Bools:
    return mask.to_numpy(zero_copy_only=False)


def matches(texts: pa.Array, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, pattern))


class Distinct:
    """This holds a column as its distinct texts, so that each is read once. `codes` has
    each row's.
    """

    def __init__(self, texts: pa.Array | list[str], codes: Ints) -> None:
        self.codes = codes
        vars(self)["words" if isinstance(texts, list) else "texts"] = texts  # the other follows

    @classmethod
    def of(cls, column: Cells) -> "Distinct":
        kind = column.dtype
        cells = column.array if isinstance(column, pd.Series) else column
        if len(cells) <= _FEW:  # which are not worth a library's hash table
            words = [cells[row] for row in range(len(cells))]
            if set(map(type, words)) == {str}:
                return cls._of_words(words)
        if isinstance(kind, pd.StringDtype):
            encoded = arrow_text(column).dictionary_encode()
            return cls(encoded.dictionary, encoded.indices.to_numpy().astype(np.int64))
        if isinstance(kind, pd.SparseDtype):
            return cls.of(dense(column))
        if kind.kind == "O" and isinstance(kind, np.dtype | pd.ArrowDtype):
            return cls._of_objects(column.tolist())
        codes, seen = pd.factorize(cells, use_na_sentinel=False)
        if isinstance(seen, pd.arrays.DatetimeArray) and str(getattr(kind, "tz", "UTC")) == "UTC":
            return cls(_spelled_moments(pa.array(seen)), codes)
        spelt = cls._of_words(map(spelled, np.asarray(seen) if kind.kind == "f" else seen))
        return cls(spelt.words, spelt.codes[codes])

    @classmethod
    def _of_words(cls, words: Iterable[str]) -> "Distinct":
        seen: dict[str, int] = {}
        codes = [seen.setdefault(word, len(seen)) for word in words]
        return cls(list(seen), np.array(codes, np.int64))

    @classmethod
    def _of_objects(cls, cells: list[Any]) -> "Distinct":
        """The number 7 and the text 7 stay apart, since only the number may be the label 007."""
        words = list(map(_unmistakable, cells))
        number_types = {kind for kind in set(map(type, cells)) if issubclass(kind, NUMBERS)}
        if not number_types:
            return cls._of_words(words)
        seen: dict[tuple[str, bool], int] = {}
        keys = (
            (word, bool(word) and type(cell) in number_types)
            for word, cell in zip(words, cells, strict=True)
        )
        codes = [seen.setdefault(key, len(seen)) for key in keys]
        return cls([word for word, _ in seen], np.array(codes, np.int64))

    @cached_property
    def texts(self) -> pa.Array:
        return pa.array(self.words, pa.large_string())

    @cached_property
    def words(self) -> list[str]:
        """Give the texts as Python's own."""
        return self.texts.to_pylist()

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def normalised(self) -> pa.Array:
        """Give the texts in lower case, unpadded, and in one Unicode form."""
        texts = self.texts
        if not flags(pc.ascii_is_printable(texts)).all():
            texts = pc.replace_substring_regex(texts, _INVISIBLE.pattern, "")
            texts = pc.replace_substring_regex(texts, r"(\d)([¹²³⁰-⁹])", r"\1^\2")  # not 102
            texts = pc.utf8_normalize(texts, "NFKD")
        return pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_ltrim(texts, "'")))

    @cached_property
    def figures(self) -> pa.Array:
        """Give the normalised texts as numbers and dates are read from them."""
        return in_ascii_digits(self.normalised)

    @cached_property
    def gaps(self) -> Bools:
        return flags(pc.is_in(self.normalised, pa.array(GAPS, pa.string())))


def _capitals(text: str) -> str:
    """Drop the accents too, as Greek does in capitals."""
    if text.isascii():
        return text.upper()
    letters = unicodedata.normalize("NFD", text.upper())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_TRUTHS = {
    _capitals(word): is_true
    for pair in (*_TRUTH_WORDS, "1 0")
    for word, is_true in zip(pair.split(), (True, False), strict=True)
}


def truth(text: str) -> bool | None:
    """Tell what a spreadsheet's word for true or false says. Any other text gives None."""
    return _TRUTHS.get(_capitals(fold(text)))


def truth_values(column: pd.Series) -> Bools:
    """Read a true-or-false column, as a spreadsheet in any language saves it. Empty is false.

    >>> truth_values(pd.Series(["VERDADERO", "FALSO", "", "1"])).tolist()
    [True, False, False, True]
    """
    typed = {"yes": True, "no": False, "": False}
    distinct = Distinct.of(column)
    truths = []
    for text in distinct.texts.to_pylist():
        if (is_true := typed.get(fold(text), truth(tidy(text)))) is None:
            raise InputError(
                f"Column {column.name!r} holds {tidy(text)[:40]!r}, which is neither true nor "
                "false. Write TRUE or FALSE, or 1 or 0."
            )
        truths.append(is_true)
    return np.array(truths, bool)[distinct.codes]
