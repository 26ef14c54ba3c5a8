"""A model file is a zip of one JSON document and numeric arrays. Opening it runs no code."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from demur import __version__
from demur._core.files import PathLike, replacing
from demur._core.serialization import (
    NotStorableError,
    UnknownPartError,
    deserialize,
    digest,
    serialize,
)
from demur.errors import InputError
from demur.model.certificate import Certificate, short_id
from demur.model.kinds import homes
from demur.model.migrations import FORMAT_VERSION, migrated

if TYPE_CHECKING:
    from demur.model.predictor import CertifiedModel

_DOCUMENT = "demur.json"
_MODEL = "certified-model"
_MOST_BYTES = 4 * 2**30
_ARRAY_HEADER_BYTES = 256  # at most
_UPGRADE = "Upgrade to a newer Demur."


def write_archive(path: PathLike, content: Any) -> None:
    """Write nothing unless it can be read back."""
    numbers: dict[int, tuple[int, np.ndarray]] = {}  # by identity: methods share their bases

    def number_of(array: np.ndarray) -> int:
        return numbers.setdefault(id(array), (len(numbers), array))[0]

    try:
        document: dict[str, Any] = {"format_version": FORMAT_VERSION, "written_by": __version__}
        if hasattr(content, "model_id"):  # kept, as a later format would give another checksum
            document["model_id"] = content.model_id
        document["content"] = serialize(content, number_of)
        text = json.dumps(document).encode()
        arrays = [array for _, array in numbers.values()]
        if len(text) + sum(array.nbytes + _ARRAY_HEADER_BYTES for array in arrays) > _MOST_BYTES:
            raise ValueError(
                f"it takes over {_MOST_BYTES >> 30} GiB, the most that a model file may hold. "
                "Choose a method that keeps less, such as 'boosting' or 'logistic'"
            )
        _built(json.loads(text), arrays.__getitem__)
    except (NotStorableError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"Cannot save {str(path)!r}: {str(error).rstrip('.')}.") from error
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for number, array in enumerate(arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        document["checksum"] = _checksum(document, archive)
        with archive.open(_DOCUMENT, "w", force_zip64=True) as member:
            member.write(json.dumps(document).encode())


def read_archive(path: PathLike) -> Any:
    with _opened(path) as (document, array_at):
        return _built(document, array_at)


def read_model(path: PathLike) -> "CertifiedModel":
    with _opened(path) as (document, array_at):
        if document["content"]["kind"] != _MODEL:
            raise TypeError(document["content"]["kind"])
        return _built(document, array_at)


def read_certificate(path: PathLike) -> Certificate:
    """A model's certificate, without the cost of building the model."""
    with _opened(path) as (document, array_at):
        return deserialize(document["content"]["fields"]["certificate"], array_at)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[Any, Callable[[int], np.ndarray]]]:
    name = repr(str(path))
    if not Path(path).is_file():
        raise InputError(f"There is no model file {name}.")

    @cache
    def array_at(number: int) -> np.ndarray:
        with archive.open(f"arrays/{number}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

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
                    f"{__version__} reads up to version {FORMAT_VERSION}. {_UPGRADE}"
                )
            if "model_id" not in document:  # format 1 kept none, so its bytes stand for it
                members = sorted((each.filename, each.CRC) for each in archive.infolist())
                document["model_id"] = short_id(digest(members))
            elif (
                "checksum" in document
                and (now := _checksum(document, archive)) != document["checksum"]
            ):
                document["model_id"] = short_id(now)  # a model that was edited is another model
            content = migrated(document["content"], document["format_version"])
            yield document | {"content": content}, array_at
    except (InputError, ImportError, PermissionError):
        raise
    except UnknownPartError as part:
        raise InputError(
            f"{name} is too new: Demur {__version__} does not know its part {part.args[0]!r}. "
            + _UPGRADE
        ) from None
    except MemoryError:
        raise InputError(f"{name} is damaged, or too large for the memory that is free.") from None
    except Exception as error:
        raise InputError(
            f"{name} is not a Demur model, or is cut short or damaged. "
            "A model is the file results/NAME/model.demur."
        ) from error


def _checksum(document: Any, archive: zipfile.ZipFile) -> str:
    """The arrays count by their CRCs, which are checked as they are read."""
    members = (each for each in archive.infolist() if each.filename.endswith(".npy"))
    arrays = sorted((each.filename, each.CRC) for each in members)
    return hashlib.sha256(json.dumps([document["content"], arrays]).encode()).hexdigest()


def _built(document: Any, array_at: Callable[[int], np.ndarray]) -> Any:
    from demur.model.agreement import check_agreement

    built = deserialize(content := document["content"], array_at, homes())
    if isinstance(content, dict) and content.get("kind") == _MODEL:
        vars(built)["model_id"] = str(document["model_id"])
        check_agreement(built)
    return built
