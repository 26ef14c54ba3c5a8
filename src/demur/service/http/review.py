"""On the review page, a person settles one case after another."""

import re
import secrets
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import quote, unquote

from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from demur.errors import InputError
from demur.ledger.columns import CANNOT_TELL, NONE_OF_THESE
from demur.ledger.database import Database
from demur.ledger.outcomes import CLASS, add_new_classes, known_classes
from demur.ledger.queue import Reviewer, Waiting, count_waiting
from demur.reports.templates import render
from demur.service.http.access import REVIEWER
from demur.service.http.bodies import form_in
from demur.service.http.routing import Routes, with_cookie
from demur.tables.parsing.labels import Levels
from demur.tables.parsing.spelling import fold, tidy
from demur.tables.parsing.verdicts import VERDICTS

_BROWSER_COOKIE = "demur_browser"
_NAME_COOKIE = "demur_name"
_LONGEST_NAME = 80
_MOST_KEYS = 9


class Subject(Protocol):
    """The cases come from a model in service, or from a table that is being labelled."""

    @property
    def takes_new_classes(self) -> bool: ...

    def refill(self) -> None:
        """A reviewer has found no case in the queue."""

    def describe(self, connection: Connection, case: Waiting | None) -> dict[str, Any]:
        """Give the `target`, the `cells` that may be seen, any `progress`, and `is_done`. Where the
        reviewer gives verdicts, `judged` names the cell that holds the answer.
        """


@dataclass(frozen=True)
class ReviewPage:
    """Each step is a form that is committed before the next page shows, so a closed tab loses
    nothing. `name` is that of the reviewer's token, where tokens are used.
    """

    database: Database
    subject: Subject

    def routes(self) -> Routes:
        return [
            ("GET", "/review", self.show, (REVIEWER,)),
            ("POST", "/review", self.act, (REVIEWER,)),
        ]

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

    def _take(self, reviewer: Reviewer) -> Waiting | None:
        with self.database.writing() as connection:
            return reviewer.take(connection)

    def _page(self, reviewer: Reviewer, may_rename: bool) -> str:
        if (case := self._take(reviewer)) is None:
            self.subject.refill()
            case = self._take(reviewer)
        with self.database.reading() as connection:
            shown = self.subject.describe(connection, case)
            classes = list(enumerate(known_classes(connection)))
            if shown["judged"]:
                classes = [(number, name) for number, name in classes if name in VERDICTS]
                shown |= _with_answer_apart(shown["cells"], shown["judged"])
            return render(
                "review.html",
                title="Review",
                reviewer=reviewer.name,
                may_rename=may_rename,
                takes_new_classes=self.subject.takes_new_classes,
                decision_id=case and case.decision_id,
                **shown,
                classes=classes,
                has_keys=len(classes) <= _MOST_KEYS,
                waiting=count_waiting(connection),
                skipped=reviewer.count_skipped(connection),
                last=reviewer.last_answer(connection),
            )

    def _act(self, reviewer: Reviewer, form: dict[str, str]) -> None:
        decision_id = form.get("decision_id", "")
        with self.database.writing() as connection:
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
                case "new class" if self.subject.takes_new_classes:
                    name = _added_class(connection, form.get("name", ""))
                    reviewer.answer(connection, decision_id, CLASS, name)
                case number if number in classes:
                    reviewer.answer(connection, decision_id, CLASS, classes[number])
                case _:
                    raise InputError("The form holds no answer. Open the review page again.")


def _with_answer_apart(cells: dict[str, str], judged: str) -> dict[str, Any]:
    own = {name: cell for name, cell in cells.items() if fold(name) != fold(judged)}
    answer = next((cell for name, cell in cells.items() if name not in own), "")
    return {"cells": own, "answer": answer}


def _added_class(connection: Connection, typed: str) -> str:
    """Give the class under the spelling that the ledger has."""
    add_new_classes(connection, [typed[:_LONGEST_NAME]])
    classes = known_classes(connection)
    if (code := Levels(classes).code(typed[:_LONGEST_NAME])) < 0:
        raise InputError("A new class needs a name.")
    return classes[code]


def _reviewer(request: Request, name: str | None) -> Reviewer:
    browser = request.cookies.get(_BROWSER_COOKIE, "")
    if not re.fullmatch("[0-9a-f]{24}", browser):
        browser = secrets.token_hex(12)
    chosen = tidy(unquote(request.cookies.get(_NAME_COOKIE, "")))[:_LONGEST_NAME]
    return Reviewer(name or chosen or f"reviewer {browser[:4]}", browser)
