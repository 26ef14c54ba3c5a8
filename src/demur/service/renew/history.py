"""The past table and what came back from service become one table of cases."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from demur._core.arrays import Bools, Hashes
from demur.ledger.batches import read_batches
from demur.ledger.cells import tables_of
from demur.ledger.columns import column_named, columns_named
from demur.ledger.entries import are_since_observed, read_entries
from demur.ledger.ids import case_ids, exact_hashes
from demur.ledger.renewals import UsedRows
from demur.model.predictor import CertifiedModel
from demur.service.audit.audit import Audit
from demur.settings.table import FileSettings, TableSettings
from demur.tables.dataset import Dataset, dataset_of
from demur.tables.decided import Decided
from demur.tables.io.joining import joined
from demur.tables.io.raw import RawTable
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.kinds import AS_SET
from demur.tables.parsing.schema import KIND_SETTINGS
from demur.tables.parsing.spelling import UNKNOWN, as_text, find_column
from demur.tables.parsing.verdicts import named_verdicts
from demur.tables.records import name_hashes

_MOST_OPEN = 0.1  # of the latest outcomes, for those rows to be used now


@dataclass(frozen=True)
class Past:
    """This is the table that the first model was made from."""

    table: RawTable
    settings: FileSettings
    id: str | None
    """This column names a case, in place of the one that the decisions were made with."""


@dataclass(frozen=True)
class History:
    cases: Dataset
    decisions: np.ndarray
    """For each case, this holds its decision's number, or 0 for a past one."""
    is_fresh: Bools
    """For each case, this tells whether it came from service after any alarm, and no renewal has
    used it."""
    table: TableSettings
    entries: pd.DataFrame
    """These describe all decisions, checked or not, up to the latest whose outcomes are in."""
    waiting: int
    """So many later rows are kept for another time."""

    @classmethod
    def of(
        cls,
        connection: Connection,
        model: CertifiedModel,
        past: Past,
        used_rows: UsedRows,
        audit: Audit,
    ) -> "History":
        provenance = model.certificate.provenance
        batches = read_batches(connection)
        id = past.id or provenance.id or next(iter(batches["id_column"].dropna()), None)
        decided = Decided.of(past.table.cells, past.table.conventions)
        decided = decided or Decided.none(len(past.table))
        past_cells = past.table.cells[~decided.unchecked]
        past_ids = _hashes(column_named(past_cells, id), len(past_cells))

        every = read_entries(connection, model, batches)
        every = every[~every["is_plain"] | every["is_observed"].any()]
        every["is_first"] = (every["id"] == 0) | ~(
            every["id"].duplicated() | every["id"].isin(past_ids)
        )
        is_unused = _are_unused(
            every, used_rows.among(every), column_named(past_cells, provenance.group)
        )
        every["is_outdated"] = is_unused & _are_outdated(every, audit)
        every["is_fresh"] = is_unused & ~every["is_outdated"]
        entries = _with_outcomes_in(every)

        has_class = entries["is_trusted"] & (entries["truth"] >= 0)
        is_usable = entries["is_first"] & (has_class | _are_awaited(entries))
        if (
            clustering(entries) > 1
        ):  # the same contents are checked each month, and must not be learnt
            checked = entries["contents"][_are_awaited(entries) & entries["accepted"]]
            is_usable &= entries["is_fresh"] | ~entries["contents"].isin(checked)
        parts = tables_of(connection, entries.index[is_usable].to_numpy())
        own = entries.loc[[number for part in parts for number in part.cells.index]]

        id = id if own["case_id"].notna().any() else None
        table = _table_settings(model, past, [part.cells for part in parts], id)
        tables = [past.table.with_cells(_past_rows(past_cells, model, table))]
        tables += [part.with_cells(_service_rows(part.cells, own, model, table)) for part in parts]
        names = [Path("the past table"), *[Path("the ledger")] * len(parts)]
        shares = np.concatenate([decided.sampled_share[~decided.unchecked], own["is_fair"]])
        decisions = np.concatenate([np.zeros(len(past_cells), np.int64), own.index])
        is_fresh = np.concatenate([np.zeros(len(past_cells), bool), own["is_fresh"]])
        value = model.valuation.column if model.valuation else None
        cases = dataset_of(joined(names, tables, table), table, shares, is_fresh, value)
        if own["id"].any():
            ids = np.concatenate([past_ids, own["id"]])
            cases = replace(cases, traits=cases.traits.assign(id=ids[cases.rows]))
        return cls(
            _with_classes_of(model, cases),
            decisions[cases.rows],
            is_fresh[cases.rows],
            table,
            entries,
            waiting=len(every) - len(entries),
        )


def clustering(entries: pd.DataFrame) -> float:
    """If twins were marked together, tell how many an accepted row has, itself included."""
    nameless = entries[entries["accepted"] & entries["is_fresh"] & (entries["id"] == 0)]
    marks = nameless.groupby("contents")["is_fair"]
    sizes = marks.size()
    if marks.all().all() or (marks.nunique() > 1).any():
        return 1.0
    return float((sizes**2).sum() / sizes.sum())


def _hashes(column: pd.Series | None, rows: int) -> Hashes:
    return np.zeros(rows, np.uint64) if column is None else exact_hashes(case_ids(column))


def _are_unused(entries: pd.DataFrame, is_used: Bools, past_groups: pd.Series | None) -> pd.Series:
    """A row whose group was met before counts as used, as the promise is about new groups."""
    groups = entries["group"]
    met = groups[is_used].to_numpy()
    if past_groups is not None:
        met = np.concatenate([met, name_hashes(past_groups)])
    return entries["is_first"] & ~is_used & ((groups == 0) | ~groups.isin(met))


def _are_outdated(entries: pd.DataFrame, audit: Audit) -> pd.Series:
    time, place = audit.outdated_until or (-np.inf, -np.inf)
    is_before = (entries["time"] < time) | ((entries["time"] == time) & (entries.index <= place))
    return is_before | (
        entries["step"] < (-np.inf if audit.moved_since is None else audit.moved_since)
    )


def _are_awaited(entries: pd.DataFrame) -> pd.Series:
    return entries["is_fresh"] & entries["is_fair"]


def _with_outcomes_in(every: pd.DataFrame) -> pd.DataFrame:
    """Mark the fair sample, and leave out the rows whose outcomes are still coming in.

    Observed outcomes make every case a fair one. They are used if so many have come that the sample
    grows, which goes by their number and never by what they say.
    """
    samples = every["in_sample"], every["in_sample"] | are_since_observed(every)
    marked = (every.assign(is_fair=is_fair) for is_fair in samples)
    settled = (entries.iloc[: _settled_rows(entries)] for entries in marked)
    return max(settled, key=lambda entries: _are_awaited(entries).sum())


def _settled_rows(entries: pd.DataFrame) -> int:
    """Tell how many rows come before the times or files whose outcomes are still coming in.

    Late outcomes are often the bad ones, so those that came early are no fair sample.
    """
    is_open = ~(entries["is_settled"] & entries["is_trusted"])
    worth = (_MOST_OPEN - is_open) * _are_awaited(entries)
    ends = np.flatnonzero(~entries.duplicated(["time", "file"], keep="last")) + 1
    ends = np.append(0, ends)[::-1]
    return int(ends[np.append(0, worth.cumsum())[ends].argmax()])


def _table_settings(
    model: CertifiedModel, past: Past, from_service: list[pd.DataFrame], id: str | None
) -> TableSettings:
    """Give the settings of the model's own table. Ignored columns are in no model, and so are never
    taken, but for one that holds the value.
    """
    provenance = model.certificate.provenance
    for name in (provenance.target, *model.columns, *model.later_columns):
        find_column(name, past.table.cells, "needed in the past table")
    if provenance.group:
        find_column(provenance.group, past.table.cells, "group, in the past table")
        for cells in from_service:
            find_column(provenance.group, cells, "group, in the cases from service")
    set_columns = [c for c in model.preprocessor.schema.columns if AS_SET in c.reason]
    kinds = {k: [c.name for c in set_columns if c.kind == v] for k, v in KIND_SETTINGS.items()}
    kinds["categorical"].append(provenance.target)
    known = [column.name for column in model.preprocessor.schema.columns]
    value = [model.valuation.column] if model.valuation else []
    tables = past.table.cells, *from_service
    has_times = all(column_named(cells, provenance.time) is not None for cells in tables)
    return TableSettings(
        **past.settings.model_dump(include={"decimal", "date_order"}),
        **kinds | {"given": list(provenance.given)},
        verdict=model.certificate.settings.verdict,
        target=provenance.target,
        ignore=[name for name in value if name not in known],
        group=provenance.group,
        time=provenance.time if has_times else None,
        id=id,
    )


def _arranged(cells: pd.DataFrame, model: CertifiedModel, table: TableSettings) -> pd.DataFrame:
    read = (column.name for column in model.preprocessor.schema.columns)
    roles = table.id, table.group, table.time, table.target
    names = filter(None, [*read, *model.columns, *model.later_columns, *roles])
    return pd.DataFrame(columns_named(cells, names), cells.index)


def _past_rows(cells: pd.DataFrame, model: CertifiedModel, table: TableSettings) -> pd.DataFrame:
    """Spell the classes as the model does. The past table alone may bring a new one."""
    own = _arranged(cells, model, table)
    if table.verdict:
        own[table.target] = named_verdicts(own[table.target])
    codes = match_classes(own[table.target], list(map(str, model.classes)))
    own[table.target] = _spelled(codes, model, own.index).mask(
        codes == UNKNOWN, as_text(own[table.target])
    )
    return own


def _service_rows(
    cells: pd.DataFrame, entries: pd.DataFrame, model: CertifiedModel, table: TableSettings
) -> pd.DataFrame:
    own = _arranged(cells, model, table)
    entries = entries.loc[own.index]
    own[table.target] = _spelled(entries["truth"].to_numpy(), model, own.index).where(
        entries["is_trusted"], ""
    )
    if table.id:
        own[table.id] = entries["case_id"].fillna("")
    return own


def _spelled(codes: np.ndarray, model: CertifiedModel, index: pd.Index) -> pd.Series:
    """The two negative codes, of an unknown class and of none, become empty."""
    return pd.Series(np.array([*map(str, model.classes), "", ""])[codes], index, "str")


def _with_classes_of(model: CertifiedModel, cases: Dataset) -> Dataset:
    """Classes that came through Python as numbers stay numbers, unless there is a new one."""
    codes = match_classes(pd.Series(cases.classes), list(map(str, model.classes)))
    if (codes < 0).any():
        return cases
    y = np.where(cases.labels.y < 0, cases.labels.y, codes[cases.labels.y])
    labels = replace(cases.labels, y=y, n_classes=len(model.classes))
    return replace(cases, labels=labels, classes=model.classes)
