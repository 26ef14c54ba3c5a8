"""Several files as one table."""

from pathlib import Path

import pandas as pd

from demur.errors import InputError, listed
from demur.tables.io.layout import unique_names
from demur.tables.parsing.spelling import as_text, fold
from demur.tables.parsing.values import Habits


def joined(files: list[Path], frames: list[pd.DataFrame]) -> pd.DataFrame:
    """The files' cells in order, matched by column name in any spelling."""
    spelling: dict[str, str] = {}
    for frame in frames:
        frame.columns = unique_names(
            [n if n in frames[0] else spelling.setdefault(fold(n), n) for n in frame]
        )
        spelling = {fold(name): name for name in frame} | spelling
    names = list(dict.fromkeys(name for frame in frames for name in frame))
    notices = []
    for file, frame in zip(files, frames, strict=True):
        notices += [f"{file.name}: {notice}" for notice in frame.attrs["notices"]]
        if frames[0].columns.intersection(frame.columns).empty:
            raise InputError(f"{file.name!r} has no column in common with {files[0].name!r}.")
        if absent := [name for name in names if name not in frame]:
            notices.append(f"{file.name} lacks the column(s) {listed(absent)}: empty in its rows.")
    cells = pd.DataFrame({name: _stacked(name, frames) for name in names})
    cells.attrs = {"notices": notices, "habits": _shared_habits(frames)}
    return cells


def _stacked(name: str, frames: list[pd.DataFrame]) -> pd.Series:
    parts = [f[name] if name in f else pd.Series("", f.index, dtype="str") for f in frames]
    if len({part.dtype for part in parts}) > 1:
        parts = [as_text(part.astype(object)) for part in parts]
    return pd.concat(parts, ignore_index=True)


def _shared_habits(frames: list[pd.DataFrame]) -> Habits:
    """Where files disagree, "" keeps an ambiguous value unread."""
    shared: Habits = {}
    for key, value in (habit for frame in frames for habit in frame.attrs["habits"].items()):
        shared[key] = value if shared.get(key, value) == value else ""
    return shared
