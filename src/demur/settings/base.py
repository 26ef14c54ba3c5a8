"""Every section of the configuration shares this base."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from demur.errors import InputError, check_known


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


OneOrMore = BeforeValidator(as_list)


def check_distinct(names: Iterable[str], what: str) -> None:
    """Names become files, and some file systems ignore letter case."""
    for name, uses in Counter(name.casefold() for name in names).items():
        if uses > 1:
            raise InputError(f"{uses} {what} are named {name!r}. Give each name once.")


class Section(BaseModel):
    """A section refuses unknown keys, and its docstrings make the reference page."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @classmethod
    def parse(cls, settings: Mapping[str, Any]) -> Self:
        """Give the validated settings, or raise an `InputError` that names the first fault."""
        try:
            return cls.model_validate(dict(settings))
        except ValidationError as error:
            raise InputError(_describe(error.errors()[0], settings)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, settings: Any) -> Any:
        for key in settings if isinstance(settings, dict) else ():
            check_known(key, cls.model_fields, "key")
        return settings


def _describe(fault: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    places = []
    keys = [key for key in fault["loc"] if key not in ("overall", "by answer", "a file", "a query")]
    if len(keys) > 1 and keys[0] == "studies":
        study = settings["studies"][keys[1]]
        name = study.get("name") if isinstance(study, dict) else None
        places.append(f"Study {name!r}" if name else f"Study number {keys[1] + 1}")
        keys = keys[2:]
    if keys:
        places.append(f"{'key' if places else 'Key'} {'.'.join(map(str, keys))!r}")
    place = ", ".join(places) or "The config"
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "string_type" and isinstance(fault["input"], bool):
        return f"{place}: YAML reads yes, no, true and false as switches. Put the name in quotes."
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}"
    return f"{place}: {fault['msg'].replace('Input', 'it', 1)}, but it is {fault['input']!r}."
