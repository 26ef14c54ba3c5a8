"""A job labels one backlog. All its state is in a ledger, so it may be killed at any time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from demur._core.arrays import Ints
from demur.evidence.batch import Checked
from demur.ledger import labelling
from demur.ledger.database import Database
from demur.ledger.outcomes import add_new_classes, known_classes
from demur.service.label.learning import guess
from demur.service.label.rounds import Round, next_round
from demur.service.label.state import State
from demur.service.label.task import Task
from demur.settings.table import FileSettings
from demur.tables.parsing.spelling import UNKNOWN
from demur.tables.parsing.verdicts import spellings_in


@dataclass(frozen=True)
class Job:
    task: Task
    database: Database

    def begin(self) -> None:
        settings = self.task.backlog.settings.model_dump(
            exclude={"data", *FileSettings.model_fields}
        )
        with self.database.writing() as connection:
            labelling.begin(
                connection, self.task.backlog.checksum, settings | self.task.promise.model_dump()
            )
            add_new_classes(connection, [*self.task.first_classes, *self.task.caps])

    def note_spellings(self, verdicts: pd.Series) -> None:
        """The labels are to be written as people wrote their verdicts."""
        with self.database.writing() as connection:
            if not labelling.noted(connection, "class_values"):
                labelling.note(connection, class_values=spellings_in(verdicts))

    def spellings(self) -> dict[str, Any]:
        with self.database.reading() as connection:
            return labelling.noted(connection, "class_values")

    def state(self) -> State:
        with self.database.reading() as connection:
            return self._state(connection)

    def advance(self, most: int | None = None) -> State:
        """Learn if that is due, and fill the queue: beyond the walk, with at `most` so many."""
        state = self.state()
        if state.needs_round:
            self._enter_round(state)
            state = self.state()
        assert state.round is not None
        if state.proof is None:
            return self._ask(state, state.round.picks[: state.round.size])
        return self._ask(state, state.due[: most if state.is_forecast_exact else None])

    def bridge(self, most: int) -> State:
        """Ask for a few more records without learning, so that nobody has to wait."""
        state = self.state()
        if state.round is None:
            return state
        records = state.round.picks if state.proof is None else state.due
        return self._ask(state, records[~state.is_asked[records]][:most])

    def _enter_round(self, state: State) -> None:
        seed = self.task.promise.seed
        latest = state.checked.latest
        past = state.round.past if state.round else None
        with threadpool_limits(1, "blas"):
            guessed = guess(self.task.backlog, state.classes, state.batch, latest, past, seed)
        new = next_round(state.batch, latest, state.is_asked, guessed, past, self.task.pace, seed)
        with self.database.writing() as connection:
            labelling.enter_round(connection, state.rounds + 1, new.as_arrays())

    def _ask(self, state: State, records: Ints) -> State:
        records = records[~state.is_asked[records]]
        if not len(records):
            return state
        are_drawn = state.proof is not None and not state.is_forecast_exact
        with self.database.writing() as connection:
            labelling.ask(connection, records, self.task.backlog.shown(records), are_drawn)
            return self._state(connection)

    def _state(self, connection: Connection) -> State:
        classes = known_classes(connection)
        batch = self.task.batch(classes)
        answers = labelling.answers(connection)
        codes = pd.Index(classes).get_indexer(answers["outcome"])
        codes = np.where(codes < 0, UNKNOWN, codes)
        records = answers["record"].to_numpy()
        counts = answers["counts"].to_numpy()
        latest = self.task.known(classes)
        latest[records[counts]] = codes[counts]
        people = np.full(len(latest), None)
        people[records[counts]] = answers["given_by"].to_numpy(object)[counts]
        rounds = labelling.noted(connection, "rounds")
        last = Round.of(labelling.latest_round(connection)) if rounds else None
        return State(
            classes,
            batch,
            Checked(latest, records, codes),
            people,
            labelling.waiting(connection),
            rounds,
            last,
            last.proof(batch, self.task.backlog.records) if last else None,
        )
