"""This module finds a sentence encoder's files, laid out as Sentence Transformers does."""

import glob
import hashlib
import re
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from demur.errors import InputError

_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
GRAPHS = ("onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
TOKENIZER_SETTINGS = "tokenizer_config.json"
SENTENCE_SETTINGS = "sentence_bert_config.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
ARCHITECTURE = "config.json"
CARD = "README.md"

EARLIER_FILES = (
    *GRAPHS,
    *(f"{graph}_data" for graph in GRAPHS),
    TOKENIZER,
    SENTENCE_SETTINGS,
    TOKENIZER_SETTINGS,
    POOLING,
)
"""These are all that the checksum covers in a model of version 0.2.0, in its order."""
FILES = (*EARLIER_FILES, PROMPTS, ARCHITECTURE)

# A tensor's entry for its file, as Protocol Buffers write it: the key, then the value's length.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x80-\xff]?[\x00-\x7f])")


class EncoderNotFoundError(InputError):
    """Neither a folder nor the Hub has the encoder."""


def locate(
    location: str, names: Iterable[str], revision: str | None = None
) -> tuple[Path, str | None]:
    """Find the encoder's folder, and any commit. `location` is a path, or the Hub's `name` or
    `name@revision`.

    From the Hub come the files with these names, and those that the graph reads.
    """
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            f"The encoder {location!r} needs Demur's extra 'text'. In Demur's folder, run: "
            'pip install ".[text]"'
        )
    if (folder := Path(location).expanduser()).is_dir():
        return folder.resolve(), None
    folder = download(location, names, revision)
    if missing := [name for name in external_data(folder) if not (folder / name).is_file()]:
        download(location, missing, folder.name)
    return folder, folder.name


def download(location: str, names: Iterable[str], revision: str | None = None) -> Path:
    """Give a folder with those of the files that the Hub has."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name, _, asked = location.partition("@")
    revision = revision or asked or None
    patterns = list(map(glob.escape, names))
    try:
        with disable_progress_bars():
            return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except Exception as error:  # the client's own errors, and those of its HTTP library
        raise EncoderNotFoundError(
            f"The encoder {location!r} is no folder, and cannot be fetched from the Hugging Face "
            f"Hub ({type(error).__name__}). Check the name and the network."
        ) from error


def graph_in(folder: Path) -> Path | None:
    return next(filter(Path.is_file, map(folder.joinpath, GRAPHS)), None)


def external_data(folder: Path) -> list[str]:
    """Give the files in which the graph keeps weights, relative to the folder."""
    if (graph := graph_in(folder)) is None:
        return []
    content = graph.read_bytes()
    names = set()
    for entry in _LOCATION.finditer(content):
        length = sum((byte & 127) << 7 * place for place, byte in enumerate(entry[1]))
        location = content[entry.end() : entry.end() + length].decode(errors="replace")
        names.add((graph.parent.relative_to(folder) / location).as_posix())
    return sorted(names)


def folder_checksum(location: str | None) -> str | None:
    """By this checksum, the workflow notices that an encoder's folder has changed."""
    if location is None or not (folder := Path(location).expanduser()).is_dir():
        return None
    return checksum_of(folder, (*FILES, CARD))


def checksum_of(folder: Path, names: Iterable[str] = FILES) -> str:
    """Hash the files with these names, and those that the graph reads."""
    return checksum_of_only(folder, dict.fromkeys([*names, *external_data(folder)]))


def checksum_of_only(folder: Path, names: Iterable[str]) -> str:
    whole = hashlib.sha256()
    for path in filter(Path.is_file, map(folder.joinpath, names)):
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
