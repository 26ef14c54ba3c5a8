"""The past table and what came back from service, as one table of cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from demur._core.arrays import Bools
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.service.ledger import Ledger, Part
from demur.service.outcomes import column_named, columns_named
from demur.service.renew.used_rows import UsedRows
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset, dataset_of
from demur.tables.decided import Decided
from demur.tables.io.joining import joined
from demur.tables.io.raw import RawTable
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.conventions import (
    conventions_of,
)
from demur.tables.parsing.kinds import AS_SET
from demur.tables.parsing.schema import KIND_SETTINGS
from demur.tables.parsing.spelling import UNKNOWN, as_text, find_column
from demur.tables.records import name_hashes

_MOST_OPEN = 0.1  # of the latest outcomes, for those rows to be used now
_NOTED = ["place", "time", "file", "id", "group", "contents", "is_own", "accepted", "spot_check"]


@dataclass(frozen=True)
class History:
    cases: Dataset
    is_fresh: Bools
    """For each case, this tells whether it came from service after any alarm, and no renewal has
    used it."""
    table: TableSettings
    entries: pd.DataFrame
    """These describe all decisions, checked or not, up to the latest whose outcomes are in."""
    past_rows: int
    waiting: int
    """Later rows, which are kept for another time."""
    outdated_rows: int
    """The decisions that no renewal has used, but that came before an alarm."""
    clustering: float
    """If twins were marked together, this tells how many an accepted row has on average, itself
    included."""

    @classmethod
    def of(
        cls,
        ledger: Ledger,
        past_table: RawTable,
        used_rows: UsedRows,
        outdated_until: tuple[float, float] | None,
    ) -> "History":
        model = ledger.model
        provenance = ledger.model.certificate.provenance
        parts = [_noted(part, model) for part in ledger.parts()]
        checked_table = ledger.checked()
        checked = checked_table.cells
        past = past_table.cells
        every = pd.concat(parts).sort_values(["time", "place"]).set_index("place")
        for notice in ledger.notices:
            log.info("%s", notice)
        table = _table_settings(ledger, past, checked)
        decided = Decided.of(past, past_table.conventions) or Decided.none(len(past))
        past_shares = decided.sampled_share[~decided.unchecked]
        past = _arranged(past[~decided.unchecked], model, table, keeps_new_classes=True)
        conventions = conventions_of(checked, checked_table.conventions)
        shares = (Decided.of(checked, conventions) or Decided.none(len(checked))).sampled_share
        checked = _arranged(checked, model, table, keeps_new_classes=False)

        every["is_first"] = _are_first(every["id"], _hashes(past, table.id))
        every["is_fresh"] = _are_fresh(every, used_rows.among(every), _hashes(past, table.group))
        is_outdated = _are_outdated(every, outdated_until)
        outdated_rows = int((every["is_fresh"] & is_outdated).sum())
        every["is_fresh"] &= ~is_outdated
        own = every.loc[checked.index]
        is_open = (checked[provenance.target] == "").to_numpy()
        is_fresh = own["is_fresh"].to_numpy()
        entries = every.iloc[: _settled_rows(every, own.index[is_fresh], is_open[is_fresh])]
        clustering = _clustering(entries)
        is_in = own.index.isin(entries.index)
        kept = is_in & own["is_first"].to_numpy() & (is_fresh | ~is_open)
        if clustering > 1:  # the same contents are checked each month, and must not be learnt
            kept &= is_fresh | ~own["contents"].isin(own["contents"][is_fresh & own["spot_check"]])

        names = [Path("the past table"), Path("the decided files")]
        tables = [RawTable(past, past_table.conventions), RawTable(checked[kept], conventions)]
        cells = joined(names, tables, table)
        shares = np.concatenate([past_shares, shares[kept]])
        is_fresh = np.concatenate([np.zeros(len(past), bool), is_fresh[kept]])
        cases = _with_classes_of(model, dataset_of(cells, table, shares, awaited=is_fresh))
        waiting = len(every) - len(entries)
        return cls(
            cases,
            is_fresh[cases.rows],
            table,
            entries,
            len(past),
            waiting,
            outdated_rows,
            clustering,
        )


def _noted(part: Part, model: CertifiedModel) -> pd.DataFrame:
    for name in model.columns if part.entries["is_own"].any() else ():
        find_column(name, part.cells, "needed in the decided files")
    return part.entries.loc[part.entries["is_recorded"], _NOTED]


def _table_settings(ledger: Ledger, past: pd.DataFrame, checked: pd.DataFrame) -> TableSettings:
    """Give the settings of the model's own table. Ignored columns are in no model, and so are never
    taken.
    """
    model = ledger.model
    provenance = ledger.model.certificate.provenance
    for name in (provenance.target, *model.columns):
        find_column(name, past, "needed in the past table")
    if provenance.group:
        find_column(provenance.group, past, "group, in the past table")
        find_column(provenance.group, checked, "group, in the decided files")
    set_columns = [c for c in model.preprocessor.schema.columns if AS_SET in c.reason]
    kinds = {k: [c.name for c in set_columns if c.kind == v] for k, v in KIND_SETTINGS.items()}
    kinds["categorical"].append(provenance.target)
    has_times = all(column_named(cells, provenance.time) is not None for cells in (past, checked))
    return TableSettings(
        **ledger.settings.model_dump(include={"decimal", "date_order"}),
        **kinds | {"given": list(provenance.given)},
        target=provenance.target,
        group=provenance.group,
        time=provenance.time if has_times else None,
        id=ledger.id if column_named(checked, ledger.id) is not None else None,
    )


def _arranged(
    cells: pd.DataFrame, model: CertifiedModel, table: TableSettings, keeps_new_classes: bool
) -> pd.DataFrame:
    """The model's columns, and its spelling of the classes."""
    read = (column.name for column in model.preprocessor.schema.columns)
    names = filter(None, [*read, *model.columns, table.id, table.group, table.time, table.target])
    own = pd.DataFrame(columns_named(cells, names), cells.index)
    classes = list(map(str, model.classes))
    written = as_text(own[table.target])
    codes = match_classes(own[table.target], classes)
    spelled = pd.Series(np.array([*classes, "", ""])[codes], own.index, "str")
    own[table.target] = spelled.mask((codes == UNKNOWN) & keeps_new_classes, written)
    return own


def _hashes(cells: pd.DataFrame, name: str | None) -> Sequence[int]:
    return name_hashes(cells[name]).tolist() if name else []


def _are_first(ids: pd.Series, past: Sequence[int]) -> pd.Series:
    return (ids == 0) | ~(ids.duplicated() | ids.isin(np.array(past, np.uint64)))


def _are_fresh(entries: pd.DataFrame, is_used: Bools, past_groups: Sequence[int]) -> pd.Series:
    """A row is not fresh if its group was met before, as the promise is about new groups."""
    groups = entries["group"]
    met = np.concatenate([np.array(past_groups, np.uint64), groups[is_used]])
    return entries["is_first"] & ~is_used & ((groups == 0) | ~groups.isin(met))


def _are_outdated(entries: pd.DataFrame, until: tuple[float, float] | None) -> Bools:
    if until is None:
        return np.zeros(len(entries), bool)
    time, place = until
    times = entries["time"].to_numpy()
    return (times < time) | ((times == time) & (entries.index <= place))


def _settled_rows(entries: pd.DataFrame, awaited: pd.Index, is_open: Bools) -> int:
    """Tell how many rows come before the days or files whose outcomes are still coming in.

    Late outcomes are often the bad ones, so those that came early are no fair sample.
    """
    worth = pd.Series(_MOST_OPEN - is_open, awaited).reindex(entries.index, fill_value=0.0)
    ends = np.flatnonzero(~entries.duplicated(["time", "file"], keep="last")) + 1
    ends = np.append(0, ends)[::-1]
    return int(ends[np.append(0, worth.cumsum())[ends].argmax()])


def _clustering(entries: pd.DataFrame) -> float:
    marks = entries[entries["accepted"] & entries["is_fresh"]].groupby("contents")["spot_check"]
    sizes = marks.size()
    if marks.all().all() or (marks.nunique() > 1).any():
        return 1.0
    return float((sizes**2).sum() / sizes.sum())


def _with_classes_of(model: CertifiedModel, cases: Dataset) -> Dataset:
    """Classes that came through Python as numbers stay numbers, unless there is a new one."""
    codes = match_classes(pd.Series(cases.classes), list(map(str, model.classes)))
    if (codes < 0).any():
        return cases
    y = np.where(cases.labels.y < 0, cases.labels.y, codes[cases.labels.y])
    labels = replace(cases.labels, y=y, n_classes=len(model.classes))
    return replace(cases, labels=labels, classes=model.classes)
