"""A config's names as they are written, where YAML would turn 1.10 into 1.1 and yes into true."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from demur.config import Study
from demur.settings.certify import CertifySettings
from demur.settings.service import ServiceSettings

_TEXT, _NULL, _MERGE = (f"tag:yaml.org,2002:{name}" for name in ("str", "null", "merge"))
_NAMING = {
    key
    for section in (Study, CertifySettings, ServiceSettings)
    for key, field in section.model_fields.items()
    if field.annotation in (str, str | None, list[str])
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


def as_written(config: dict[str, Any], files: Iterable[str | Path]) -> dict[str, Any]:
    """A config that Snakemake has read, with its studies read anew from the file that gave them."""
    for content in (Path(file).read_bytes() for file in files):
        with suppress(yaml.YAMLError):  # as JSON may be no YAML
            if yaml.safe_load(content).get("studies", ()) == config.get("studies"):
                return config | {"studies": load_config(content)["studies"]}
    return config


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
