"""A config may name a table by a URL, which ends in the checksum of what it must give."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

from demur._core.files import PathLike, replacing
from demur.errors import InputError

_PATIENCE_SECONDS = 60


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str

    @classmethod
    def parse(cls, source: str) -> "Download":
        url, _, fragment = source.partition("#")
        if not re.fullmatch(r"sha256=[0-9a-fA-F]{64}", fragment):
            raise InputError(
                f"the URL {url!r} needs the file's checksum, so that a change cannot go unnoticed. "
                "End it in '#sha256=' and the 64 digits that `sha256sum` prints."
            )
        return cls(url, fragment.removeprefix("sha256=").lower())

    @property
    def name(self) -> str:
        """The file's own name is kept, since its ending tells the format."""
        name = PurePosixPath(unquote(urlsplit(self.url).path)).name
        return re.sub(r"[^\w.-]+", "_", name).lstrip(".")[-100:] or "table"

    @property
    def key(self) -> str:
        """It stands for the checksum in a path, where Snakemake refuses one such as 000…"""
        return hashlib.sha256(self.checksum.encode()).hexdigest()[:16]

    def save(self, path: PathLike) -> None:
        with replacing(path) as scratch, scratch.open("w+b") as file:
            try:
                with urlopen(self.url, timeout=_PATIENCE_SECONDS) as response:
                    shutil.copyfileobj(response, file)
            except (OSError, HTTPException, ValueError) as error:
                raise InputError(f"Cannot download {self.url!r}: {error}.") from None
            file.seek(0)
            found = hashlib.file_digest(file, "sha256").hexdigest()
            if found != self.checksum:
                raise InputError(
                    f"{self.url!r} gave a file with the SHA-256 {found}, not {self.checksum}."
                )
