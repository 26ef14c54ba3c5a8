"""A config's names stay as written, where YAML would turn 1.10 into 1.1 and yes into true."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from demur.config import Study, merged
from demur.errors import InputError
from demur.settings.certify import CertifySettings
from demur.settings.service import ServiceSettings
from demur.settings.sources import Entry

_TEXT = "tag:yaml.org,2002:str"
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_NAMING = {
    key
    for section in (Study, CertifySettings, ServiceSettings)
    for key, field in section.model_fields.items()
    if field.annotation in (str, str | None, list[str], list[Entry])
}
# The keys under these are classes or a plug-in's arguments, even if one is called `name`.
_FREE_KEYS = ("accuracy", "most_missed", "errors", "settings", "tune")


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        return super().construct_document(_with_names(node))


def load_config(content: bytes) -> Any:
    """Every key is text, and so is every value of a setting that takes names.

    >>> load_config(b"{never: [1.10, 010], accuracy: {yes: 0.90}, mondrian: yes}")
    {'never': ['1.10', '010'], 'accuracy': {'yes': 0.9}, 'mondrian': True}
    """
    return yaml.load(content, _Loader)


def split_off_config(options: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Part Snakemake's options into the settings of `--config KEY=VALUE…`, and all others."""
    settings: dict[str, Any] = {}
    others = []
    is_setting = False
    for option in (part for each in options for part in re.split("(?<=^--config)=", each)):
        if option.startswith("-"):
            is_setting = option in ("--config", "-C")
        if not is_setting:
            others.append(option)
        elif not option.startswith("-"):
            settings = merged(settings, _load_argument(option))
    return settings, others


def _load_argument(argument: str) -> dict[str, Any]:
    with suppress(yaml.YAMLError):
        if "=" in argument and isinstance(settings := load_config(_as_line(argument)), dict):
            return settings
    raise InputError(f"--config takes KEY=VALUE, with the value in YAML, but got {argument!r}.")


def as_written(
    config: dict[str, Any], files: Iterable[str | Path], arguments: Iterable[str] = ()
) -> dict[str, Any]:
    """Read the studies of a config that Snakemake has read anew, from the text that gave them."""
    texts: list[tuple[bytes, Any]] = [(Path(file).read_bytes(), yaml.SafeLoader) for file in files]
    texts += [(_as_line(argument), yaml.BaseLoader) for argument in arguments]
    written: dict[str, Any] = {}
    for content, loader in texts:
        with suppress(yaml.YAMLError):  # as JSON may be no YAML
            for key, read, text in _entries(yaml.load(content, loader), load_config(content)):
                if key in ("studies", "by_study") and key in config and read == config[key]:
                    written.setdefault(key, text)
    return config | written


def _as_line(argument: str) -> bytes:
    return argument.replace("=", ": ", 1).encode()


def _entries(read: Any, written: Any) -> Iterator[tuple[str, Any, Any]]:
    """Pair the values of two readings at any depth, since an importer may nest Demur's config."""
    if isinstance(read, dict) and isinstance(written, dict):
        for key in read.keys() & written.keys():
            yield key, read[key], written[key]
            yield from _entries(read[key], written[key])


def _with_names(node: yaml.Node, setting: str = "") -> yaml.Node:
    if isinstance(node, yaml.MappingNode):
        pairs = [
            (
                _as_text(key),
                _with_names(value, setting if setting in _FREE_KEYS else str(key.value)),
            )
            for key, value in node.value
        ]
        return yaml.MappingNode(node.tag, pairs, node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        items = [_as_text(i) if setting in _NAMING else _with_names(i, setting) for i in node.value]
        return yaml.SequenceNode(node.tag, items, node.start_mark)
    return _as_text(node) if setting in _NAMING and node.tag != _NULL else node


def _as_text(node: yaml.Node) -> yaml.Node:
    is_name = isinstance(node, yaml.ScalarNode) and node.tag != _MERGE
    return yaml.ScalarNode(_TEXT, node.value, node.start_mark) if is_name else node
