"""Bringing the JSON of a model that an earlier release stored up to today's format.

A stored class may gain a field whose default decides as before. Any other change of its fields
needs a step here.
"""

from typing import Any

FORMAT_VERSION = 2

Plain = dict[str, Any]


def migrated(content: Plain, version: int) -> Plain:
    for step in _STEPS[version - 1 :]:
        content = step(content)
    return content


def _from_format_1(content: Plain) -> Plain:
    model = dict(content["fields"])
    reading = dict(model.pop("intake")["fields"])
    model |= {name: reading.pop(name) for name in ("familiarity", "trained")}
    model["preprocessor"] = _of_kind("preprocessor", reading)
    return _of_kind(content["kind"], model)


def _of_kind(kind: str, fields: Plain) -> Plain:
    return {"kind": kind, "fields": fields}


_STEPS = (_from_format_1,)
