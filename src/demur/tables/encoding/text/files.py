"""Finding a sentence encoder's files, which are laid out as Sentence Transformers does."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

from demur.errors import InputError

_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
GRAPHS = ("onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
SETTINGS = ("sentence_bert_config.json", "tokenizer_config.json", "1_Pooling/config.json")
_FILES = (*GRAPHS, *(f"{graph}_data" for graph in GRAPHS), TOKENIZER, *SETTINGS)


class EncoderNotFoundError(InputError):
    """Neither a folder nor the Hub has it."""


def locate(source: str, revision: str | None = None) -> tuple[Path, str | None]:
    """Its folder, and any commit. `source` is a path, or the Hub's `name` or `name@revision`."""
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            f"The encoder {source!r} needs Demur's extra 'text'. In Demur's folder, run: "
            'pip install ".[text]"'
        )
    if (folder := Path(source).expanduser()).is_dir():
        return folder.resolve(), None
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name, _, asked = source.partition("@")
    revision = revision or asked or None
    try:
        with disable_progress_bars():
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=list(_FILES)))
    except Exception as error:  # the client's own errors, and those of its HTTP library
        raise EncoderNotFoundError(
            f"The encoder {source!r} is no folder, and cannot be fetched from the Hugging Face "
            f"Hub ({type(error).__name__}). Check the name and the network."
        ) from None
    return folder, folder.name


def folder_checksum(source: str | None) -> str | None:
    """By which the workflow notices that an encoder's folder has changed."""
    is_folder = source is not None and Path(source).expanduser().is_dir()
    return checksum_of(Path(str(source)).expanduser()) if is_folder else None


def checksum_of(folder: Path) -> str:
    """Of every file that bears on the vectors."""
    whole = hashlib.sha256()
    for path in filter(Path.is_file, map(folder.joinpath, _FILES)):
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
