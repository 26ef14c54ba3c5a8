"""`demur serve` and `demur label` listen alike. They need the extra `serve`."""

import socket
from argparse import Namespace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from demur.errors import InputError

if TYPE_CHECKING:
    from starlette.applications import Starlette
    from uvicorn import Server

    from demur.service.http.access import Access

_SECONDS_TO_FINISH = 5  # for the requests under way, once the server is told to stop


def access_for(options: Namespace) -> "Access":
    if lacking := [name for name in ("starlette", "uvicorn") if not find_spec(name)]:
        raise InputError(f"Serving needs {lacking[0]}: pip install 'demur[serve]'")
    from demur.service.http.access import Access, is_loopback

    if not options.tokens and not is_loopback(options.host):
        raise InputError(
            f"Other machines could reach the server at {options.host!r}, so it needs a file of "
            "tokens (--tokens) for its callers and reviewers."
        )
    return Access.read(options.tokens) if options.tokens else Access()


def listener_for(options: Namespace) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {options.host}, port {options.port}: {error}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(application: "Starlette") -> "Server":
    from uvicorn import Config, Server

    return Server(
        Config(application, log_level="warning", timeout_graceful_shutdown=_SECONDS_TO_FINISH)
    )
