"""The files that a config names become inputs of jobs.

A file that simply lies on this disk counts by its checksum, so that it may be touched, moved, or
replaced by an older one. A file that a rule makes, or that lies in object storage, is left to
Snakemake, since it need not exist when the run starts.

A path that holds {…} or <…> cannot be declared, and is tracked by its checksum alone.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.io import ancient, local

from demur._core.checksums import file_checksum
from demur.settings.downloads import Download, is_url

DOWNLOADED = "results/.downloads/{key}/{name}"
_PACKED = (".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")


def path_of(source: str) -> str:
    if is_url(source):
        download = Download.parse(source)
        return DOWNLOADED.format(key=download.key, name=download.name)
    return str(Path(source))


def megabytes_of(sources: Iterable[str]) -> float:
    """Estimate the size as CSV of those that are on this disk by now."""
    files = filter(Path.is_file, map(Path, map(path_of, sources)))
    return sum(f.stat().st_size * (6 if f.suffix.lower() in _PACKED else 1) for f in files) / 1e6


def paths_in_job(sources: Iterable[str], inputs: Iterable[str]) -> list[str]:
    """Tell where a job finds each source, given the inputs that were declared for them."""
    declared = iter(inputs)
    return [next(declared) if _can_be_declared(source) else source for source in sources]


def _can_be_declared(source: str) -> bool:
    """Snakemake takes `{x}` for a wildcard and `<x>` for a path variable, and has no escape."""
    return not re.search(r"\{.*\}|<.*>", path_of(source))


@dataclass(frozen=True)
class UserFiles:
    """These are asked for only as the graph is built, since an importer's rules may follow ours."""

    workflow: Any

    @property
    def in_storage(self) -> bool:
        """Tell whether the results go to object storage."""
        return self.workflow.storage_settings.default_storage_provider is not None

    def inputs(self, sources: Iterable[str]) -> list[str]:
        return [self._input(source) for source in sources if _can_be_declared(source)]

    def checksum(self, source: str) -> str | None:
        """Give the checksum where it is known before any job has run."""
        if is_url(source):
            return Download.parse(source).checksum
        return file_checksum(source) if self._is_plain(source) else None

    def settled_megabytes(self, sources: Iterable[str]) -> float:
        """Give a size that may split work into jobs: every run and machine finds the same."""
        return 0 if self.in_storage else megabytes_of(filter(self._is_plain, sources))

    def _input(self, source: str) -> str:
        path = path_of(source)
        if self._is_plain(source):
            return ancient(local(path))
        return local(path) if self._is_made(path) else path

    def _is_plain(self, source: str) -> bool:
        return not is_url(source) and Path(source).exists() and not self._is_made(path_of(source))

    def _is_made(self, path: str) -> bool:
        return _can_be_declared(path) and any(r.is_producer(path) for r in self.workflow.rules)
