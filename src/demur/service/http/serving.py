"""Deciding JSON rows over HTTP, exactly as `predict` decides a JSON Lines file."""

import datetime
import json
import math
from collections.abc import Callable
from threading import Lock
from typing import Any

import pandas as pd
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from demur._core.files import PathLike
from demur.errors import InputError, listed
from demur.ledger.recording import Recorder
from demur.model.predictor import decision_frame, decision_records
from demur.progress import log
from demur.service.outcomes import columns_named
from demur.tables.io.reading import json_cells
from demur.tables.io.writing import append_decisions
from demur.tables.parsing.case import Rows, as_frame
from demur.tables.parsing.spelling import find_column, fold

MOST_BODY_BYTES = 10 * 2**20


class Endpoint:
    """Decides one request at a time, and has its rows on disk before it answers."""

    def __init__(self, recorder: Recorder, decided: PathLike | None = None) -> None:
        self.recorder = recorder
        self.decided = decided
        self._turn = Lock()
        model = recorder.model
        provenance = model.certificate.provenance
        read = model.preprocessor.schema.columns
        names = [
            recorder.id or provenance.id,
            provenance.group,
            provenance.time,
            *(c.name for c in read),
        ]
        self._recorded = list(dict.fromkeys(filter(None, [*names, *model.columns])))
        nested = {c.name for c in read if any(level.startswith(("[", "{")) for level in c.levels)}
        self._plain = {fold(name) for name in model.columns if name not in nested}
        self._decide(pd.DataFrame(columns=self._recorded, dtype="str"))  # a bad file shows now

    def answer(self, body: bytes) -> Any:
        """An object for an object, and a list for a list."""
        try:
            given = json.loads(body)
            rows = given if isinstance(given, list) else [given]
            lines = [json.dumps(row, ensure_ascii=False).encode().decode() for row in rows]
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
        if not all(isinstance(row, dict) and row for row in rows):
            raise HTTPException(422, "Send a case as an object of its columns, or a list of those.")
        if not rows:
            return []
        if isinstance(given, dict) and (several := self._holding_several(given)):
            raise HTTPException(
                422,
                f"An object is one case, but it holds several values under {listed(several)}. Send "
                "several cases, or one with nested values, as a list of objects.",
            )
        try:
            with self._turn:
                decisions = self._decide(json_cells(lines))
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        except OSError as error:
            log.error("error: %s", error)
            raise HTTPException(503, "Nothing was decided, as it could not be recorded.") from None
        answers = [_finite(row) for row in decision_records(decisions)]
        return answers if isinstance(given, list) else answers[0]

    def _holding_several(self, case: dict[str, Any]) -> list[str]:
        """The keys with a list or an object where the model reads a plain value."""
        nested = (key for key, value in case.items() if isinstance(value, list | dict))
        return [key for key in nested if fold(key) in self._plain]

    def _decide(self, rows: Rows) -> dict[str, Any]:
        if self.decided is None:
            return self.recorder.decisions(rows)
        cells = as_frame(rows)
        if self.recorder.id:
            find_column(self.recorder.id, cells, "id")
        now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M:%S")
        decisions = self.recorder.decisions(rows, now)
        own = pd.DataFrame(columns_named(cells, self._recorded), cells.index)
        append_decisions(own, decision_frame(decisions, cells.index), self.decided)
        return decisions


def application(endpoint: Endpoint) -> Starlette:
    model = endpoint.recorder.model

    async def decide(request: Request) -> JSONResponse:
        return JSONResponse(await run_in_threadpool(endpoint.answer, await _body(request)))

    async def refuse(_: Request, fault: Any) -> JSONResponse:
        return JSONResponse({"error": fault.detail}, fault.status_code, fault.headers)

    def always(content: dict[str, Any]) -> Callable[[Request], Any]:
        async def respond(_: Request) -> JSONResponse:
            return JSONResponse({"model_id": model.model_id, **content})

        return respond

    routes = [
        Route("/decide", decide, methods=["POST"]),
        Route("/certificate", always(model.certificate.as_mapping())),
        Route("/health", always({"status": "ok", "certified": model.certificate.certified})),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: refuse})


async def _body(request: Request) -> bytes:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "origin" in request.headers and kind != "application/json":
        # A browser lets any page post a form to this machine, but not JSON.
        raise HTTPException(415, "Send the header Content-Type: application/json.")
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > MOST_BODY_BYTES:
                limit = f"{MOST_BODY_BYTES >> 20} MiB"
                raise HTTPException(413, f"The body is over {limit}. Send fewer rows at a time.")
    except ClientDisconnect:
        raise HTTPException(400, "The body is cut short.") from None
    return bytes(body)


def _finite(row: dict[Any, Any]) -> dict[Any, Any]:
    """JSON has no infinity."""
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
