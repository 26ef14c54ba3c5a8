"""The folder `.renewals` holds the used rows for those who keep files and no ledger."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from demur._core.files import PathLike, replacing
from demur.errors import InputError
from demur.ledger.renewals import enter_sample, read_samples

FOLDER = ".renewals"


def folders_beside(files: Iterable[PathLike]) -> list[Path]:
    return list(dict.fromkeys(Path(file).resolve().parent / FOLDER for file in files))


def take_in(connection: Connection, folders: Sequence[Path]) -> None:
    known = read_samples(connection)
    for name, file in _files(folders).items():
        if name not in known:
            try:
                enter_sample(connection, name, np.load(file))
            except (ValueError, EOFError):
                raise InputError(f"The record {str(file)!r} is damaged. Restore it.") from None


def write_back(connection: Connection, folders: Sequence[Path]) -> None:
    """Write beside the model and again beside the last decided file, in case one of them moves."""
    written = _files(folders)
    places = {folders[0], folders[-1]}
    for name, keys in read_samples(connection).items():
        faults = []
        for folder in places if name not in written else ():
            try:
                with replacing(folder / f"{name}.npy") as scratch:
                    np.save(scratch, keys)
            except OSError as error:
                faults.append(error)
        if len(faults) == len(places):
            raise faults[0]


def _files(folders: Sequence[Path]) -> dict[str, Path]:
    return {file.stem: file for folder in folders for file in folder.glob("[0-9a-f]*.npy")}
