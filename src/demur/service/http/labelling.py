"""The review page serves a table that is being labelled, while a thread learns from the answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import pandas as pd
from sqlalchemy import Connection, func, select
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import HTMLResponse, Response

from demur.ledger.bulk import next_number
from demur.ledger.queue import Waiting
from demur.ledger.schema import decisions, outcomes
from demur.service.http.access import REVIEWER, Access
from demur.service.http.review import ReviewPage
from demur.service.http.routing import application
from demur.service.label.job import Job
from demur.service.label.result import Labelling
from demur.service.label.state import State
from demur.service.label.words import outlook

_BRIDGE = 5
_QUEUED_BEYOND_THE_WALK = 100
_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass
class LabellingServer:
    job: Job
    state: State
    """This is the latest that was read, and may be a moment old."""
    is_stopped: Event = field(default_factory=Event)

    @property
    def takes_new_classes(self) -> bool:
        return not self.job.task.backlog.settings.verdict

    def application(self, access: Access) -> Starlette:
        page = ReviewPage(self.job.database, self)
        return application([("GET", "/", self._status, (REVIEWER,)), *page.routes()], access)

    def learn(self, then: Callable[[], None]) -> None:
        """Go on until the work is done or stopped."""
        seen = 0
        try:
            while not self.state.is_done and not self.is_stopped.wait(_SECONDS_BETWEEN_LOOKS):
                with self.job.database.reading() as connection:
                    latest = next_number(connection, outcomes)
                if latest != seen:
                    seen = latest
                    self.state = self.job.advance(_QUEUED_BEYOND_THE_WALK)
        finally:
            then()

    def refill(self) -> None:
        self.state = self.job.bridge(_BRIDGE)

    def describe(self, connection: Connection, case: Waiting | None) -> dict[str, Any]:
        state = self.state
        answered = select(func.count()).select_from(decisions).where(~decisions.c.waiting)
        from_table = int((state.checked.is_answered & pd.isna(state.people)).sum())
        read = connection.execute(answered).scalar_one() + from_table
        progress = {
            "read": read,
            "total": state.total and max(state.total, read),
            "outlook": outlook(state.total, read, state.is_forecast_exact),
        }
        return {
            "target": self.job.task.backlog.settings.target,
            "judged": self.job.task.backlog.judged,
            "cells": case.cells if case else {},
            "progress": progress,
            "is_done": state.is_done,
        }

    async def _status(self, *_: Any) -> Response:
        result = await run_in_threadpool(lambda: Labelling.of(self.job, self.job.state()))
        return HTMLResponse(result.page("served.html"))
