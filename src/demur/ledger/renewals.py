"""The ledger knows the rows that a renewal has used, whether or not it succeeded.

A model file may be handed on, so it holds nothing of single cases. The ledger holds their hashes,
by which it knows a case again when another model decides it, or another file brings it.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur._core.arrays import Bools, Hashes, Ints
from demur.errors import InputError
from demur.ledger.bulk import insert, next_number, now
from demur.ledger.schema import renewals, tested
from demur.model.provenance import Provenance
from demur.tables.parsing.spelling import fold
from demur.tables.records import name_hashes, numbered, salted

_MOST_BY_CHANCE = 0.25  # of a file's rows, that equal used rows without being copies of them
_MOST_ALIKE = 0.05  # of the cases with ids, for their contents to tell them apart


@dataclass(frozen=True)
class UsedRows:
    """`entries` are all of the ledger's, in order."""

    samples: dict[str, Hashes]
    provenance: Provenance
    """This is that of the model in force."""

    def among(self, entries: pd.DataFrame) -> Bools:
        known = np.unique(np.concatenate([np.empty(0, np.uint64), *self.samples.values()]))
        is_used = self._are_known(entries, known)
        for rows in entries.groupby("file").indices.values():  # one may repeat another's rows
            alone = self._are_known(entries.iloc[rows], known)
            is_used[rows] |= alone & (alone.mean() > _MOST_BY_CHANCE)
        lineage = self.provenance.lineage
        if lineage and not (lineage.sample in self.samples and is_used.any()):
            # Without the record, only what this model decided is surely newer than itself.
            is_used |= ~entries["is_own"].to_numpy()
        return is_used

    def sample_of(self, entries: pd.DataFrame) -> tuple[str, Hashes]:
        """Give a name for these rows, and their hashes."""
        ids, contents, nameless = self._keys(entries)
        keys = np.unique([contents, np.where(entries["id"] != 0, ids, nameless)])
        return hashlib.sha256(keys.tobytes()).hexdigest()[:16], keys

    def _are_known(self, entries: pd.DataFrame, known: Hashes) -> Bools:
        """A case is known by its id or by its content.

        Where many cases look alike, the content tells only if an id is lacking, now or then.
        """
        ids, contents, nameless = (np.isin(keys, known) for keys in self._keys(entries))
        cases = entries.drop_duplicates("id")
        if cases["contents"].duplicated().mean() <= _MOST_ALIKE:
            nameless = contents
        return np.where(entries["id"] != 0, ids | nameless, contents)

    def _keys(self, entries: pd.DataFrame) -> tuple[Hashes, Hashes, Hashes]:
        target = fold(self.provenance.target)
        contents = numbered(entries["contents"].to_numpy())
        ids = np.where(entries["case_id"].isna(), entries["id"], name_hashes(entries["case_id"]))
        return (
            salted(ids, f"id {target}"),
            salted(contents, f"content {target}"),
            salted(contents, f"nameless {target}"),
        )


def read_samples(connection: Connection) -> dict[str, Hashes]:
    rows = connection.execute(select(renewals.c.sample, renewals.c.used_rows))
    return {name: np.frombuffer(keys, "<u8") for name, keys in rows}


def enter_sample(
    connection: Connection,
    name: str,
    keys: Hashes,
    model_id: str | None = None,
    new_model_id: str | None = None,
) -> int:
    """Give the renewal's number."""
    number = next_number(connection, renewals)
    values = {"number": number, "sample": name, "used_rows": keys.astype("<u8").tobytes()}
    values |= {"recorded_at": now(), "model_id": model_id, "new_model_id": new_model_id}
    connection.execute(renewals.insert(), values)
    return number


def enter_tested(connection: Connection, renewal: int, numbers: Ints) -> None:
    insert(connection, tested, len(numbers), {"decision": numbers, "renewal": renewal})


def check_none_since(connection: Connection, used_rows: UsedRows) -> None:
    if set(connection.scalars(select(renewals.c.sample))) != set(used_rows.samples):
        raise InputError("Another renewal used these rows meanwhile, so this one is dropped.")
