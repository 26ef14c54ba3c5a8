"""A table of past cases: its features, its classes, and what ties its rows together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.errors import InputError, listed
from demur.settings.table import TableSettings
from demur.tables.folds import Labels
from demur.tables.io.reading import read_cells
from demur.tables.io.writing import added_columns
from demur.tables.parsing.classes import find_classes, match_classes
from demur.tables.parsing.kinds import Inference, later_repeats
from demur.tables.parsing.schema import KIND_SETTINGS
from demur.tables.parsing.spelling import MISSING, Distinct, find_column, fold
from demur.tables.parsing.values import habits_of


@dataclass(frozen=True)
class Cases:
    cells: pd.DataFrame
    """The candidate feature columns, not yet typed, of the rows that have a class."""
    rows: Ints
    """Each case's position among the table's data rows."""
    classes: tuple[str, ...]
    labels: Labels
    target: str
    """The target column, as the table names it."""
    repeats: Bools
    """The row repeats an earlier record whole, identifier included."""
    notices: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    """Every column of the table: feature, target, ignored, group, time or output."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Ints | Bools | slice) -> "Cases":
        return replace(
            self,
            cells=self.cells.iloc[rows].reset_index(drop=True),
            rows=self.rows[rows],
            labels=self.labels.take(rows),
            repeats=self.repeats[rows],
        )


def load_cases(settings: TableSettings) -> Cases:
    expected = [name for _, name in _named_columns(settings)]
    return cases_of(read_cells(settings.data, settings, expected), settings)


def cases_of(cells: pd.DataFrame, settings: TableSettings) -> Cases:
    """The cases of a table that is already read."""
    cells = cells.rename(columns=str)
    cells.attrs["habits"] = habits_of(cells)
    real = {name: find_column(name, cells, role) for role, name in _named_columns(settings)}
    cells.attrs["named"] = real  # the schema cannot count columns once some are gone
    target, notices = real[settings.target], list(cells.attrs.pop("notices", ()))
    is_declared = target in map(real.get, settings.categorical) or cells[target].dtype == "category"
    classes = find_classes(cells[target], is_declared, notices)
    y = match_classes(cells[target], classes)
    roles = _roles(cells, settings, real, classes, notices)
    groups = group_codes(cells[real[settings.group]]) if settings.group else None
    times = time_ranks(cells[real[settings.time]], y >= 0, settings) if settings.time else None
    kept = _usable_rows(y, times, notices)
    _check_two_classes(target, [classes[code] for code in np.unique(y[kept])])
    features = cells[[name for name, role in roles.items() if role == "feature"]]
    records = cells[[name for name, role in roles.items() if role != "output"]]
    repeats = repeated_records(records, target, settings)
    if count := repeats[kept].sum():
        notices.append(f"{count:,} row(s) repeat an earlier record, identifier included.")
    labels = Labels(y, len(classes), groups, times)
    rows = np.arange(len(y))
    cases = Cases(features.reset_index(drop=True), rows, classes, labels, target, repeats)
    return replace(cases if kept.all() else cases.take(kept), notices=tuple(notices), roles=roles)


def _named_columns(settings: TableSettings) -> list[tuple[str, str]]:
    single = [(key, getattr(settings, key)) for key in ("target", "group", "time")]
    several = [(key, name) for key in ("ignore", *KIND_SETTINGS) for name in getattr(settings, key)]
    return [(key, name) for key, name in single + several if name is not None]


def _roles(
    cells: pd.DataFrame,
    settings: TableSettings,
    real: dict[str, Any],
    classes: Sequence[str],
    notices: list[str],
) -> dict[str, str]:
    roles = dict.fromkeys(cells.columns, "feature")
    target = real[settings.target]
    wanted = [target, *map(real.get, settings.given)]
    if own := [name for name in added_columns(list(cells), classes) if name not in wanted]:
        notices.append(f"Columns that Demur wrote are left out: {listed(own)}.")
        roles |= dict.fromkeys(own, "output")
    roles |= {real[name]: "ignored" for name in settings.ignore}
    roles |= {real[name]: key for key, name in _named_columns(settings) if key in ("group", "time")}
    if roles[target] != "feature":
        raise InputError(f"{target!r} is the target, so it cannot also be {roles[target]!r}.")
    roles[target] = "target"
    if others := [name for name in wanted[1:] if roles[name] != "feature"]:
        raise InputError(f"{others[0]!r} is given, so it cannot also be {roles[others[0]]!r}.")
    if "feature" not in roles.values():
        raise InputError(f"No column is left to predict {target!r} from. Check the separator.")
    kinds: dict[str, str] = {}
    for key, name in _named_columns(settings):
        if key in KIND_SETTINGS and kinds.setdefault(real[name], key) != key:
            raise InputError(f"{name!r} is under both {kinds[real[name]]} and {key}. Keep one.")
    return roles


def _check_two_classes(target: str, classes: list[str]) -> None:
    if len(classes) < 2:
        found = f"only the class {classes[0]!r}" if classes else "no row with a class"
        raise InputError(f"The target {target!r} has {found}. Learning takes two classes or more.")


def group_codes(column: pd.Series) -> Ints:
    """Numbered by first appearance. A row without a group is a group of its own."""
    distinct = Distinct.of(column)
    keys = np.array([fold(text) for text in distinct.texts.to_pylist()], object)
    codes = pd.factorize(keys)[0][distinct.codes]
    alone = np.isin(keys, ["", "?"])[distinct.codes]
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]


def time_ranks(column: pd.Series, needed: Bools, settings: TableSettings) -> Ints:
    """Each row's rank in time, or MISSING."""
    cells = column[needed]
    inferred = Inference(cells, settings, habits_of(cells.to_frame()), np.zeros(len(cells), bool))
    is_date = inferred.dates.unreadable.sum() < inferred.numbers.unreadable.sum()
    read = inferred.dates if is_date else inferred.numbers
    if read.unreadable.any():
        example = cells.iloc[int(read.unreadable.argmax())]
        raise InputError(
            f"The time column {column.name!r} holds {str(example)[:40]!r}, which is neither a "
            "number nor a date like 2024-01-31."
        )
    inferred.column("date" if is_date else "number")  # refuses what is ambiguous
    times = np.full(len(column), MISSING)
    times[needed] = pd.factorize(read.values, sort=True)[0]
    return times


def _usable_rows(y: Ints, times: Ints | None, notices: list[str]) -> Bools:
    kept = y >= 0
    if not kept.all():
        notices.append(f"{(~kept).sum():,} row(s) without a class are set aside.")
    if times is not None and (timeless := kept & (times < 0)).any():
        notices.append(f"{timeless.sum():,} row(s) without a time are set aside.")
        kept &= ~timeless
    return kept


def repeated_records(records: pd.DataFrame, target: str, settings: TableSettings) -> Bools:
    """Without an identifier, equal rows may well be different cases."""
    repeats, habits = later_repeats(records), habits_of(records)
    candidates = (column for name, column in records.items() if name != target and repeats.any())
    kinds = (Inference(column, settings, habits, repeats).kind()[0] for column in candidates)
    return repeats & ("identifier" in kinds)
