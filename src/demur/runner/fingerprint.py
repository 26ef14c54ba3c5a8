"""Checksums of data and code, by which the workflow and the kernels know what is out of date."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from platform import python_version

from demur import __version__
from demur._core.files import PathLike

_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +import *(\([^)]*\)|.*)|import +(.*))", re.MULTILINE
)
_NUMERIC = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "numba")
# These count only for the code that imports them.
_OTHERS = ("chardetng_py", "clevercsv", "python_calamine", "jinja2", "matplotlib", "seaborn")
_version = cache(version)


def versions(script: PathLike | None = None) -> dict[str, str]:
    """Of Demur and the libraries that its results depend on, or those of one script's results."""
    others: Iterable[str] = _OTHERS
    if script is not None:
        files = _reached([Path(script)], _demur_files)
        imported = {module.partition(".")[0] for file in files for module in _imports(file)}
        others = filter(imported.__contains__, _OTHERS)
    libraries = {name: _version(name) for name in (*_NUMERIC, *others)}
    return {"demur": __version__, "python": python_version()} | libraries


@cache
def file_checksum(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_checksum(script: PathLike) -> str:
    """Of a script and of all of Demur that it imports, however indirectly."""
    return _checksum(_reached([Path(script)], _demur_files))


@cache
def kernel_checksum(module_file: PathLike) -> str:
    """Of all that a file's kernels can call or read: compiled modules, and what those import."""

    def used(file: Path) -> list[Path]:
        is_compiled = {"demur._core.threads.kernel", "numba"} & set(_imports(file))
        return _demur_files(file) if is_compiled else []

    return _checksum(_reached([Path(module_file)], used))


@cache
def plugin_checksum(module: str) -> str:
    """Of a plug-in's file or whole package, and of what it imports from beside it or from Demur."""
    if module.endswith(".py"):
        own, folder = [Path(module)], Path(module).parent
    else:
        own, folder = _package_files(module, None) or _package_files(module, Path()), Path()

    def used(file: Path) -> list[Path]:
        beside = (found for name in _imports(file) for found in _package_files(name, folder))
        return [*_demur_files(file), *beside]

    is_installed = any("site-packages" in file.parts for file in own)
    return _checksum(own if is_installed else _reached(own, used))


def _checksum(files: Iterable[Path]) -> str:
    """By contents alone, so that it is the same wherever and whenever the files were installed."""
    return hashlib.sha256("".join(sorted(map(file_checksum, files))).encode()).hexdigest()


def _reached(start: Iterable[Path], used: Callable[[Path], list[Path]]) -> set[Path]:
    reached, waiting = set(), list(start)
    while waiting:
        if (file := waiting.pop()) not in reached and file.is_file():
            reached.add(file)
            waiting += used(file)
    return reached


@cache
def _imports(file: Path) -> list[str]:
    """The absolute names that a file imports. Far quicker than parsing, and it errs to more."""
    if file.suffix != ".py":
        return []
    modules = []
    for module, names, plain in _IMPORT.findall(file.read_text("utf-8", errors="replace")):
        modules += re.findall(r"\w[\w.]*", plain)
        if module and not module.startswith("."):
            modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return modules


@cache
def _demur_files(file: Path) -> list[Path]:
    own = (module for module in _imports(file) if module.partition(".")[0] == "demur")
    return [found for module in own for found in _files_of(module)]


def _files_of(module: str) -> Iterator[Path]:
    """A module's file; for a package its `__init__.py` and data files, such as templates."""
    path = _PACKAGE_PARENT.joinpath(*module.split("."))
    if path.with_suffix(".py").is_file():
        yield path.with_suffix(".py")
    elif (path / "__init__.py").is_file():
        yield path / "__init__.py"
        yield from (file for file in path.glob("[!.]*[!~]") if file.suffix != ".py")


def _package_files(module: str, folder: Path | None) -> list[Path]:
    """The source of a module's top-level package, in `folder` or else where Python finds it."""
    top = module.partition(".")[0]
    spec = PathFinder.find_spec(top, [str(folder.absolute())]) if folder else top and find_spec(top)
    if not spec:
        return []
    if spec.submodule_search_locations is not None:
        places = map(Path, spec.submodule_search_locations)
        return [file for place in places for file in place.rglob("*.py")]
    return [Path(spec.origin)] if spec.origin and spec.has_location else []
