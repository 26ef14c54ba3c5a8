"""The server's routes are listed here, each with who may take it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import Connection
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from demur.errors import InputError
from demur.ledger.columns import blind_columns, judged_column
from demur.ledger.queue import Waiting
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.service.http.access import CALLER, REVIEWER, Access
from demur.service.http.bodies import objects_in
from demur.service.http.deciding import Endpoint, Turns
from demur.service.http.review import ReviewPage
from demur.service.http.routing import Routes, application
from demur.service.ledger import Ledger
from demur.service.status import status_page


@dataclass(frozen=True)
class _InService:
    ledger: Ledger
    takes_new_classes = False

    def refill(self) -> None:
        """Only decisions fill this queue."""

    def describe(self, connection: Connection, case: Waiting | None) -> dict[str, Any]:
        in_force = self.ledger.models.in_force(connection)
        cells = {}
        if case:
            names = blind_columns(in_force, case.cells)
            with suppress(InputError):  # a decided file's model may be known by its id alone
                names = blind_columns(self.ledger.models.get(connection, case.model_id), names)
            cells = {name: case.cells[name] for name in names}
        target = in_force.certificate.provenance.target
        asked = {"target": target, "judged": judged_column(in_force)}
        return asked | {"cells": cells, "progress": None, "is_done": False}


class Server:
    def __init__(
        self,
        model: CertifiedModel,
        endpoint_for: Callable[[CertifiedModel], Endpoint],
        ledger: Ledger | None,
        access: Access,
    ) -> None:
        """With a ledger, whichever model is in force there takes the place of `model`."""
        self._endpoint_for = endpoint_for
        self._endpoint = endpoint_for(model)
        self._endpoint.warm_up()
        self._ledger = ledger
        self._access = access
        self._turns = Turns(lambda requests: self._current().answer(requests))

    @property
    def ledger(self) -> Ledger:
        if self._ledger is None:
            raise HTTPException(404, "This needs a ledger. Start the server with --ledger.")
        return self._ledger

    def application(self) -> Starlette:
        routes: Routes = [
            ("POST", "/decide", self._decide, (CALLER,)),
            ("POST", "/outcomes", self._add_outcomes, (CALLER,)),
            ("GET", "/certificate", self._certificate, (CALLER, REVIEWER)),
            ("GET", "/health", self._health, ()),
            ("GET", "/", self._status, (REVIEWER,)),
        ]
        if self._ledger is None:
            return application([*routes, ("GET", "/review", self._status, ())], self._access)
        page = ReviewPage(self._ledger.database, _InService(self._ledger))
        # Closing leaves SQLite's ledger as one file.
        return application([*routes, *page.routes()], self._access, self._ledger.close)

    def _current(self) -> Endpoint:
        if self._ledger and (model := self._ledger.model()) is not self._endpoint.decider.model:
            self._endpoint = self._endpoint_for(model)
            log.info("now serving %s", model.model_id)
        return self._endpoint

    async def _decide(self, request: Request, _: str | None) -> Response:
        cases = await objects_in(request)
        return JSONResponse(await self._turns.answer(cases) if cases.rows else [])

    async def _add_outcomes(self, request: Request, name: str | None) -> Response:
        given = await objects_in(request)
        counts = await run_in_threadpool(self._enter, given.rows, name or CALLER)
        return JSONResponse(
            {key: counts[key] for key in ("added", "corrected", "repeated", "outdated")}
        )

    def _enter(self, rows: list[dict[str, Any]], name: str) -> Any:
        flags = {json.dumps(row.get("observed", False)) for row in rows}
        if not flags <= {"true"} and not flags <= {"false"}:
            raise InputError("'observed' must be true in all of a request's outcomes, or in none.")
        tables = [pd.DataFrame(rows, dtype=object)] if rows else []
        return self.ledger.add_outcomes(tables, observed=flags == {"true"}, given_by=name)

    async def _certificate(self, *_: Any) -> Response:
        model = (await run_in_threadpool(self._current)).decider.model
        return JSONResponse({"model_id": model.model_id, **model.certificate.as_mapping()})

    async def _health(self, *_: Any) -> Response:
        model = (await run_in_threadpool(self._current)).decider.model
        certified = model.certificate.certified
        return JSONResponse({"model_id": model.model_id, "status": "ok", "certified": certified})

    async def _status(self, *_: Any) -> Response:
        return HTMLResponse(await run_in_threadpool(self._status_page))

    def _status_page(self) -> str:
        with self.ledger.database.reading() as connection:
            return status_page(connection, self.ledger.models.in_force(connection))
