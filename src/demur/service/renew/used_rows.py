"""Which rows from service a renewal has already used, whether or not it succeeded.

A model file may be handed on, so it holds nothing of single cases. Their hashes are kept in a
folder beside the model in force, and again beside the decided files, in case one of the two moves.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Hashes
from demur._core.files import PathLike, replacing
from demur.errors import InputError
from demur.model.provenance import Provenance
from demur.service.outcomes import find_sorted
from demur.tables.parsing.spelling import fold
from demur.tables.records import numbered, salted

FOLDER = ".renewals"
_MOST_BY_CHANCE = 0.25  # of a file's rows, that equal spent rows without being copies of them
_MOST_ALIKE = 0.05  # of the cases with ids, for their contents to tell them apart


@dataclass(frozen=True)
class UsedRows:
    """`entries` are those of the `Ledger`, for all of its rows in order."""

    folders: tuple[Path, ...]
    provenance: Provenance
    """This is that of the model in force."""

    @classmethod
    def beside(cls, files: Sequence[PathLike], provenance: Provenance) -> "UsedRows":
        """`files` are the model, then the decided files."""
        return cls(
            tuple(dict.fromkeys(Path(f).resolve().parent / FOLDER for f in files)), provenance
        )

    def among(self, entries: pd.DataFrame) -> Bools:
        files = {file.stem: file for each in self.folders for file in each.glob("[0-9a-f]*.npy")}
        known = np.unique(np.concatenate([np.empty(0, np.uint64), *map(_read, files.values())]))
        is_used = self._are_known(entries, known)
        for rows in entries.groupby("file").indices.values():  # one may repeat another's rows
            alone = self._are_known(entries.iloc[rows], known)
            is_used[rows] |= alone & (alone.mean() > _MOST_BY_CHANCE)
        if self.provenance.lineage and not (
            self.provenance.lineage.sample in files and is_used.any()
        ):
            # Without the record, only what this model decided is surely newer than itself.
            is_used |= ~entries["is_own"].to_numpy()
        return is_used

    def add(self, entries: pd.DataFrame) -> str:
        """Note these rows, and tell the record's name."""
        ids, contents, nameless = self._keys(entries)
        keys = np.unique([contents, np.where(entries["id"] != 0, ids, nameless)])
        name = hashlib.sha256(keys.tobytes()).hexdigest()[:16]
        faults = []
        for folder in (places := {self.folders[0], self.folders[-1]}):
            try:
                with replacing(folder / f"{name}.npy") as scratch:
                    np.save(scratch, keys)
            except OSError as error:
                faults.append(error)
        if len(faults) == len(places):
            raise faults[0]
        return name

    def _are_known(self, entries: pd.DataFrame, known: Hashes) -> Bools:
        """A case is known by its id or by its content.

        Where many cases look alike, the content tells only if an id is lacking, now or then.
        """
        ids, contents, nameless = (find_sorted(known, keys)[1] for keys in self._keys(entries))
        cases = entries.drop_duplicates("id")
        if cases["contents"].duplicated().mean() <= _MOST_ALIKE:
            nameless = contents
        return np.where(entries["id"] != 0, ids | nameless, contents)

    def _keys(self, entries: pd.DataFrame) -> tuple[Hashes, Hashes, Hashes]:
        target = fold(self.provenance.target)
        contents = numbered(entries["contents"].to_numpy())
        return (
            salted(entries["id"].to_numpy(), f"id {target}"),
            salted(contents, f"content {target}"),
            salted(contents, f"nameless {target}"),
        )


def _read(file: Path) -> Hashes:
    try:
        return np.load(file)
    except (ValueError, EOFError):
        raise InputError(f"The record {str(file)!r} is damaged. Restore it.") from None
