"""Counting the attempts made on the same rows, since trying again weakens a certificate.

The folder has a folder for each table with a file for each attempt, and the hashes of its rows.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from demur._core.arrays import Hashes
from demur._core.checksums import file_checksum
from demur._core.files import replacing, write_text
from demur.config import Study
from demur.settings.table import TableSettings

FOLDER = Path("results/.attempts")
_LEAST_OVERLAP = 0.1  # of the smaller table
_NO_NEW_TEST = {"least_share", "known_in_advance"}


def attempt_of(study: Study, seed: int) -> str:
    """The attempt's place in the folder. The same settings again are the same attempt."""
    return _place(study, seed, _NO_NEW_TEST)


def menu_of(study: Study, seed: int) -> str:
    """The place of a cross-fitted menu, which shows the outcome for every one accuracy."""
    assert study.certify is not None
    is_by_answer = isinstance(study.certify.accuracy, dict)
    chosen_from_it = {"evidence"} if is_by_answer else {"evidence", "accuracy"}
    return f"{_place(study, seed, _NO_NEW_TEST | chosen_from_it)}-menu"


def record(attempt: str) -> bool:
    """Note it with the tables that are known by now, so that no count depends on the order of
    jobs. Tell whether it is new.
    """
    is_new = not (FOLDER / attempt).exists()
    write_text(FOLDER / attempt, " ".join(sorted(file.stem for file in FOLDER.glob("*.npy"))))
    return is_new


def withdraw(attempt: str) -> None:
    """For one that showed no outcome, or a menu whose one choice has now been made."""
    (FOLDER / attempt).unlink(missing_ok=True)


def history(attempt: str, rows: Hashes) -> dict[str, Any]:
    """Note the table's `rows`, and count the other attempts on it and on tables that overlap it."""
    entry = FOLDER / attempt
    table = entry.parent.name
    with replacing(FOLDER / f"{table}.npy") as scratch:
        np.save(scratch, rows)
    known = entry.read_text().split() if entry.exists() else []
    tables = {table, *(other for other in known if _overlap(rows, rows_of(other)))}
    others = [each for name in tables for each in (FOLDER / name).glob("*") if each != entry]
    return {"earlier_attempts": len(others), "table": table}


def rows_of(table: str | None) -> Hashes:
    """No rows, for a table that the folder lacks."""
    file = FOLDER / f"{Path(str(table)).name}.npy"
    return np.load(file) if file.is_file() else np.empty(0, np.uint64)


def _place(study: Study, seed: int, without: set[str]) -> str:
    assert study.certify is not None
    table = [
        sorted(map(file_checksum, study.data)),
        study.generate,
        study.target.strip().casefold(),
    ]
    reading = study.model_dump(
        include=set(TableSettings.model_fields) - {"data", "target"}, exclude_defaults=True
    )
    promise = study.certify.model_dump(exclude=without, exclude_defaults=True)
    return f"{_digest(table)}/{_digest([seed, reading, promise])}"


def _overlap(rows: Hashes, others: Hashes) -> bool:
    return bool(np.isin(rows, others).sum() > _LEAST_OVERLAP * min(len(rows), len(others)))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
