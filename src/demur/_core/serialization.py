"""Fitted models as JSON and numeric arrays, with no code and no import paths.

The name and fields of each `@stored` class are part of the model file's format.
"""

from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


class NotPlainError(TypeError):
    """A model of a class that is not `@stored` was to be stored."""


def stored(name: str) -> Callable[[Class], Class]:
    """Let a dataclass into model files under `name`.

    Its fields may hold None, numbers, text, numeric arrays, other stored classes, and tuples and
    text-keyed dicts of these. Whatever can be derived from them belongs in a `cached_property`.
    """

    def register(cls: Class) -> Class:
        _CLASSES[name] = cls
        _NAMES[cls] = name
        return cls

    return register


def serialize(value: Any, number_of: Callable[[np.ndarray], int]) -> Any:
    """The JSON form of `value`. Each array is handed to `number_of`, and named by the answer."""
    if type(value) in _NAMES:
        state = {
            f.name: serialize(getattr(value, f.name), number_of) for f in fields(value) if f.init
        }
        return {"kind": _NAMES[type(value)], "fields": state}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": number_of(value)}
    if isinstance(value, dict):
        return {"dict": {key: serialize(item, number_of) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [serialize(item, number_of) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise NotPlainError(f"a {type(value).__name__} cannot be stored")


def parts_of(value: Any) -> Iterator[Any]:
    """`value`, and all that it holds however deeply."""
    yield value
    if type(value) in _NAMES:
        value = [getattr(value, f.name) for f in fields(value)]
    for item in value if isinstance(value, tuple | list) else ():
        yield from parts_of(item)


def deserialize(document: Any, array_at: Callable[[int], np.ndarray]) -> Any:
    """The inverse of `serialize`. Only classes whose modules are already imported are built."""
    if isinstance(document, list):
        return tuple(deserialize(item, array_at) for item in document)
    if not isinstance(document, dict):
        return document
    if "array" in document:
        return array_at(document["array"])
    if "dict" in document:
        return {key: deserialize(item, array_at) for key, item in document["dict"].items()}
    state = {name: deserialize(item, array_at) for name, item in document["fields"].items()}
    return _CLASSES[document["kind"]](**state)
