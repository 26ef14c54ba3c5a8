"""Checksums of data and code, by which the workflow knows what is out of date."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from demur import __version__
from demur.files import PathLike

_PACKAGE_PARENT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^\s*(?:from|import) (demur[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def versions() -> dict[str, str]:
    """Of Demur and the libraries that its results depend on."""
    libraries = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "numba", "matplotlib")
    return {"demur": __version__, "python": python_version()} | {
        name: version(name) for name in libraries
    }


@cache
def file_checksum(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_checksum(script: PathLike) -> str:
    """Of a script and of all of Demur that it imports, however indirectly."""
    reached: set[Path] = set()
    waiting = [Path(script)]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _used_by(file)
    return hashlib.sha256("".join(sorted(map(file_checksum, reached))).encode()).hexdigest()


@cache
def _used_by(file: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    used: list[Path] = []
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        for name in [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]:
            used += _files_of(name)
    return used


def _files_of(module: str) -> Iterator[Path]:
    """A module's file; for a package its `__init__.py` and data files, such as templates."""
    path = _PACKAGE_PARENT.joinpath(*module.split("."))
    if path.with_suffix(".py").is_file():
        yield path.with_suffix(".py")
    elif (path / "__init__.py").is_file():
        yield path / "__init__.py"
        yield from (file for file in path.iterdir() if file.is_file() and file.suffix != ".py")
