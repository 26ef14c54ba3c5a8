"""What every section of the configuration shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from demur.errors import did_you_mean


class Section(BaseModel):
    """Settings whose docstrings make the reference page, and that refuse unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}.{did_you_mean(str(key), cls.model_fields)}")
        return given
