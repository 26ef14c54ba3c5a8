"""Attempts on the same rows are counted, since trying again weakens a certificate.

The folder has a folder for each table with a file for each attempt, and the hashes of its rows.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from demur._core.arrays import Hashes
from demur._core.files import replacing, write_text
from demur.config import Study
from demur.settings.table import TableSettings

FOLDER = Path("results/.attempts")
_LEAST_OVERLAP = 0.1  # of the smaller table
_NO_NEW_TEST = {"least_share", "known_in_advance"}


class AttemptKey(TypedDict):
    """The key tells one attempt from another, but for the contents of the table's files."""

    generate: str | None
    target: str
    settings: str


def attempt_key(study: Study, seed: int) -> AttemptKey:
    """The same settings again are the same attempt."""
    return _key(study, seed, _NO_NEW_TEST)


def menu_key(study: Study, seed: int) -> AttemptKey:
    """A cross-fitted menu shows the outcome for every one accuracy."""
    assert study.certify is not None
    is_by_answer = isinstance(study.certify.accuracy, dict)
    chosen_from_it = {"evidence"} if is_by_answer else {"evidence", "accuracy"}
    key = _key(study, seed, _NO_NEW_TEST | chosen_from_it)
    key["settings"] += "-menu"
    return key


def place_of(key: AttemptKey, checksums: Iterable[str]) -> str:
    """Name an attempt's file within the folder, given the checksums of the table's files."""
    return f"{_digest([sorted(checksums), key['generate'], key['target']])}/{key['settings']}"


def table_of(attempt: str) -> str:
    return Path(attempt).parent.name


def record(attempt: str) -> bool:
    """Note it with the tables that are known by now, so that no count depends on the order of
    jobs. Tell whether it is new.
    """
    is_new = not (FOLDER / attempt).exists()
    write_text(FOLDER / attempt, " ".join(sorted(file.stem for file in FOLDER.glob("*.npy"))))
    return is_new


def withdraw(attempt: str) -> None:
    """Forget one that showed no outcome, or a menu whose one choice has now been made."""
    (FOLDER / attempt).unlink(missing_ok=True)


def count_others(attempt: str, rows: Hashes) -> int:
    """Note the table's `rows`, and count the other attempts on it and on tables that overlap it."""
    entry = FOLDER / attempt
    table = table_of(attempt)
    if not entry.exists():
        record(attempt)
    with replacing(FOLDER / f"{table}.npy") as scratch:
        np.save(scratch, rows)
    known = entry.read_text().split()
    tables = {table, *(other for other in known if _overlap(rows, rows_of(other)))}
    others = [each for name in tables for each in (FOLDER / name).glob("*") if each != entry]
    return len(others)


def rows_of(table: str | None) -> Hashes:
    """A table that the folder lacks has no rows."""
    file = FOLDER / f"{Path(str(table)).name}.npy"
    return np.load(file) if file.is_file() else np.empty(0, np.uint64)


def _key(study: Study, seed: int, without: set[str]) -> AttemptKey:
    assert study.certify is not None
    reading = study.model_dump(
        include=set(TableSettings.model_fields) - {"data", "target"}, exclude_defaults=True
    )
    promise = study.certify.model_dump(exclude=without, exclude_defaults=True)
    return {
        "generate": study.generate,
        "target": study.target.strip().casefold(),
        "settings": _digest([seed, reading, promise]),
    }


def _overlap(rows: Hashes, others: Hashes) -> bool:
    return bool(np.isin(rows, others).sum() > _LEAST_OVERLAP * min(len(rows), len(others)))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
