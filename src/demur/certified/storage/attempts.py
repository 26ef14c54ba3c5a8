"""Counting the attempts made on the same rows, since trying again weakens a certificate.

The ledger has a folder for each table with a file for each attempt, and the hashes of its rows.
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

LEDGER = Path("results/.attempts")
_LEAST_OVERLAP = 0.1  # of the smaller table


def attempt_of(study: Study, seed: int) -> str:
    """The attempt's place in the ledger. The same settings again are the same attempt."""
    assert study.certify is not None
    table = [
        sorted(map(file_checksum, study.data)),
        study.generate,
        study.target.strip().casefold(),
    ]
    reading = study.model_dump(
        include=set(TableSettings.model_fields) - {"data", "target"}, exclude_defaults=True
    )
    promise = study.certify.model_dump(exclude={"least_share"}, exclude_defaults=True)
    return f"{_digest(table)}/{_digest([seed, reading, promise])}"


def record(attempt: str) -> None:
    """With the tables that are known by now, so that no count depends on the order of jobs."""
    write_text(LEDGER / attempt, " ".join(sorted(file.stem for file in LEDGER.glob("*.npy"))))


def history(attempt: str, rows: Hashes) -> dict[str, Any]:
    """Note the table's `rows`, and count the other attempts on it and on tables that overlap it."""
    entry = LEDGER / attempt
    table = entry.parent.name
    with replacing(LEDGER / f"{table}.npy") as scratch:
        np.save(scratch, rows)
    known = entry.read_text().split() if entry.exists() else []
    tables = {table, *(other for other in known if _overlap(rows, rows_of(other)))}
    others = [each for name in tables for each in (LEDGER / name).glob("*") if each != entry]
    return {"earlier_attempts": len(others), "table": table}


def rows_of(table: str | None) -> Hashes:
    """No rows, for a table that the ledger lacks."""
    file = LEDGER / f"{Path(str(table)).name}.npy"
    return np.load(file) if file.is_file() else np.empty(0, np.uint64)


def _overlap(rows: Hashes, others: Hashes) -> bool:
    return bool(np.isin(rows, others).sum() > _LEAST_OVERLAP * min(len(rows), len(others)))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
