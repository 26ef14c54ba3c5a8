"""How cells become a model's input, and which rows no model should decide."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur._core.files import PathLike
from demur._core.serialization import stored
from demur.certified.familiarity import Familiarity
from demur.progress import log
from demur.settings.table import FileSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.given import Given, as_distributions
from demur.tables.io.reading import iter_cells
from demur.tables.parsing.schema import Schema


@stored("intake")
@dataclass(frozen=True)
class Intake:
    schema: Schema
    encoder: Encoder
    familiarity: Familiarity
    trained: Ints
    """The classes that had training rows."""
    given: Given | None

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that a table to be decided must have."""
        return self.schema.features + (self.given.schema.features if self.given else ())

    def chunks(self, table: PathLike, settings: FileSettings) -> Iterator[pd.DataFrame]:
        """A file's rows, in constant memory. What the reader skipped or assumed is logged."""
        for cells in iter_cells(table, settings, [column.name for column in self.schema.columns]):
            yield cells
        for notice in cells.attrs["notices"]:
            log.info("%s", notice)

    def whole(self, table: PathLike, settings: FileSettings) -> pd.DataFrame:
        chunks = list(self.chunks(table, settings))
        cells = pd.concat(chunks)
        cells.attrs = chunks[-1].attrs
        return cells

    def read(
        self, cells: pd.DataFrame, settings: FileSettings | None
    ) -> tuple[Encoded, np.ndarray]:
        """The encoded rows, and per row an objection to it or an empty text."""
        parsed = self.schema.parse(cells, settings)
        data = self.encoder.transform(parsed.features)
        if self.given:
            given = self.given.read(cells, settings)[:, self.trained]
            data = replace(data, given=as_distributions(given))
        objections = self.familiarity.reasons(data, self.schema.features)
        unread = parsed.problems != ""
        objections[unread] = "unreadable: " + parsed.problems[unread]
        return data, objections
