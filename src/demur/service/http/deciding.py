"""Requests that wait together are decided and committed together, each as it would be alone."""

import asyncio
import math
import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from starlette.concurrency import run_in_threadpool

from demur._core.files import PathLike
from demur.errors import InputError, listed
from demur.ledger.bulk import now
from demur.ledger.columns import columns_named
from demur.ledger.database import Database
from demur.ledger.deciding import Decider
from demur.ledger.recording import Recorder
from demur.model.predictor import decision_frame, decision_records
from demur.service.http.bodies import Objects
from demur.tables.io.appending import append_decisions, check_fits
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import json_cells
from demur.tables.parsing.case import Rows, as_frame
from demur.tables.parsing.spelling import find_column, fold

_MOST_SHARED_ROWS = 100  # of a request that is decided with others


@dataclass(frozen=True)
class Endpoint:
    """This decides with one model, and has the rows on disk before it returns."""

    decider: Decider
    database: Database | None = None
    output: PathLike | None = None
    kept: Sequence[str] = ()
    """These keys are recorded too, beside those that the model's table had."""

    def warm_up(self) -> None:
        """Compile what needs it, and let a bad file show now."""
        self.decide(pd.DataFrame(columns=list(self._recorded.values()), dtype="str"))

    def answer(self, requests: Sequence[Objects]) -> list[Any]:
        """Give each request's answer, or the error that is its own."""
        together = defaultdict(list)
        for position, request in enumerate(requests):
            together[self._company(request) or position].append(position)
        answers: list[Any] = [None] * len(requests)
        for positions in together.values():
            own = self._answer_alike([requests[position] for position in positions])
            for position, answer in zip(positions, own, strict=True):
                answers[position] = answer
        return answers

    def decide(self, rows: Rows) -> dict[str, Any]:
        if self.database is None and self.output is None:
            return self.decider.decisions(rows)
        cells = as_frame(rows)
        if self.decider.id:
            find_column(self.decider.id, cells, "id")
        kept = [name for name in cells if fold(name) in self._recorded]
        if self.output:
            check_fits(cells[kept])
        moment = now()
        if self.database is None:
            decisions = self.decider.decisions(rows)
        else:
            recorder = Recorder(self.database, self.decider, "server")
            table = RawTable(cells)
            decisions = recorder.commit(recorder.decide(table, secrets.token_hex(), moment, kept))
        decisions["decided_at"] = np.full(len(cells), f"{moment:%Y-%m-%d %H:%M:%S}", object)
        if self.output:
            own = pd.DataFrame(columns_named(cells, self._recorded.values()), cells.index)
            append_decisions(own, decision_frame(decisions, cells.index), self.output)
        return decisions

    def _answer_alike(self, requests: list[Objects]) -> list[Any]:
        try:
            for request in requests:
                self._check_is_one_case(request)
            lines = [line for request in requests for line in request.lines]
            rows = map(_finite, decision_records(self.decide(json_cells(lines))))
        except InputError as error:
            if len(requests) == 1:
                return [error]
            return [self._answer_alike([request])[0] for request in requests]
        except OSError as error:
            return [error] * len(requests)
        return [list(islice(rows, len(r.rows))) if r.is_list else next(rows) for r in requests]

    def _company(self, request: Objects) -> tuple[str, ...] | None:
        """Give the keys that a request shares with those beside which it may be decided."""
        if len(request.rows) > _MOST_SHARED_ROWS:
            return None
        return tuple(dict.fromkeys(key for row in request.rows for key in row))

    def _check_is_one_case(self, request: Objects) -> None:
        cells = {} if request.is_list else request.rows[0]
        nested = (key for key, value in cells.items() if isinstance(value, list | dict))
        if several := [key for key in nested if fold(key) in self._plain]:
            raise InputError(
                f"An object is one case, but it holds several values under {listed(several)}. Send "
                "several cases, or one with nested values, as a list of objects."
            )

    @cached_property
    def _recorded(self) -> dict[str, str]:
        """A request may carry anything, so only these keys are recorded, in any spelling."""
        model = self.decider.model
        provenance = model.certificate.provenance
        names = [self.decider.id or provenance.id, provenance.group, provenance.time]
        names += [column.name for column in model.preprocessor.schema.columns]
        names += [*model.columns, *model.later_columns, *self.kept]
        return {fold(name): name for name in filter(None, names)}

    @cached_property
    def _plain(self) -> set[str]:
        """The model reads no list or object under these keys."""
        model = self.decider.model
        columns = model.preprocessor.schema.columns
        nested = {
            c.name for c in columns if any(level.startswith(("[", "{")) for level in c.levels)
        }
        return {fold(name) for name in model.columns if name not in nested}


@dataclass
class Turns:
    """While one group of requests is decided, the next gathers."""

    answer_all: Callable[[list[Objects]], list[Any]]
    _waiting: list[tuple[Objects, list[Any]]] = field(default_factory=list)
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def answer(self, request: Objects) -> Any:
        answers: list[Any] = []
        self._waiting.append((request, answers))
        async with self._turn:
            if not answers:
                taken = self._waiting
                self._waiting = []
                try:
                    found = await run_in_threadpool(self.answer_all, [own for own, _ in taken])
                except Exception as error:
                    found = [error] * len(taken)
                for (_, own), answer in zip(taken, found, strict=True):
                    own.append(answer)
        if isinstance(answers[0], Exception):
            raise answers[0]
        return answers[0]


def _finite(row: dict[Any, Any]) -> dict[Any, Any]:
    """JSON has no infinity."""
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
