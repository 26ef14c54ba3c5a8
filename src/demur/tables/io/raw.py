"""A raw table holds cells as they were read, with what else their file showed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from demur.tables.parsing.conventions import Conventions


@dataclass(frozen=True, eq=False)
class RawTable:
    """This is a table, or a chunk of one, before its columns are typed."""

    cells: pd.DataFrame
    conventions: Conventions | None = None
    """Cells that come from no file have none, so each is read as in training."""
    notices: tuple[str, ...] = ()
    """These sentences tell what was left out or assumed, up to the end of these rows."""
    arrow: pa.Table | None = None
    """A typed chunk keeps its own types and values here, to be written again unchanged."""
    first_line: int = 1
    """This is the line of the file's first data row."""

    @classmethod
    def of(cls, table: "RawTable | pd.DataFrame") -> "RawTable":
        return table if isinstance(table, RawTable) else cls(table)

    @classmethod
    def whole(cls, chunks: Sequence["RawTable"]) -> "RawTable":
        """Join all chunks of one file. The last knows all that the file showed."""
        cells = pd.concat([chunk.cells for chunk in chunks], ignore_index=True)
        return replace(chunks[-1], cells=cells, arrow=None)

    def __len__(self) -> int:
        return len(self.cells)

    def with_cells(self, cells: pd.DataFrame) -> "RawTable":
        """Give other cells of the same file."""
        return replace(self, cells=cells, arrow=None)
