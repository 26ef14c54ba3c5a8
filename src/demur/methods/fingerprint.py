"""This finds the code behind entries of the catalogue, to which no import leads."""

from collections.abc import Iterable
from pathlib import Path

import demur
from demur._core.checksums import checksum_of, sources_of
from demur.catalogue import Method


def method_checksum(methods: Iterable[Method]) -> str:
    """Hash their estimators' modules, and all of Demur that those import."""
    root = Path(demur.__file__).parents[1]
    files = (root / f"{module.replace('.', '/')}.py" for m in methods for module in m.modules)
    return checksum_of(sources_of(*files))
