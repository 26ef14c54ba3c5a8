"""These functions give checksums of files, and of code with all that it imports."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from demur._core.files import PathLike, parts_in

_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +import *(\([^)]*\)|.*)|import +(.*))", re.MULTILINE
)


def file_checksum(path: PathLike) -> str:
    """That of a folder covers the names and contents of its parts."""
    if Path(path).is_dir():
        parts = (f"{part.relative_to(path)} {file_checksum(part)}" for part in parts_in(Path(path)))
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def first_checksum(path: PathLike) -> str:
    """Read a file only once in a process, since many jobs and kernels may ask about it."""
    return file_checksum(path)


@cache
def kernel_checksum(module_file: PathLike) -> str:
    """Hash all that a file's kernels can call or read: compiled modules, and what those import."""

    def used(file: Path) -> list[Path]:
        is_compiled = {"demur._core.kernels.kernel", "numba"} & set(imports_of(file))
        return demur_files(file) if is_compiled else []

    return checksum_of(reached([Path(module_file)], used))


@cache
def sources_of(*files: Path) -> frozenset[Path]:
    """Give these files, and all of Demur that they import, however indirectly."""
    return frozenset(reached(files, demur_files))


def checksum_of(files: Iterable[Path]) -> str:
    """Hash the contents alone, so that the checksum is the same wherever and whenever the files
    were installed."""
    return hashlib.sha256("".join(sorted(map(first_checksum, files))).encode()).hexdigest()


def reached(start: Iterable[Path], used: Callable[[Path], list[Path]]) -> set[Path]:
    found = set()
    waiting = list(start)
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            waiting += used(file)
    return found


@cache
def imports_of(file: Path) -> list[str]:
    """Give the absolute names that a file imports.

    This is far quicker than parsing, and it errs to more.
    """
    if file.suffix != ".py":
        return []
    modules = []
    for module, names, plain in _IMPORT.findall(file.read_text("utf-8", errors="replace")):
        modules += re.findall(r"\w[\w.]*", plain)
        if module and not module.startswith("."):
            modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return modules


@cache
def demur_files(file: Path) -> list[Path]:
    own = (module for module in imports_of(file) if module.partition(".")[0] == "demur")
    return list(dict.fromkeys(found for module in own for found in _files_of(module)))


@cache
def _files_of(module: str) -> list[Path]:
    """Give a module's file, or a package's `__init__.py` and data files, such as templates."""
    path = _PACKAGE_PARENT.joinpath(*module.split("."))
    if path.with_suffix(".py").is_file():
        return [path.with_suffix(".py")]
    if not (path / "__init__.py").is_file():
        return []
    return [path / "__init__.py", *(f for f in path.glob("[!.]*[!~]") if f.suffix != ".py")]
