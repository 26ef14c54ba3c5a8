"""The periods by which an audit shows the time in service."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur.errors import InputError
from demur.service.outcomes import Source

_FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q", "year": "%Y"}
_FIRST_FILE = -1e9  # files without dates stand before every day


def batch_numbers(entries: pd.DataFrame) -> Floats:
    """Give each row's day, or else a number for its file."""
    return entries["day"].fillna(_FIRST_FILE + entries["file"].astype(float)).to_numpy()


@dataclass(frozen=True)
class Calendar:
    by: str
    files: list[str]

    @classmethod
    def of(
        cls, by: str | None, batches: pd.Series, sources: Sequence[Source], notices: list[str]
    ) -> "Calendar":
        if by not in (None, *_FORMATS, "file"):
            raise InputError(f"An audit goes by {', '.join(_FORMATS)} or file, not by {by!r}.")
        has_dates = (batches > _FIRST_FILE / 2).any()
        if by in _FORMATS and not has_dates:
            notices.append(f"No row has a date, so there are no {by}s. Name a column as --time.")
        paths = [
            Path(f"table {n}" if isinstance(source, pd.DataFrame) else source)
            for n, source in enumerate(sources, 1)
        ]
        names = [path.name for path in paths]
        files = names if len(set(names)) == len(names) else list(map(str, paths))
        return cls((by or "month") if has_dates else "file", files)

    def names(self, rows: pd.DataFrame) -> np.ndarray:
        """The period of each `batch` of a `file`."""
        if self.by == "file":
            return np.array(self.files, object)[rows["file"]]
        codes, batches = pd.factorize(rows["batch"])
        return np.array([self.name(batch) for batch in batches], object)[codes]

    def name(self, batch: float) -> str:
        if batch < _FIRST_FILE / 2:
            return self.files[int(batch - _FIRST_FILE)]
        day = pd.Timestamp(np.datetime64(int(batch), "D"))
        quarter = str(day.quarter) if self.by == "quarter" else ""
        return day.strftime(_FORMATS.get(self.by, _FORMATS["day"])) + quarter
