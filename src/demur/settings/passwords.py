"""A database's password stays out of every config, file and message.

`demur run` takes it from the URL, and its jobs find it in their environment.
"""

import json
import os
import re
from collections.abc import Iterable

from demur.errors import InputError

_HANDED_DOWN = "DEMUR_DATABASE_URLS"
_PARTS = re.compile(
    r"(?P<scheme>[\w+]+://)(?:(?P<user>[^:/@?]*)(?::[^@]*)?@)?"
    r"(?P<place>(?:\[[\w:.%]*\]|[^@?/:]*)(?::\d*)?(?:/[^@?]*)?)"
    r"(?:\?(?P<options>[^@]*))?"
)
_SECRET_OPTION = re.compile(r"(?i)pass(?!file)|pwd|secret|token|odbc_connect")


def without_password(url: str) -> str:
    """Refuse a URL in which a part of the password could be taken for something else.

    >>> without_password("postgresql://ann:s3cret@db/claims?sslpassword=s3cret&sslmode=require")
    'postgresql://ann@db/claims?sslmode=require'
    """
    if url.startswith("sqlite"):  # a file's name may hold any character
        return url.partition("?")[0]
    parts = _PARTS.fullmatch(url)
    options = parts["options"].split("&") if parts and parts["options"] else []
    if not parts or re.search(r"\?\w+=.*@", url) or not all("=" in each for each in options):
        raise InputError(
            "A database's URL looks like postgresql://user@host/database or sqlite:///file.db. In "
            "a name or a password, write @ as %40 and & as %26."
        )
    user = f"{parts['user']}@" if parts["user"] else ""
    kept = "&".join(each for each in options if not _SECRET_OPTION.search(each.partition("=")[0]))
    return f"{parts['scheme']}{user}{parts['place']}?{kept}".removesuffix("?")


def hand_down(urls: Iterable[str]) -> None:
    """Let this process and its children open these URLs when they are named without passwords."""
    os.environ[_HANDED_DOWN] = json.dumps({without_password(url): url for url in urls})


def with_password(url: str) -> str:
    return json.loads(os.environ.get(_HANDED_DOWN, "{}")).get(url, url)
