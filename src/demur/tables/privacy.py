"""What too few rows had for a model to store it, since it may name a person."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import Distinct, as_text

FEWEST_ROWS = 3
_MOSTLY_REPEATS = 0.8
_MANY_VALUES = 20
_OFTEN_DISPUTED = 0.05


def records_of(cells: pd.DataFrame, schema: Schema, y: Ints) -> Ints:
    """Per row a number that it shares only with its copies.

    Equal rows are copies, unless the table shows that different cases look alike: their classes
    often differ, or it holds nothing but labels and nearly all of its rows recur.
    """
    rows = np.arange(len(cells))
    if not schema.text and not any(column.levels for column in schema.columns):
        return rows
    records = np.zeros(len(cells), np.int64)
    for _, column in cells.items():
        codes = pd.factorize(as_text(column) if column.dtype.kind == "O" else column)[0]
        records = pd.factorize(records * (len(cells) + 1) + codes)[0]
        if records.max(initial=-1) + 1 == len(cells):
            return rows
    classes = pd.Series(y).groupby(records).agg(["size", "nunique"]).query("size > 1")["nunique"]
    if (classes > 1).sum() >= max(FEWEST_ROWS, _OFTEN_DISPUTED * len(classes)):
        return rows
    others = (cells[column.name] for column in schema.columns if column.kind != "category")
    only_labels = all(len(Distinct.of(column).texts) < _MANY_VALUES for column in others)
    mostly_repeats = pd.Index(records).duplicated().mean() > _MOSTLY_REPEATS
    return rows if only_labels and mostly_repeats else records


def without_rare_levels(schema: Schema, cells: pd.DataFrame) -> Schema:
    """`cells` holds each record once."""

    def trimmed(column: Column) -> Column:
        codes = column.codes(cells[column.name])
        counts = np.bincount(codes[codes >= 0], minlength=len(column.levels))
        kept = (column.levels[code] for code in np.flatnonzero(counts >= FEWEST_ROWS))
        return replace(column, levels=tuple(kept))

    return replace(schema, columns=tuple(trimmed(c) if c.levels else c for c in schema.columns))
