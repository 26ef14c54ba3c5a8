"""A table of past cases: its features, its classes, and what ties its rows together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur.arrays import Ints
from demur.settings.table import TableSettings
from demur.tables.folds import Labels


@dataclass(frozen=True)
class Cases:
    cells: pd.DataFrame
    """The feature columns, not yet typed, of the rows that have a class."""
    rows: Ints
    """Each case's position among the table's data rows."""
    classes: tuple[str, ...]
    labels: Labels


def load_cases(settings: TableSettings) -> Cases:
    cells = pd.read_csv(settings.data[0], keep_default_na=False, na_values=[""])
    classes, y = np.unique(cells.pop(settings.target).astype(str), return_inverse=True)
    return Cases(cells, np.arange(len(y)), tuple(classes), Labels(y, len(classes)))
