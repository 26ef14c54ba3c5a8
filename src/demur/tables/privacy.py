"""A model stores no value that too few rows had, since it may name a person."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema

FEWEST_ROWS = 3


def without_rare_levels(schema: Schema, cells: pd.DataFrame) -> Schema:
    """`cells` holds each record once."""

    def trimmed(column: Column) -> Column:
        codes = column.codes(cells[column.name])
        counts = np.bincount(codes[codes >= 0], minlength=len(column.levels))
        kept = (column.levels[code] for code in np.flatnonzero(counts >= FEWEST_ROWS))
        return replace(column, levels=tuple(kept))

    return replace(schema, columns=tuple(trimmed(c) if c.levels else c for c in schema.columns))
