"""This module finds a table on disk, and names it.

Standard input is copied to a file, since finding a table's layout takes several passes.
"""

import atexit
import shutil
import sys
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TextIO

from demur._core.checksums import file_checksum
from demur.errors import InputError
from demur.settings.sources import STANDARD_INPUT, Query, Source


def path_of(source: Source) -> Path:
    """Give the file or folder that holds a table. A query has only a name."""
    if isinstance(source, Query):
        return Path(source.name)
    return _copy_of(sys.stdin) if source == STANDARD_INPUT else Path(source)


def lasting_name(source: Source) -> str:
    """Give a name that is the same whenever the same table is read, and holds no password."""
    if isinstance(source, Query):
        return str(source)
    if source == STANDARD_INPUT:
        return f"standard input ({file_checksum(path_of(source))[:16]})"
    return str(Path(source).resolve())


@cache
def _copy_of(stream: TextIO | None) -> Path:
    if stream is None or stream.isatty():
        raise InputError("'-' stands for standard input, but no table is piped into it.")
    folder = mkdtemp(prefix="demur-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with (copy := Path(folder, "stdin")).open("wb") as file:
        shutil.copyfileobj(stream.buffer, file)
    return copy
