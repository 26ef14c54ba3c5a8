"""A request's body is read within a limit, as JSON objects or as a form."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

MOST_BODY_BYTES = 10 * 2**20
_MOST_FORM_BYTES = 2**14


@dataclass(frozen=True)
class Objects:
    rows: list[dict[str, Any]]
    lines: list[str]
    """These are the rows as JSON Lines."""
    is_list: bool

    @classmethod
    def of(cls, body: bytes) -> "Objects":
        try:
            given = json.loads(body)
            rows = given if isinstance(given, list) else [given]
            lines = [json.dumps(row, ensure_ascii=False).encode().decode() for row in rows]
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
        if not all(isinstance(row, dict) and row for row in rows):
            raise HTTPException(422, "Send a case as an object of its columns, or a list of those.")
        return cls(rows, lines, isinstance(given, list))


async def objects_in(request: Request) -> Objects:
    return Objects.of(await _body(request, MOST_BODY_BYTES))


async def form_in(request: Request) -> dict[str, str]:
    body = await _body(request, _MOST_FORM_BYTES)
    return dict(parse_qsl(body.decode("ascii", "replace").replace("%00", "")))


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise HTTPException(
                    413, f"The body is over {limit / 2**20:.2g} MiB. Send less at a time."
                )
    except ClientDisconnect:
        raise HTTPException(400, "The body is cut short.") from None
    except asyncio.CancelledError:
        raise HTTPException(503, "The server is stopping. Send this again.") from None
    return bytes(body)
