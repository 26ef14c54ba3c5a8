"""Identical rows are found by hashes that depend on their values alone.

A row keeps its hash in any order of rows or columns, in any spelling, and as the table grows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Hashes, Ints
from demur._core.seeds import stream
from demur.settings.table import FileSettings
from demur.tables.copies import refusals
from demur.tables.copies.fields import Field
from demur.tables.copies.search import Search
from demur.tables.folds import Labels
from demur.tables.frames import Layout
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import (
    Conventions,
)
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import BLANKS, Distinct, fold

_KEPT_BITS = 36  # of a number, so that a spreadsheet's rounding changes no hash
_AS_MANY = 0.8  # times the distinct records that shuffled columns would make


@dataclass(frozen=True)
class Records:
    contents: Hashes
    """Each row has this hash of all columns but identifiers."""
    codes: Ints
    """Per row, this holds a number that it shares with its twins."""
    twins_by_chance: bool
    """This tells whether the columns have so few values that independent rows would coincide as
    often.
    """

    @classmethod
    def of(
        cls,
        cells: pd.DataFrame,
        schema: Schema,
        settings: FileSettings | None = None,
        ties: Iterable[np.ndarray] = (),
        conventions: Conventions | None = None,
    ) -> "Records":
        """Rows that differ in one of the `ties`, such as their group or time, are no twins."""
        fields = _Fields(cells, schema, settings, conventions or {})
        return cls._identical([field.hashes for field in fields.read()], fields, ties)

    @classmethod
    def searched(
        cls,
        cells: pd.DataFrame,
        schema: Schema,
        settings: FileSettings,
        labels: Labels,
        rows: Ints,
        conventions: Conventions | None,
    ) -> "Records":
        """Work as `of` does, but take near copies for twins too, and refuse an oversampled table.

        `rows` are the positions among the table's data rows, for the message.
        """
        fields = _Fields(cells, schema, settings, conventions or {})
        read = list(fields.read())
        records = cls._identical([field.hashes for field in read], fields, labels.ties)
        search = Search.of(read, records.contents, labels.y)
        if found := search.interpolation(labels.groups):
            raise refusals.interpolated(found, rows)
        # Twins share their group, and the rows of a group already count as dependent.
        if labels.groups is not None:
            return records
        sets = search.near_copies()
        if (example := search.clumped_row(sets)) is not None:
            raise refusals.clumped(example, rows)
        if sets is None:
            return records
        if labels.times is not None:
            sets = sets * (np.ptp(labels.times) + 1) + labels.times
        codes, distinct = pd.factorize(sets)
        if len(distinct) == len(np.unique(records.codes)):
            return records
        return cls(records.contents, codes, twins_by_chance=False)

    @classmethod
    def _identical(
        cls, parts: list[Hashes], fields: "_Fields", ties: Iterable[np.ndarray]
    ) -> "Records":
        rows = len(fields.cells)
        contents = _total(parts, rows)
        parts += [salted(tie.astype(np.uint64), f"tie {n}") for n, tie in enumerate(ties)]
        if _distinct(parts, rows) < rows:
            # Where no identifier recurs, they may have been handed out after the rows were copied.
            whole = parts + [field.hashes for field in fields.read(are_identifiers=True)]
            parts = whole if _distinct(whole, rows) < rows else parts
        codes, distinct = pd.factorize(_total(parts, rows))
        if len(distinct) == rows:
            return cls(contents, codes, False)
        shuffled = [stream(int(part.max()), "shuffle").permutation(np.sort(part)) for part in parts]
        return cls(contents, codes, len(distinct) >= _AS_MANY * _distinct(shuffled, rows))


@dataclass(frozen=True)
class _Fields:
    cells: pd.DataFrame
    schema: Schema
    settings: FileSettings | None
    conventions: Conventions

    def read(self, are_identifiers: bool = False) -> Iterator[Field]:
        names = tuple(column.name for column in self.schema.columns)
        positions = Layout(names, len(names)).positions(self.cells)
        for column, position in zip(self.schema.columns, positions, strict=True):
            if position >= 0 and (column.kind == "identifier") == are_identifiers:
                yield _field(column, self.cells.iloc[:, position], self.settings, self.conventions)


def contents_of(
    cells: pd.DataFrame, schema: Schema, settings: FileSettings | None, conventions: Conventions
) -> Hashes:
    """Give the `contents` of `Records` alone."""
    fields = _Fields(cells, schema, settings, conventions)
    return _total([field.hashes for field in fields.read()], len(cells))


def keys_of(contents: Hashes, target: str) -> Hashes:
    """By these, rows that were used to predict `target` are known again in another table."""
    return salted(numbered(contents), fold(target))


def name_hashes(column: pd.Series) -> Hashes:
    """Hash the names of groups or cases. The hash is 0 where there is none."""
    distinct = Distinct.of(column)
    names = np.array(list(map(fold, distinct.words)), object)
    hashes = pd.util.hash_array(names, categorize=False)
    return np.where(np.isin(names, BLANKS), 0, hashes)[distinct.codes]


def numbered(hashes: Hashes) -> Hashes:
    """The first of equal hashes stays as it is, and each later one is mixed with its number."""
    number = pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy(np.uint64)
    return np.where(number > 0, pd.util.hash_array(hashes + pd.util.hash_array(number)), hashes)


def salted(hashes: Hashes, salt: str) -> Hashes:
    grain = pd.util.hash_array(np.array([salt], object), categorize=False)
    return pd.util.hash_array(hashes ^ grain)


def draws(hashes: Hashes, seed: int, purpose: str) -> Floats:
    """Give a random number from 0 to 1 for each hash: the same again for the same seed
    and purpose.
    """
    return (salted(hashes, f"{purpose} {seed}") >> np.uint64(11)) / 2.0**53


def _field(
    column: Column, cells: pd.Series, settings: FileSettings | None, conventions: Conventions
) -> Field:
    """An empty cell adds nothing, so that a column may get its first value later."""
    values = written = None
    if column.kind in ("number", "date"):
        values = column.read(cells, settings or FileSettings(), conventions).values
        is_empty = np.isnan(values)
        hashes = _number_hashes(values)
    else:
        distinct = Distinct.of(cells)
        texts = distinct.normalised.to_numpy(zero_copy_only=False)
        hashes = pd.util.hash_array(texts, categorize=False)
        if column.kind not in ("text", "identifier"):  # a constant 5 may become a number
            numbers = pd.to_numeric(texts, errors="coerce").astype(np.float64)
            hashes = np.where(np.isfinite(numbers), _number_hashes(numbers), hashes)
        is_empty = np.isin(texts, BLANKS)[distinct.codes]
        hashes = hashes[distinct.codes]
        written = texts[distinct.codes] if column.kind == "text" else None
    name = fold(column.name)
    return Field(name, column.kind, np.where(is_empty, 0, salted(hashes, name)), values, written)


def _number_hashes(numbers: Floats) -> Hashes:
    mantissa, exponent = np.frexp(numbers + 0.0)
    return pd.util.hash_array(np.ldexp(np.round(mantissa * 2**_KEPT_BITS), exponent - _KEPT_BITS))


def _total(parts: list[Hashes], rows: int) -> Hashes:
    return sum(parts, np.zeros(rows, np.uint64))


def _distinct(parts: list[Hashes], rows: int) -> int:
    return len(pd.unique(_total(parts, rows)))
