"""The versions and code behind a result tell the workflow what is out of date."""

from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from platform import python_version

from demur import __version__
from demur._core.checksums import checksum_of, demur_files, imports_of, reached, sources_of
from demur._core.files import PathLike

_NUMERIC = ("numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "numba")
# These count only for the code that imports them.
_OTHERS = ("chardetng_py", "clevercsv", "python_calamine", "jinja2", "matplotlib", "seaborn")
_version = cache(version)


def versions(script: PathLike | None = None) -> dict[str, str]:
    """List those of Demur and of the libraries that its results, or one script's, depend on."""
    others: Iterable[str] = _OTHERS
    if script is not None:
        files = sources_of(Path(script))
        imported = {module.partition(".")[0] for file in files for module in imports_of(file)}
        others = filter(imported.__contains__, _OTHERS)
    libraries = {name: _version(name) for name in (*_NUMERIC, *others)}
    return {"demur": __version__, "python": python_version()} | libraries


def code_checksum(script: PathLike) -> str:
    """It covers a script and all of Demur that it imports, however indirectly."""
    return checksum_of(sources_of(Path(script)))


@cache
def plugin_checksum(module: str) -> str:
    """It covers a plug-in's file or package, and what that imports from beside it or Demur."""
    if module.endswith(".py"):
        own = [Path(module)]
        folder = Path(module).parent
    else:
        folder = Path()
        own = _package_files(module, None) or _package_files(module, folder)

    def used(file: Path) -> list[Path]:
        beside = (found for name in imports_of(file) for found in _package_files(name, folder))
        return [*demur_files(file), *beside]

    is_installed = any("site-packages" in file.parts for file in own)
    return checksum_of(own if is_installed else reached(own, used))


def _package_files(module: str, folder: Path | None) -> list[Path]:
    """List the source of a module's top-level package, in `folder` or where Python finds it."""
    top = module.partition(".")[0]
    spec = PathFinder.find_spec(top, [str(folder.absolute())]) if folder else top and find_spec(top)
    if not spec:
        return []
    if spec.submodule_search_locations is not None:
        places = map(Path, spec.submodule_search_locations)
        return [file for place in places for file in place.rglob("*.py")]
    return [Path(spec.origin)] if spec.origin and spec.has_location else []
