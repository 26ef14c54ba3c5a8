"""The model file: a zip of one JSON document and numeric arrays. Opening it runs no code."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from demur import __version__
from demur._core.files import PathLike, replacing
from demur._core.serialization import deserialize, serialize
from demur.certified.storage.migrations import FORMAT_VERSION, migrated
from demur.errors import InputError

if TYPE_CHECKING:
    from demur.certified.model import CertifiedModel

_DOCUMENT = "demur.json"
_MOST_BYTES = 4 * 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def write_archive(path: PathLike, content: Any) -> None:
    numbers: dict[int, tuple[int, np.ndarray]] = {}  # by identity: methods share their bases
    serialized = serialize(
        content, lambda array: numbers.setdefault(id(array), (len(numbers), array))[0]
    )
    document = {"format_version": FORMAT_VERSION, "written_by": __version__, "content": serialized}
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_DOCUMENT, "w") as member:
            member.write(json.dumps(document).encode())
        for number, array in numbers.values():
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: PathLike) -> Any:
    with _opened(path) as (archive, content):
        return _built(archive, content)


def read_model(path: PathLike) -> "CertifiedModel":
    import demur.certified.storage.kinds  # noqa: F401

    with _opened(path) as (archive, content):
        if content["kind"] != "certified-model":
            raise TypeError(content["kind"])
        return _built(archive, content)


def read_certificate(path: PathLike) -> dict[str, Any]:
    """A model's certificate, without the cost of building the model."""
    with _opened(path) as (archive, content):
        return _built(archive, content["fields"]["certificate"])


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[zipfile.ZipFile, Any]]:
    name = repr(str(path))
    if not Path(path).is_file():
        raise InputError(f"There is no model file {name}.")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(
                    f"{name} unpacks to over {_MOST_BYTES >> 30} GiB, as no model does."
                )
            document = json.loads(archive.read(_DOCUMENT))
            if document["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{name} has format version {document['format_version']}, and Demur "
                    f"{__version__} reads up to version {FORMAT_VERSION}. Upgrade to a newer Demur."
                )
            yield archive, migrated(document["content"], document["format_version"])
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{name} is not a Demur model, or is cut short or damaged. "
            "A model is the file results/NAME/model.demur."
        ) from None


def _built(archive: zipfile.ZipFile, serialized: Any) -> Any:
    @cache
    def array_at(number: int) -> np.ndarray:
        with archive.open(f"arrays/{number}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    return deserialize(serialized, array_at)
