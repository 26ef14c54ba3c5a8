"""Prints configuration.md from the typed definition: `make reference`."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from pydantic.fields import FieldInfo

from demur.config import Config
from demur.settings.base import Section
from demur.settings.sources import QuerySettings
from demur.settings.table import FileSettings

INTRODUCTION = """\
# Configuration

<!-- Made by `make reference` from demur.config. Edit the settings' docstrings, not this page. -->

A config is a YAML file that lists studies. A study is a table, the column to predict, and the
analyses to run on it: [`certify`](certify.md), [`compare`](compare.md) or [`select`](selection.md).
Those pages explain the terms that are used below.

Run a config with `demur run CONFIG.yaml`, or `snakemake --cores 8 --configfile CONFIG.yaml`. An
unknown key is an error that suggests the nearest one, unless it is
[your own, at the top level](importing.md#your-own-keys-in-the-config). A relative path starts at
the working directory; a file that is not there is looked for beside the config. A table may also be
[a URL with its checksum](importing.md#a-table-from-a-rule-or-a-url).

```yaml
seed: 0
studies:
  - name: callouts
    data: data/callouts.csv
    target: status
    ignore: [ticket_id]
    categorical: [fault_code]
    group: customer
    compare: {}
    certify: {accuracy: 0.95}
```
"""


def sections(section: type[Section], key: str) -> Iterator[str]:
    """A table of the section's keys, followed by those of the sections within it."""
    fields = dict(sorted(section.model_fields.items(), key=lambda item: prominence(*item)))
    rows = [
        f"| `{name}` | {default(field)} | {one_line(field.description)} |"
        for name, field in fields.items()
    ]
    heading = f"`{key}`" if key else "Top level"
    yield (
        f"## {heading}\n\n{one_line(section.__doc__)}\n\n"
        "| Key | Default | Meaning |\n|---|---|---|\n" + "\n".join(rows) + "\n"
    )
    for name, field in fields.items():
        for inner in sections_in(field.annotation):
            if inner is QuerySettings and name != "score":
                continue
            yield from sections(inner, name if key in ("", "studies") else f"{key}.{name}")


def prominence(name: str, field: FieldInfo) -> tuple[bool, bool]:
    """Required keys come first, and those that are seldom needed to read a file last."""
    return not field.is_required(), name in FileSettings.model_fields


def sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, Section) or field.default in (None, [], {}):
        return ""
    return "`" + json.dumps(field.default).replace('"', "") + "`"


def one_line(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", r"\|")


if __name__ == "__main__":
    print(INTRODUCTION, *sections(Config, ""), sep="\n", end="")
