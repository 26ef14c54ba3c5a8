"""Counting the attempts made on one table, since trying again weakens a certificate."""

import hashlib
import json
from pathlib import Path
from typing import Any

from demur._core.checksums import file_checksum
from demur.config import Study
from demur.settings.table import TableSettings

LEDGER = Path("results/.attempts")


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
    (LEDGER / attempt).parent.mkdir(parents=True, exist_ok=True)
    (LEDGER / attempt).touch()


def others_than(attempt: str) -> int:
    entry = LEDGER / attempt
    return sum(other != entry for other in entry.parent.glob("*"))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
