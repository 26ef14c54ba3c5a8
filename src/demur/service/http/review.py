"""On the review page, a person settles one case after another."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote

from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from demur.errors import InputError
from demur.ledger.columns import CANNOT_TELL, NONE_OF_THESE, blind_columns
from demur.ledger.outcomes import CLASS, known_classes
from demur.ledger.queue import Reviewer, Waiting, count_waiting
from demur.model.predictor import CertifiedModel
from demur.reports.templates import render
from demur.service.http.bodies import form_in
from demur.service.ledger import Ledger
from demur.tables.parsing.spelling import tidy

_BROWSER_COOKIE = "demur_browser"
_NAME_COOKIE = "demur_name"
_COOKIE_SECONDS = 365 * 86_400
_LONGEST_NAME = 80
_MOST_KEYS = 9


@dataclass(frozen=True)
class ReviewPage:
    """Each step is a form that is committed before the next page shows, so a closed tab loses
    nothing. `name` is that of the reviewer's token, where tokens are used.
    """

    ledger: Ledger

    async def show(self, request: Request, name: str | None) -> Response:
        reviewer = _reviewer(request, name)
        page = await run_in_threadpool(self._page, reviewer, name is None)
        return with_cookie(HTMLResponse(page), request, _BROWSER_COOKIE, reviewer.browser)

    async def act(self, request: Request, name: str | None) -> Response:
        form = await form_in(request)
        response = RedirectResponse("review", 303)
        if form.get("action") == "name":
            own = tidy(form.get("name", ""))[:_LONGEST_NAME]
            return with_cookie(response, request, _NAME_COOKIE, quote(own, safe=""))
        await run_in_threadpool(self._act, _reviewer(request, name), form)
        return Response(status_code=204) if form.get("action") == "hold" else response

    def _page(self, reviewer: Reviewer, may_rename: bool) -> str:
        with self.ledger.database.writing() as connection:
            case = reviewer.take(connection)
        with self.ledger.database.reading() as connection:
            model = self.ledger.models.in_force(connection)
            classes = known_classes(connection)
            return render(
                "review.html",
                title="Review",
                reviewer=reviewer.name,
                may_rename=may_rename,
                target=model.certificate.provenance.target,
                decision_id=case and case.decision_id,
                cells=self._visible(connection, case, model) if case else {},
                classes=list(enumerate(classes)),
                has_keys=len(classes) <= _MOST_KEYS,
                waiting=count_waiting(connection),
                skipped=reviewer.count_skipped(connection),
                last=reviewer.last_answer(connection),
            )

    def _visible(
        self, connection: Connection, case: Waiting, in_force: CertifiedModel
    ) -> dict[str, str]:
        names = blind_columns(in_force, case.cells)
        with suppress(InputError):  # a decided file's model may be known by its id alone
            names = blind_columns(self.ledger.models.get(connection, case.model_id), names)
        return {name: case.cells[name] for name in names}

    def _act(self, reviewer: Reviewer, form: dict[str, str]) -> None:
        decision_id = form.get("decision_id", "")
        with self.ledger.database.writing() as connection:
            classes = {str(number): name for number, name in enumerate(known_classes(connection))}
            match form.get("action", ""):
                case "hold":
                    reviewer.keep_holding(connection)
                case "skip":
                    reviewer.skip(connection, decision_id)
                case "show skipped":
                    reviewer.forget_skips(connection)
                case "undo":
                    reviewer.undo(connection, decision_id)
                case kind if kind in (CANNOT_TELL, NONE_OF_THESE):
                    reviewer.answer(connection, decision_id, kind, None)
                case number if number in classes:
                    reviewer.answer(connection, decision_id, CLASS, classes[number])
                case _:
                    raise InputError("The form holds no answer. Open the review page again.")


def with_cookie(response: Response, request: Request, name: str, value: str) -> Response:
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        name, value, _COOKIE_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )
    return response


def _reviewer(request: Request, name: str | None) -> Reviewer:
    browser = request.cookies.get(_BROWSER_COOKIE, "")
    if not re.fullmatch("[0-9a-f]{24}", browser):
        browser = secrets.token_hex(12)
    chosen = tidy(unquote(request.cookies.get(_NAME_COOKIE, "")))[:_LONGEST_NAME]
    return Reviewer(name or chosen or f"reviewer {browser[:4]}", browser)
