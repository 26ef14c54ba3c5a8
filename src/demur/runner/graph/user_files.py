"""The files that a config names become inputs of jobs.

A file that simply lies on this disk counts by its checksum, so that it may be touched, moved, or
replaced by an older one. A file that a rule makes, such as a query's snapshot, or that lies
in object storage, is left to Snakemake, since it need not exist when the run starts.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.io import ancient, local

from demur._core.checksums import first_checksum
from demur._core.files import parts_in
from demur.settings.downloads import Download, is_url
from demur.settings.sources import Query

DOWNLOADED = "results/.downloads/{key}/{name}"
_PACKED = (".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")


def path_of(source: str | Query) -> str:
    if isinstance(source, Query):
        return source.snapshot
    if is_url(source):
        download = Download.parse(source)
        return DOWNLOADED.format(key=download.key, name=download.name)
    return str(Path(source))


def megabytes_of(sources: Iterable[str | Query]) -> float:
    """Estimate the size as CSV of those that are on this disk by now."""
    paths = filter(Path.exists, map(Path, map(path_of, sources)))
    files = (file for path in paths for file in (parts_in(path) if path.is_dir() else [path]))
    return sum(f.stat().st_size * (6 if f.suffix.lower() in _PACKED else 1) for f in files) / 1e6


def paths_in_job(sources: Iterable[str | Query], inputs: Iterable[str]) -> list[str]:
    """Tell where a job finds each source, given the inputs that were declared for them."""
    declared = iter(inputs)
    return [next(declared) if _can_be_declared(source) else str(source) for source in sources]


def _can_be_declared(source: str | Query) -> bool:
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

    def inputs(self, sources: Iterable[str | Query]) -> list[str]:
        return [self._input(source) for source in sources if _can_be_declared(source)]

    def checksum(self, source: str | Query) -> str | None:
        """Give the checksum where it is known before any job has run."""
        if isinstance(source, Query):
            return None
        if is_url(source):
            return Download.parse(source).checksum
        return first_checksum(source) if self._is_plain(source) else None

    def settled_megabytes(self, sources: Iterable[str | Query]) -> float:
        """Give a size that may split work into jobs: every run and machine finds the same."""
        return 0 if self.in_storage else megabytes_of(filter(self._is_plain, sources))

    def _input(self, source: str | Query) -> str:
        path = path_of(source)
        if self._is_plain(source):
            return ancient(local(path))
        return local(path) if self._is_made(path) else path

    def _is_plain(self, source: str | Query) -> bool:
        if isinstance(source, Query) or is_url(source):
            return False
        return Path(source).exists() and not self._is_made(path_of(source))

    def _is_made(self, path: str) -> bool:
        return _can_be_declared(path) and any(r.is_producer(path) for r in self.workflow.rules)
