"""Each decision is entered once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur._core.arrays import Bools, Floats, Hashes, Ints
from demur.ledger.batches import RECORDED, Batch, counts_of
from demur.ledger.bulk import insert, lookup, next_number
from demur.ledger.returning import Passage, complete, waiting_twins
from demur.ledger.schema import decisions
from demur.model.predictor import CertifiedModel
from demur.tables.encoding.encoded import Encoded

_KNOWN = select(
    *decisions.c["number", "decision_id", "model_id", "case_id", "contents"],
    *decisions.c["in_sample", "sample_rate", "waits_for", "batch", "unit"],
)


@dataclass(frozen=True)
class NewDecisions:
    batch: Batch
    ids: np.ndarray
    case_ids: np.ndarray
    contents: Hashes
    units: Hashes
    """Rows that are not independent share one, as those of a group do. The others have 0."""
    decided_at: np.ndarray
    accepted: Bools
    in_sample: Bools
    others: Mapping[str, np.ndarray]
    """These are the further columns of the table `decisions`."""
    judged: tuple[CertifiedModel, Encoded] | None
    """The model and its view of the rows are given where the rows show how the data moves."""
    passage: Passage | None = None
    """The rows of a cascade have this."""

    def state(self, in_sample: Bools) -> dict[str, np.ndarray]:
        """Give the columns that a later source's answer may change."""
        columns = {"accepted": self.accepted, "in_sample": in_sample, **self.others}
        columns["waiting"] = (in_sample | ~self.accepted) & self.batch.needs_people
        if self.passage:
            columns["waits_for"] = self.passage.waits_for(self.others["reason_code"])
            columns["waiting"] &= pd.isna(columns["waits_for"])
        return columns


@dataclass(frozen=True)
class Entered:
    """For each row, this is the decision that stands: its own, or the one that it repeats."""

    numbers: Ints
    ids: np.ndarray
    in_sample: Bools
    sample_rates: np.ndarray
    is_new: Bools
    completed: int
    """So many rows are not new, but brought the answer that their decision waited for."""


def value_column(values: Floats | None) -> dict[str, np.ndarray]:
    """Give the column `value` for a model that has one. A value that is missing is stored so."""
    return {} if values is None else {"value": np.where(np.isnan(values), np.array(None), values)}


def enter(connection: Connection, new: NewDecisions) -> Entered:
    """A row repeats a decision if it has its id, or its model, case id and contents."""
    keys = _keys(new)
    firsts = _first_positions(keys)
    earlier = _earlier(connection, new, keys)
    is_new = firsts == np.arange(len(firsts))
    is_new[list(earlier)] = False
    numbers = next_number(connection, decisions) + is_new.cumsum() - 1
    _insert(connection, new, np.flatnonzero(is_new), numbers[is_new])
    ids = new.ids.copy()
    in_sample = new.in_sample.copy()
    rates = np.full(len(numbers), new.batch.sample_rate)
    returned = _returned(new, earlier, firsts)
    for position, row in earlier.items():
        numbers[position] = row.number
        if position not in returned or new.batch.origin == RECORDED:  # a file's own marks stand
            ids[position] = row.decision_id
            in_sample[position] = row.in_sample
            rates[position] = row.sample_rate
    if returned:
        state = new.state(in_sample) | {"decision_id": ids, "sample_rate": rates}
        state.pop("position", None)
        own = list(returned)
        complete(connection, list(returned.values()), {n: v[own] for n, v in state.items()})
    standing = numbers[firsts], ids[firsts], in_sample[firsts], rates[firsts]
    return Entered(*standing, is_new, len(returned))


def _returned(new: NewDecisions, earlier: dict[int, Any], firsts: Ints) -> dict[int, Any]:
    """Keep those of the earlier decisions that waited for an answer which their row now has."""
    if new.passage is None:
        return {}
    answered = new.passage.answered
    once_each = {
        row.number: position
        for position, row in earlier.items()
        if firsts[position] == position and answered[position] >= (row.waits_for or np.inf)
    }
    return {position: earlier[position] for position in once_each.values()}


def _keys(new: NewDecisions) -> tuple[np.ndarray, Ints]:
    is_named = pd.notna(new.case_ids)
    return np.where(is_named, new.case_ids, new.ids), np.where(
        is_named, new.contents.view(np.int64), 0
    )


def _first_positions(keys: tuple[np.ndarray, Ints]) -> Ints:
    names, contents = (pd.factorize(key)[0] for key in keys)
    _, firsts, codes = np.unique(
        names * len(names) + contents, return_index=True, return_inverse=True
    )
    return firsts[codes]


def _earlier(
    connection: Connection, new: NewDecisions, keys: tuple[np.ndarray, Ints]
) -> dict[int, Any]:
    """Find the rows that the ledger already has, by their position."""
    names = pd.unique(new.case_ids[pd.notna(new.case_ids)]).tolist()
    by_case = {
        (row.case_id, row.contents): row
        for row in lookup(connection, _KNOWN, decisions.c.case_id, names)
        if row.model_id == new.batch.model_id
    }
    same_id = lookup(connection, _KNOWN, decisions.c.decision_id, new.ids.tolist())
    by_id = {row.decision_id: row for row in same_id}
    if not by_case and not by_id and new.passage is None:
        return {}
    cases = zip(*(key.tolist() for key in keys), strict=True)
    found = (by_id.get(id) or by_case.get(case) for id, case in zip(new.ids, cases, strict=True))
    earlier = {position: row for position, row in enumerate(found) if row}
    return _with_returning(connection, new, new.passage, earlier) if new.passage else earlier


def _with_returning(
    connection: Connection, new: NewDecisions, passage: Passage, earlier: dict[int, Any]
) -> dict[int, Any]:
    """A cascade's case may come back with its decision's id, or with nothing but its contents."""
    own = _KNOWN.where(decisions.c.model_id == new.batch.model_id)
    contents = new.contents.view(np.int64).tolist()
    if passage.earlier_ids is not None:
        ids = passage.earlier_ids.tolist()
        rows = lookup(connection, own, decisions.c.decision_id, ids)
        known = {(row.decision_id, row.contents): row for row in rows}
        keys = enumerate(zip(ids, contents, strict=True))
        earlier = earlier | {position: known[key] for position, key in keys if key in known}
    cases = enumerate(zip(new.case_ids, contents, strict=True))
    others = {position: case for position, case in cases if position not in earlier}
    taken = {row.number for row in earlier.values()}
    return earlier | waiting_twins(connection, own, passage, others, taken)


def _insert(connection: Connection, new: NewDecisions, rows: Ints, numbers: Ints) -> None:
    units = new.units[rows].view(np.int64)
    accepted = new.accepted[rows]
    is_independent = _are_first_of_their_unit(connection, new.batch.model_id, units)
    batch_numbers = np.zeros(len(rows), np.int64)
    days, codes = np.unique(new.decided_at[rows].astype("datetime64[D]"), return_inverse=True)
    for code, day in enumerate(days.tolist()):
        own = np.flatnonzero(codes == code)
        counts = None
        if new.judged:
            model, data = new.judged
            counts = counts_of(model, data.take(rows[own]), accepted[own], is_independent[own])
        batch_numbers[own] = new.batch.add(connection, day, accepted[own], counts)
    columns = {
        "number": numbers,
        "decision_id": new.ids[rows],
        "batch": batch_numbers,
        "model_id": new.batch.model_id,
        "decided_at": new.decided_at[rows],
        "case_id": new.case_ids[rows],
        "sample_rate": new.batch.sample_rate,
        "contents": new.contents[rows].view(np.int64),
        "unit": np.where(units == 0, np.array(None), units),
        **{name: values[rows] for name, values in new.state(new.in_sample).items()},
    }
    insert(connection, decisions, len(rows), columns)


def _are_first_of_their_unit(connection: Connection, model_id: str, units: Ints) -> Bools:
    if not units.any():
        return np.ones(len(units), bool)
    query = select(decisions.c.unit).where(decisions.c.model_id == model_id).distinct()
    met = lookup(connection, query, decisions.c.unit, np.unique(units).tolist())
    is_met = np.isin(units, np.array([row.unit for row in met], np.int64))
    return (units == 0) | ~(is_met | pd.Index(units).duplicated())
