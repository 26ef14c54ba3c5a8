"""Only this machine may enter, or else those who have a token."""

import hashlib
import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from demur._core.files import PathLike
from demur.errors import InputError

CALLER = "caller"
REVIEWER = "reviewer"
SESSION_COOKIE = "demur_session"
_LINE = re.compile(rf"({CALLER}|{REVIEWER})\s+(\S.*?)\s+([!-~]{{16,}})")


@dataclass(frozen=True)
class Holder:
    role: str
    name: str


@dataclass(frozen=True)
class Access:
    holders: dict[str, Holder] | None = None
    """They go by a hash of their session, so no token is kept. Without any, all may enter."""

    @classmethod
    def read(cls, path: PathLike) -> "Access":
        """No message quotes the file."""
        holders: dict[str, Holder] = {}
        lines = Path(path).read_text("utf-8-sig", errors="replace").splitlines()
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            if not (found := _LINE.fullmatch(line)):
                raise InputError(
                    f"Line {number} of {str(path)!r} must hold 'caller' or 'reviewer', a name, and "
                    "a token of at least 16 characters."
                )
            if (key := _hashed(session_of(found[3]))) in holders:
                raise InputError(
                    f"Line {number} of {str(path)!r} repeats a token. Give each their own."
                )
            holders[key] = Holder(found[1], found[2])
        if not holders:
            raise InputError(f"{str(path)!r} holds no token.")
        return cls(holders)

    def check_site(self, request: Request) -> None:
        """Any web page can make a browser call this machine, also under the page's own name."""
        host = request.headers.get("host", "localhost")
        if self.holders is None and not is_loopback(_name_in(host)):
            raise HTTPException(
                403, "This server answers only to localhost. To go further, give it --tokens."
            )
        origin = request.headers.get("origin")
        if site := request.headers.get("sec-fetch-site"):
            is_foreign = site not in ("same-origin", "none")
        else:
            is_foreign = origin is not None and origin.partition("://")[2] != host
        is_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        if is_foreign and not is_link:
            raise HTTPException(403, "Another site's page may not call this server.")

    def admit(self, request: Request, *roles: str) -> str | None:
        """Give the name that goes with the request's token, or None where tokens are not used."""
        if self.holders is None:
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_sent = scheme.lower() == "bearer"
        holder = self.holder(
            session_of(token) if is_sent else request.cookies.get(SESSION_COOKIE, "")
        )
        if holder is None:
            words = "Send your token in the header Authorization: Bearer TOKEN."
            raise HTTPException(401, words, {"WWW-Authenticate": "Bearer"})
        if holder.role not in roles:
            raise HTTPException(
                403, f"This is for a {roles[0]}, and the token is a {holder.role}'s."
            )
        return holder.name

    def holder(self, session: str) -> Holder | None:
        return (self.holders or {}).get(_hashed(session))


def session_of(token: str) -> str:
    """A browser keeps this in the token's place. It outlasts a restart, and ends with the token."""
    return _hashed(token.strip())


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def _name_in(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
