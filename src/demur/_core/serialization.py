"""Fitted models are stored as JSON and numeric arrays, with no code and no import paths.

The name and fields of each `@stored` class are part of the model file's format.
"""

import hashlib
import json
import reprlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from demur._core.arrays import Floats, Ints

Class = TypeVar("Class", bound=type)

_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}
_AXES: dict[type, dict[str, str]] = {}


class NotStorableError(TypeError):
    """A model of a class that is not `@stored` was to be stored."""


class UnknownPartError(LookupError):
    """This release does not have a stored kind, or a field of one."""


def stored(name: str, /, **axes: str) -> Callable[[Class], Class]:
    """Let a dataclass, or a section of the settings, into model files under `name`.

    Its fields may hold None, numbers, text, numeric arrays, other stored classes, and tuples and
    text-keyed dicts of these. Whatever can be derived from them belongs in a `cached_property`.

    `axes` gives array fields a letter for each axis, as `numpy.einsum` does. When a file is read,
    axes of one letter must be equally long, and such `Ints`, being positions or counts, must not be
    negative. If a kernel relies on more, `__post_init__` checks it and raises `ValueError`.
    """

    def register(cls: Class) -> Class:
        _CLASSES[name] = cls
        _NAMES[cls] = name
        _AXES[cls] = axes
        return cls

    return register


def serialize(value: Any, number_of: Callable[[np.ndarray], int]) -> Any:
    """Give the JSON form of `value`.

    Each array is handed to `number_of`, and named by the answer.
    """
    if type(value) in _NAMES:
        state = {name: serialize(getattr(value, name), number_of) for name in _types(type(value))}
        return {"kind": _NAMES[type(value)], "fields": state}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": number_of(value)}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: serialize(item, number_of) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [serialize(item, number_of) for item in value]
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        raise NotStorableError(f"a {type(value).__name__} cannot be stored")
    raise ValueError(f"a model file cannot hold {reprlib.repr(value)}")


def digest(value: Any) -> str:
    """Give a checksum of all that would be stored of `value`."""

    def of_array(array: np.ndarray) -> Any:
        return [array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest()]

    return hashlib.sha256(json.dumps(serialize(value, of_array)).encode()).hexdigest()


def parts_of(value: Any) -> Iterator[Any]:
    """Yield `value`, and all that it holds however deeply."""
    yield value
    if type(value) in _NAMES:
        value = [getattr(value, name) for name in _types(type(value))]
    for item in value if isinstance(value, tuple | list) else ():
        yield from parts_of(item)


def deserialize(
    document: Any, array_at: Callable[[int], np.ndarray], imports: Iterable[Any] = ()
) -> Any:
    """Undo `serialize`. `imports` is advanced for as long as a kind is not yet known."""
    inner = partial(deserialize, array_at=array_at, imports=imports)
    if isinstance(document, list):
        return tuple(map(inner, document))
    if not isinstance(document, dict):
        return document
    if "array" in document:
        return array_at(document["array"])
    if "dict" in document:
        return {key: inner(item) for key, item in document["dict"].items()}
    if not any(document["kind"] in _CLASSES for _ in chain([None], imports)):
        raise UnknownPartError(document["kind"])
    cls = _CLASSES[document["kind"]]
    types = _types(cls)
    if unknown := document["fields"].keys() - types.keys():
        raise UnknownPartError(f"{document['kind']}.{min(unknown)}")
    state = {name: inner(item) for name, item in document["fields"].items()}
    _check_arrays(state, types, _AXES[cls])
    return cls(**state)


def _types(cls: Any) -> dict[str, Any]:
    """Give the type of each field that the class is built from."""
    if hasattr(cls, "model_fields"):
        return {name: field.annotation for name, field in cls.model_fields.items()}
    return {field.name: field.type for field in fields(cls) if field.init}


def _check_arrays(state: dict[str, Any], types: dict[str, Any], axes: dict[str, str]) -> None:
    lengths: dict[str, int] = {}
    for name, letters in axes.items():
        if (array := state.get(name)) is None:
            continue
        expected = tuple(map(lengths.setdefault, letters, array.shape))
        if array.ndim != len(letters) or array.shape != expected:
            raise ValueError(f"The shape of {name} does not fit the other arrays.")
        if types[name] is Floats and array.dtype.kind != "f":
            raise ValueError(f"{name} does not hold real numbers.")
        if types[name] is Ints and (array.dtype.kind != "i" or array.min(initial=0) < 0):
            raise ValueError(f"{name} does not hold whole numbers from 0.")
