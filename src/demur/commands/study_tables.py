"""The workflow gets a file in place of standard input, and URLs without their passwords."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demur._core.checksums import file_checksum
from demur._core.files import replacing
from demur.settings.passwords import without_password
from demur.settings.sources import STANDARD_INPUT, is_database_url
from demur.tables.io.places import path_of

PIPED = "stdin"
_KEYS_OF_TABLES = ("data", "score", "decided", "outcomes")


@dataclass
class ForTheWorkflow:
    folder: Path
    urls: list[str] = field(default_factory=list)
    """These are the URLs that lost a password."""

    def settings(self, part: Any, key: str = "") -> Any:
        """Give a config, or the part of one under `key`, with each of its tables replaced."""
        if isinstance(part, dict):
            return {name: self.settings(value, name) for name, value in part.items()}
        if isinstance(part, list):
            return [self.settings(item, key) for item in part]
        return self.table(part) if isinstance(part, str) and key in _KEYS_OF_TABLES else part

    def table(self, source: str) -> str:
        if source == STANDARD_INPUT:
            return self._kept(path_of(source))
        if is_database_url(source) and (public := without_password(source)) != source:
            self.urls.append(source)
            return public
        return source

    def _kept(self, piped: Path) -> str:
        """The folder is named after the contents, so that an earlier config keeps its table."""
        name = f"results/.piped/{file_checksum(piped)[:16]}/{PIPED}"
        if not (self.folder / name).exists():
            with replacing(self.folder / name) as scratch:
                shutil.copyfile(piped, scratch)
        return name
