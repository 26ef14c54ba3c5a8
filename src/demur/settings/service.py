"""Settings of a model in service."""

import re
from collections.abc import Sequence
from glob import glob
from pathlib import Path
from typing import Self

from pydantic import field_validator, model_validator

from demur._core.files import parts_in
from demur.settings.base import Section
from demur.settings.sources import Entries, Query, is_database_url
from demur.settings.table import Names


class ServiceSettings(Section):
    """The record of a model in service, to audit the model in force and to renew it."""

    ledger: str | None = None
    """The ledger: a file, or a PostgreSQL URL without its password. Give that as `PGPASSWORD` or in
    `~/.pgpass`."""
    decided: Entries = []
    """Decided files, patterns such as `decided/*.csv`, or queries. They are taken into any
    `ledger`."""
    outcomes: Entries = []
    """Files, patterns or queries of outcomes that came later. They are joined by `decision_id`, or
    by the study's `id`."""
    observed: bool = False
    """Whether the outcomes in those files come for every case, so that all of them count."""
    new_classes: Names = []
    """Real outcomes in those files that no model knows."""
    skip_unmatched: bool = False
    """Whether to pass over the outcomes of cases that Demur never decided."""
    in_force: str | None = None
    """The model that decides, once you have put a renewed one in force. By default the study's. A
    ledger knows its own, so beside one this only names the model for `score`."""
    renew: bool = True
    """Whether to renew the model where that is likely to gain, or after an alarm."""

    @field_validator("ledger")
    @classmethod
    def _holds_no_password(cls, ledger: str | None) -> str | None:
        """A config is copied into results and logs."""
        if (
            ledger
            and is_database_url(ledger)
            and re.search(r"://[^/]*:.*@|[?&]\w*password=", ledger)
        ):
            raise ValueError("leave the password out, and give it as PGPASSWORD or in ~/.pgpass.")
        return ledger

    @model_validator(mode="after")
    def _has_a_record(self) -> Self:
        if not self.ledger and not self.decided:
            raise ValueError("name a 'ledger', or the 'decided' files.")
        return self


def matching(patterns: Sequence[str | Query]) -> list[str | Query]:
    return list(dict.fromkeys(table for pattern in patterns for table in _tables_for(pattern)))


def _tables_for(pattern: str | Query) -> Sequence[str | Query]:
    """A file's own name is no pattern, and a spreadsheet's lock file is no table."""
    if isinstance(pattern, Query) or (Path(pattern).is_dir() and parts_in(Path(pattern))):
        return [pattern]
    found = [pattern] if Path(pattern).is_file() else sorted(glob(pattern, recursive=True))  # noqa: PTH207
    return [file for file in found if Path(file).is_file() and Path(file).name[:2] != "~$"]
