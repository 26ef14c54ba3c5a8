"""Cases wait for a person, and each is held by one reviewer's browser at a time."""

import datetime
import json
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sqlalchemy import Connection, func, select

from demur.errors import InputError
from demur.ledger.bulk import now
from demur.ledger.outcomes import WITHDRAWN, enter_outcomes
from demur.ledger.schema import (
    IS_WAITING,
    QUEUE_ORDER,
    WITH_OUTCOMES,
    decisions,
    holds,
    outcomes,
    skips,
)

HOLD = datetime.timedelta(minutes=10)
"""A page that stays in view renews its hold. After so long, a closed one's case goes to others."""


@dataclass(frozen=True)
class Waiting:
    """This is all that the review page learns of a case, so it cannot tell what the model said."""

    decision_id: str
    model_id: str
    cells: dict[str, str]


def count_waiting(connection: Connection) -> int:
    return connection.execute(
        select(func.count()).select_from(decisions).where(IS_WAITING)
    ).scalar_one()


@dataclass(frozen=True)
class Reviewer:
    name: str
    browser: str

    def take(self, connection: Connection) -> Waiting | None:
        """Give the case that this browser holds, or hold the next: evidence, then the oldest."""
        connection.execute(holds.delete().where(holds.c.held_until < now(), ~self._holds))
        waiting = select(*decisions.c["number", "decision_id", "model_id", "cells"]).where(
            IS_WAITING
        )
        own = select(holds.c.decision).where(self._holds).scalar_subquery()
        free = waiting.where(
            decisions.c.number.not_in(select(holds.c.decision)),
            decisions.c.number.not_in(select(skips.c.decision).where(self._skips)),
        )
        row = connection.execute(waiting.where(decisions.c.number == own)).first()
        row = row or connection.execute(free.order_by(*QUEUE_ORDER).limit(1)).first()
        if row is None:
            return None
        self._hold(connection, row.number)
        return Waiting(row.decision_id, row.model_id, json.loads(row.cells))

    def keep_holding(self, connection: Connection) -> None:
        connection.execute(holds.update().where(self._holds).values(held_until=now() + HOLD))

    def answer(
        self, connection: Connection, decision_id: str, kind: str, outcome: str | None
    ) -> None:
        """An answer counts even after its hold has run out, so that no work is lost."""
        self._enter(connection, _number_of(connection, decision_id), kind, outcome)

    def skip(self, connection: Connection, decision_id: str) -> None:
        number = _number_of(connection, decision_id)
        connection.execute(holds.delete().where(self._holds, holds.c.decision == number))
        connection.execute(skips.delete().where(self._skips, skips.c.decision == number))
        connection.execute(skips.insert().values(browser=self.browser, decision=number))

    def count_skipped(self, connection: Connection) -> int:
        query = select(func.count()).select_from(skips.join(decisions))
        return connection.execute(query.where(self._skips, decisions.c.waiting)).scalar_one()

    def forget_skips(self, connection: Connection) -> None:
        connection.execute(skips.delete().where(self._skips))

    def last_answer(self, connection: Connection) -> Any:
        """Give the `decision_id`, `kind` and `outcome` of the latest that can still be undone."""
        query = select(*decisions.c["number", "decision_id"], *outcomes.c["kind", "outcome"])
        query = query.select_from(WITH_OUTCOMES).where(
            outcomes.c.browser == self.browser,
            outcomes.c.decision == decisions.c.number,
            outcomes.c.kind != WITHDRAWN,
            decisions.c.cells.is_not(None),
        )
        return connection.execute(query.order_by(outcomes.c.number.desc()).limit(1)).first()

    def undo(self, connection: Connection, decision_id: str) -> None:
        """Withdraw the last answer and hold its case again. A form sent twice undoes only one."""
        last = self.last_answer(connection)
        if last is not None and last.decision_id == decision_id:
            self._enter(connection, last.number, WITHDRAWN, None)
            connection.execute(
                decisions.update().where(decisions.c.number == last.number).values(waiting=True)
            )
            self._hold(connection, last.number)

    @property
    def _holds(self) -> Any:
        return holds.c.browser == self.browser

    @property
    def _skips(self) -> Any:
        return skips.c.browser == self.browser

    def _hold(self, connection: Connection, number: int) -> None:
        connection.execute(holds.delete().where(self._holds | (holds.c.decision == number)))
        values = {"decision": number, "browser": self.browser, "held_until": now() + HOLD}
        connection.execute(holds.insert().values(values))

    def _enter(self, connection: Connection, number: int, kind: str, outcome: str | None) -> None:
        row = {"decision": number, "kind": kind, "outcome": outcome, "observed": False}
        row |= {"given_by": self.name, "given_at": now()}
        enter_outcomes(connection, pd.DataFrame([row]), browser=self.browser)


def _number_of(connection: Connection, decision_id: str) -> int:
    needed_a_person = decisions.c.in_sample | ~decisions.c.accepted
    query = select(decisions.c.number).where(
        decisions.c.decision_id == decision_id, needed_a_person
    )
    if (number := connection.scalar(query)) is None:
        raise InputError("This case is not in the ledger's queue.")
    return number
