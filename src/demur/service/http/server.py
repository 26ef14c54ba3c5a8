"""The server's routes are listed here, each with who may take it."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import pandas as pd
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from demur.errors import InputError
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.reports.templates import render
from demur.service.http.access import CALLER, REVIEWER, SESSION_COOKIE, Access, session_of
from demur.service.http.bodies import form_in, objects_in
from demur.service.http.deciding import Endpoint, Turns
from demur.service.http.review import ReviewPage, with_cookie
from demur.service.ledger import Ledger
from demur.service.status import status_page

Handler = Callable[[Request, str | None], Awaitable[Response]]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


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
        routes: list[tuple[str, str, Handler, tuple[str, ...]]] = [
            ("POST", "/decide", self._decide, (CALLER,)),
            ("POST", "/outcomes", self._add_outcomes, (CALLER,)),
            ("GET", "/certificate", self._certificate, (CALLER, REVIEWER)),
            ("GET", "/health", self._health, ()),
            ("GET", "/", self._status, (REVIEWER,)),
            ("GET", "/review", lambda *given: ReviewPage(self.ledger).show(*given), (REVIEWER,)),
            ("POST", "/review", lambda *given: ReviewPage(self.ledger).act(*given), (REVIEWER,)),
            ("GET", "/review.js", _script, ()),
            ("POST", "/sign-in", self._sign_in, ()),
            ("POST", "/sign-out", _sign_out, ()),
        ]
        return Starlette(
            routes=[
                Route(path, self._guarded(handler, roles), methods=[method])
                for method, path, handler, roles in routes
            ],
            exception_handlers={HTTPException: _refusal},
            lifespan=self._lifespan,
        )

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        if self._ledger:  # which leaves SQLite's ledger as one file
            self._ledger.close()

    def _guarded(self, handler: Handler, roles: tuple[str, ...]) -> Callable[[Request], Any]:
        async def respond(request: Request) -> Response:
            self._access.check_site(request)
            name = self._access.admit(request, *roles) if roles else None
            try:
                response = await handler(request, name)
            except InputError as error:
                raise HTTPException(422, str(error)) from None
            except OSError as error:
                log.error("error: %s", error)
                raise HTTPException(
                    503, "The record cannot be reached, so nothing was done. Try again."
                ) from None
            response.headers.update(_HEADERS)
            return response

        return respond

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

    async def _sign_in(self, request: Request, _: str | None) -> Response:
        session = session_of((await form_in(request)).get("token", ""))
        holder = self._access.holder(session)
        if holder is None or holder.role != REVIEWER:
            return _sign_in_page("That is no reviewer's token.")
        return with_cookie(RedirectResponse("review", 303), request, SESSION_COOKIE, session)


async def _script(*_: Any) -> Response:
    return Response(render("review.js"), media_type="text/javascript")


async def _sign_out(*_: Any) -> Response:
    response = RedirectResponse("review", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _sign_in_page(fault: str | None = None) -> Response:
    page = render("sign_in.html", title="Sign in", fault=fault)
    return HTMLResponse(page, 401, _HEADERS | {"WWW-Authenticate": "Bearer"})


async def _refusal(request: Request, fault: Any) -> Response:
    """A person gets a page, and a program JSON."""
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": fault.detail}, fault.status_code, fault.headers)
    if fault.status_code == 401:
        return _sign_in_page()
    page = render("refusal.html", title="Not done", fault=fault.detail)
    return HTMLResponse(page, fault.status_code, _HEADERS)
