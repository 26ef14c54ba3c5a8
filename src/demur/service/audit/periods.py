"""An audit shows the time in service by periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demur.errors import InputError
from demur.ledger.batches import FIRST_FILE

_FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "quarter": "%Y-Q", "year": "%Y"}


@dataclass(frozen=True)
class Calendar:
    by: str
    files: list[str]

    @classmethod
    def of(
        cls, by: str | None, steps: pd.Series, sources: Sequence[str], notices: list[str]
    ) -> "Calendar":
        if by not in (None, *_FORMATS, "file"):
            raise InputError(f"An audit goes by {', '.join(_FORMATS)} or file, not by {by!r}.")
        has_dates = (steps > FIRST_FILE / 2).any()
        if by in _FORMATS and len(steps) and not has_dates:
            notices.append(f"No row has a date, so there are no {by}s. Name a column as --time.")
        names = [Path(source).name for source in sources]
        files = names if len(set(names)) == len(names) else list(sources)
        return cls((by or "month") if has_dates else "file", files)

    def names(self, rows: pd.DataFrame) -> np.ndarray:
        """Give the period of each `step` of a `file`."""
        if self.by == "file":
            return np.array(self.files, object)[rows["file"].to_numpy(int)]
        codes, steps = pd.factorize(rows["step"])
        return np.array([self.name(step) for step in steps], object)[codes]

    def name(self, step: float) -> str:
        if step < FIRST_FILE / 2:
            return self.files[int(step - FIRST_FILE)]
        day = pd.Timestamp(np.datetime64(int(step), "D"))
        quarter = str(day.quarter) if self.by == "quarter" else ""
        return day.strftime(_FORMATS.get(self.by, _FORMATS["day"])) + quarter
