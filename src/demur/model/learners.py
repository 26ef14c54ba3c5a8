"""One of Demur's estimators is stored as its public name and settings, with no import path."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import demur
from demur._core.serialization import NotStorableError
from demur.errors import InputError

Description = dict[str, Any]

_NAMES = [name for name in demur.__all__ if name.endswith("Classifier")]
_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}


def description_of(estimator: Any) -> Description | None:
    """Give None for a method's name, or where any part is not Demur's own or plain data."""
    try:
        return _plain(estimator) if hasattr(estimator, "fit") else None
    except NotStorableError:
        return None


def described(plain: Any) -> Any:
    """The unfitted estimator, or the setting, that was described."""
    if not isinstance(plain, dict):
        return plain
    try:
        items = map(described, plain["items"])
        if plain["type"] in _NAMES:
            return getattr(demur, plain["type"])(**dict(items))
        return _CONTAINERS[plain["type"]](items)
    except (KeyError, TypeError) as error:
        raise InputError(
            f"The model's learner is damaged, or too new for Demur {demur.__version__}: {error}."
        ) from error


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    name = type(value).__name__
    if name in _NAMES and type(value) is getattr(demur, name):
        return _holding(name, value.get_params(deep=False).items())
    if isinstance(value, dict):
        return _holding("dict", value.items())
    if isinstance(value, tuple):
        return _holding("tuple", value)
    if isinstance(value, list | range):
        return _holding("list", value)
    raise NotStorableError(name)


def _holding(name: str, items: Iterable[Any]) -> Description:
    return {"type": name, "items": tuple(map(_plain, items))}
