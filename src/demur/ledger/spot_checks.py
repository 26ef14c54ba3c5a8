"""Without a ledger, a case's own name or cells decide whether it is a spot check."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Hashes
from demur.settings.table import FileSettings
from demur.tables.parsing.conventions import Conventions
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import find_column, fold
from demur.tables.records import Records, draws, name_hashes

if TYPE_CHECKING:
    from demur.model.predictor import CertifiedModel


def case_keys(
    model: "CertifiedModel",
    cells: pd.DataFrame,
    settings: FileSettings | None = None,
    id: str | None = None,
    conventions: Conventions | None = None,
) -> Hashes:
    """A hash of each case's name, in the column `id` or the model's own, or else of its content.

    Only the columns that the model reads count, since a table may lack any other.
    """
    needed = set(model.columns)
    schema = Schema(tuple(c for c in model.preprocessor.schema.columns if c.name in needed))
    own = fold(model.certificate.provenance.id or "")
    id = id or next((str(name) for name in cells if own and fold(str(name)) == own), None)
    names = name_hashes(cells[find_column(id, cells, "id")]) if id else np.zeros(1, np.uint64)
    if id and names.all():
        return names
    return np.where(names, names, Records.of(cells, schema, settings, (), conventions).contents)


def spot_draws(keys: Hashes, seed: int) -> Floats:
    """An accepted case is checked if its draw is below the rate, so a higher rate only adds."""
    return draws(keys, seed, "spot check")
