"""The one fitted way from cells to numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.files import PathLike
from demur._core.serialization import stored
from demur.progress import log
from demur.settings.table import FileSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.given import Given
from demur.tables.io.reading import iter_cells
from demur.tables.parsing.schema import Schema


@stored("preprocessor")
@dataclass(frozen=True)
class Preprocessor:
    schema: Schema
    encoder: Encoder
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

    def transform(
        self, cells: pd.DataFrame, settings: FileSettings | None = None
    ) -> tuple[Encoded, np.ndarray]:
        """The encoded rows, and per row why a value could not be read, or an empty text."""
        parsed = self.schema.parse(cells, settings)
        data = self.encoder.transform(parsed.features)
        if self.given:
            data = replace(data, given=self.given.read(cells, settings))
        return data, parsed.problems
