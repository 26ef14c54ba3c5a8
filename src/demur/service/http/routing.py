"""Every route is guarded alike, and every server lets a reviewer sign in."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from demur.errors import InputError
from demur.progress import log
from demur.reports.templates import render
from demur.service.http.access import REVIEWER, SESSION_COOKIE, Access, session_of
from demur.service.http.bodies import form_in

Handler = Callable[[Request, str | None], Awaitable[Response]]
Routes = Sequence[tuple[str, str, Handler, tuple[str, ...]]]
"""Each has its method, its path, its handler, and the roles that may take it, or none for all."""

_COOKIE_SECONDS = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def application(
    routes: Routes, access: Access, at_end: Callable[[], None] | None = None
) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        if at_end:
            at_end()

    shared: Routes = [
        ("GET", "/review.js", _script, ()),
        ("POST", "/sign-in", partial(_sign_in, access), ()),
        ("POST", "/sign-out", _sign_out, ()),
    ]
    return Starlette(
        routes=[
            Route(path, _guarded(handler, access, roles), methods=[method])
            for method, path, handler, roles in (*routes, *shared)
        ],
        exception_handlers={HTTPException: _refusal},
        lifespan=lifespan,
    )


def with_cookie(response: Response, request: Request, name: str, value: str) -> Response:
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        name, value, _COOKIE_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )
    return response


def _guarded(handler: Handler, access: Access, roles: tuple[str, ...]) -> Callable[[Request], Any]:
    async def respond(request: Request) -> Response:
        access.check_site(request)
        name = access.admit(request, *roles) if roles else None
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


async def _sign_in(access: Access, request: Request, _: str | None) -> Response:
    session = session_of((await form_in(request)).get("token", ""))
    holder = access.holder(session)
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
