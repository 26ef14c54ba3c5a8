"""A file, packed or not, is opened as bytes and lines.

UTF-16 is known by its byte-order mark. Otherwise chardetng chooses among UTF-8 and the Windows code
pages. Text counts as Western if it has one kind of accented letter, if its letters fit one Western
alphabet, or if most of the words in doubt look Western.
"""

import codecs
import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import chardetng_py

from demur.errors import InputError, listed
from demur.tables import limits

# What the web's names for these stand for is wider than Python's codecs of those names.
_WINDOWS_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}
_UNDEFINED = re.compile(rb"[\x81\x8d\x8f\x90\x9d]")  # in Windows-1252
_LETTERS = re.compile(rb"[A-Za-z\x80-\xff]{3}|[\x80-\xff]{2}")
# On a few words, the detector takes even French for Czech or Lithuanian.
_WESTERN_ALPHABETS = ("àâçéèêëîïôùûüÿœ", "áéíóúüñ", "áâãàçéêíóôõú", "àèéìòù", "äöüßéåæø")
_RARE_IN_THE_WEST = "ðýþû"
_BLOCK = 2**15  # characters
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


def _as_control(error: Any) -> tuple[str, int]:
    """Windows reads a byte that its code page leaves undefined as the control of that number."""
    if error.encoding != "charmap" or error.object[error.start] >= 0xA0:
        raise error
    return chr(error.object[error.start]), error.start + 1


codecs.register_error("demur-as-control", _as_control)


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    with path.open("rb") as file:
        if file.read(2) == b"\x1f\x8b":
            return gzip.open(path)
    if not (member := zipped_name(path)):
        return path.open("rb")
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.open(member)
    except RuntimeError as error:  # a password, or an unknown method
        raise InputError(f"it cannot be unpacked ({error}). Unpack it first.") from None


def zipped_name(path: Path) -> str | None:
    """Give the one file in a zip archive that is no workbook."""
    with path.open("rb") as file:
        if file.read(2) != b"PK" or not zipfile.is_zipfile(file):
            return None
        parts = zipfile.ZipFile(file).namelist()
    if _WORKBOOK_PARTS.intersection(parts):
        return None
    files = [part for part in parts if not re.search(r"/$|(^|/)(\.|__MACOSX/)", part)]
    if len(files) != 1:
        raise InputError(f"it holds {listed(files) or 'nothing'}. Unpack it and name one table.")
    return files[0]


def detect_encoding(path: Path) -> str:
    """Judge by the first words that are not plain ASCII, as only those can tell."""
    with open_bytes(path) as file:
        first = block = file.read(2**16)
        while block and block.isascii():
            block = file.read(2**16)
        block += file.readline(limits.LONGEST_LINE)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in first[:16]:
        raise InputError(
            "it is not CSV, Excel, Parquet, JSON Lines, Stata or ARFF. If it is text, set "
            "encoding (--encoding)."
        )
    with suppress(UnicodeError):
        block.decode()
        return "utf-8"
    return _code_page([word for word in re.split(rb'[,;"\s]', block) if not word.isascii()])


def _code_page(words: list[bytes]) -> str:
    defined = [word for word in words if not _UNDEFINED.search(word)]
    if len(words) - len(defined) <= max(1, len(words) / 10):  # one would rule out Windows-1252
        words = defined
    # Signs tell nothing of the language: £5 would pass for Polish, and €€ for Cyrillic.
    words = [word for word in dict.fromkeys(words) if _LETTERS.search(word) and len(set(word)) > 1]
    sample = b" ".join(words)
    letters = set(re.sub(r"[\0-\x7f«»’“”–…\xa0]", "", sample.decode("cp1252", "replace").lower()))
    if len(letters) < 2 or any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS):
        return "cp1252"
    found = _detected(sample)
    if letters & set(_RARE_IN_THE_WEST):
        return found
    # Names from several Western languages can add up to an Eastern one, so each word has a vote.
    disputed = [word for word in words if not _is_western(word, found)][:200]
    votes = sum(_is_western(word, _detected(word)) for word in disputed)
    return "cp1252" if 2 * votes > len(disputed) else found


def _detected(sample: bytes) -> str:
    found = chardetng_py.detect(sample + b" ", allow_utf8=True)
    return _WINDOWS_CODECS.get(found) or codecs.lookup(found).name


def _is_western(word: bytes, encoding: str) -> bool:
    return word.decode(encoding, "replace") == word.decode("cp1252", "replace")


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    return chain.from_iterable(_blocks_of_lines(path, encoding))


def _blocks_of_lines(path: Path, encoding: str) -> Iterator[list[str]]:
    with io.TextIOWrapper(open_bytes(path), encoding, "demur-as-control", newline="") as file:
        try:
            block = file.read(_BLOCK).removeprefix("\ufeff")
            while block:
                block += file.readline(limits.LONGEST_LINE + 1)
                lines = io.StringIO(block, newline="").readlines()
                limits.check_limit(len(lines[-1]), limits.LONGEST_LINE, "characters in a line")
                yield lines
                block = file.read(_BLOCK)
        except UnicodeError as error:
            raise InputError(
                f"it is not {encoding} text throughout ({error}). Set encoding (--encoding), "
                "or save it as UTF-8."
            ) from None
