"""A plug-in is a researcher's own classifier or function, named in the configuration."""

import importlib
import importlib.util
import sys
from functools import partial
from inspect import isclass, signature
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from demur.errors import InputError
from demur.settings.base import Section

NAME_PATTERN = r"^[A-Za-z][A-Za-z0-9_]*$"


class Plugin(Section):
    """A plug-in is an import with a name."""

    name: str = Field(pattern=NAME_PATTERN)
    """Its name in files, tables and figures: letters, digits and `_`."""
    path: str
    """`package.module.Name`, or `file.py:Name` for a file of your own."""
    settings: dict[str, JsonValue] = {}
    """Keyword arguments for it."""

    @property
    def location(self) -> tuple[str, str]:
        """Give the module or file, and the name within it."""
        module, _, attribute = self.path.rpartition(":" if ":" in self.path else ".")
        return module, attribute

    def resolve(self) -> Any:
        """Give the class or function itself."""
        module, attribute = self.location
        try:
            return getattr(_import(module), attribute)
        except Exception as error:
            raise InputError(f"Cannot load plug-in {self.name!r} ({self.path}): {error}") from error

    def as_function(self, what: str, *arguments: str) -> Any:
        """A function takes its settings at each call, and a class when it is made."""
        found = self.resolve()
        try:
            function: Any = (
                found(**self.settings) if isclass(found) else partial(found, **self.settings)
            )
            signature(function).bind(*arguments)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Plug-in {self.name!r} ({self.path}) cannot be called as "
                f"{what}({', '.join(arguments)}) with the settings {self.settings}: {error}"
            ) from error
        return function


def _import(module: str) -> Any:
    # The folder stays on the path, so that the plug-in can import the files beside it.
    is_file = module.endswith(".py")
    if is_file and not Path(module).is_file():
        raise FileNotFoundError(f"there is no file {module}")
    folder = str(Path(module).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if not is_file:
        return importlib.import_module(module)
    name = _module_name(Path(module))
    spec = importlib.util.spec_from_file_location(name, module)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def _module_name(file: Path) -> str:
    """Give the file's own name, by which worker processes import it, unless that is another
    module's."""
    found = file.stem.isidentifier() and importlib.util.find_spec(file.stem)
    is_own = found and found.origin == str(file.resolve())
    return file.stem if is_own else f"demur_plugin_{file.stem}"
