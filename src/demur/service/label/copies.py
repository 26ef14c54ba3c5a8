"""Identical rows are asked once, unless they may be different cases that only look alike."""

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Hashes, Ints
from demur.ledger.cells import as_json
from demur.settings.table import TableSettings
from demur.tables.parsing.schema import Schema
from demur.tables.records import name_hashes, salted

_MOST_BY_CHANCE = 0.01  # lookalikes that a record may expect


def records_of(
    cells: pd.DataFrame, known: pd.Series, schema: Schema, settings: TableSettings
) -> Ints:
    """Number the rows, with one number for copies.

    Those also agree in what the model ignores, since a person may go by that. A source's answers
    agree by design, and are no sign of a copy.
    """
    rows = np.arange(len(cells))
    if not schema.features:
        return rows
    codes = pd.factorize(as_json(cells.drop(columns=settings.id or [])))[0]
    firsts = np.unique(codes, return_index=True)[1]
    if len(firsts) == len(rows):
        return rows
    is_telling = _are_telling(cells.iloc[firsts][list(schema.features)], schema)
    labels = pd.Series(name_hashes(known))
    is_disputed = labels.where(labels != 0).groupby(codes).nunique().to_numpy() > 1
    return pd.factorize(np.where((is_telling & ~is_disputed)[codes], firsts[codes], rows))[0]


def _are_telling(distinct: pd.DataFrame, schema: Schema) -> Bools:
    """Mark the rows that another case would hardly equal.

    Few would if the columns were independent. As they are not, a row must also have a text or a
    number that no other has, or differ from each other row in two cells or more.
    """
    columns = [name_hashes(column) for _, column in distinct.items()]
    others = np.array([np.where(own == 0, len(own), _others(own)) for own in columns])
    are_few = len(distinct) * (others / len(distinct)).prod(axis=0) < _MOST_BY_CHANCE
    parts = [salted(own, str(number)) for number, own in enumerate(columns)]
    whole = np.sum(parts, axis=0)
    is_apart = np.all([_others(whole - part) == 0 for part in parts], axis=0)
    categories = [column.name for column in schema.columns if column.kind == "category"]
    has_its_own = (others[~distinct.columns.isin(categories)] == 0).any(axis=0)
    return are_few & (is_apart | has_its_own)


def _others(hashes: Hashes) -> Ints:
    codes = pd.factorize(hashes)[0]
    return np.bincount(codes)[codes] - 1
