"""A job labels one backlog. All its state is in a ledger, so it may be killed at any time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from sqlalchemy import Connection
from threadpoolctl import threadpool_limits

from demur._core.arrays import Bools, Ints
from demur.errors import InputError
from demur.evidence.batch import Batch, Checked, Proof
from demur.evidence.claims import Claim
from demur.ledger import labelling
from demur.ledger.database import Database
from demur.ledger.outcomes import add_new_classes, known_classes
from demur.service.label.backlog import Backlog
from demur.service.label.learning import guess
from demur.service.label.rounds import STEADY, Pace, Round, check_saves_work, next_round
from demur.settings.label import LabelSettings
from demur.settings.table import FileSettings
from demur.tables.given import Given
from demur.tables.parsing.classes import class_code, match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN

_ENOUGH_ANSWERED = 0.85  # of a round, so that the next is ready in time and no skipped row holds it


@dataclass(frozen=True)
class State:
    """This is the work as the ledger had it at one moment."""

    classes: list[str]
    batch: Batch
    checked: Checked
    people: np.ndarray
    """This tells who gave each record's latest answer."""
    waiting: pd.DataFrame
    rounds: int
    round: Round | None
    proof: Proof | None

    @cached_property
    def is_asked(self) -> Bools:
        is_asked = self.checked.is_answered.copy()
        is_asked[self.waiting["record"]] = True
        return is_asked

    @cached_property
    def due(self) -> Ints:
        """Give the records that the proof needs next: the drawn, and then those beyond the walk."""
        assert self.proof is not None
        assert self.round is not None
        is_open = ~self.checked.is_answered
        if not self.proof.is_sampled(self.checked):
            return self.proof.drawn[is_open[self.proof.drawn]]
        records = pd.unique(np.concatenate([self.round.picks, np.flatnonzero(is_open)]))
        return records[(is_open & ~self.proof.kept(self.checked))[records]]

    @property
    def is_done(self) -> bool:
        return self.proof is not None and not len(self.due)

    @property
    def needs_round(self) -> bool:
        if self.round is None or self.proof is not None:
            return self.round is None
        answered = self.checked.is_answered[self.round.picks].sum()
        return answered >= _ENOUGH_ANSWERED * min(self.round.size, len(self.round.picks))

    @property
    def is_forecast_exact(self) -> bool:
        return self.proof is not None and self.proof.is_sampled(self.checked)

    @property
    def total(self) -> int | None:
        """Tell how many records will have been read in the end, as far as that is known."""
        if self.is_forecast_exact:
            return int(self.checked.is_answered.sum()) + len(self.due)
        return (self.round.total or None) if self.round else None


@dataclass(frozen=True)
class Job:
    backlog: Backlog
    promise: LabelSettings
    classes: Sequence[str]
    """The user named these. They may grow from one sitting to the next."""
    pace: Pace = STEADY
    database: Database = field(default=None)  # type: ignore[assignment]

    def check(self) -> None:
        """Refuse what cannot work, before there is a ledger."""
        names = list(dict.fromkeys([*self._first_classes, *self.promise.most_missed]))
        if self.backlog.settings.given and len(names) < 2:
            raise InputError("The given columns do not show the classes. Name them (--classes).")
        Given.of(self.backlog.cells, self.backlog.schema, names)
        if self.classes:
            self._batch(self._first_classes)
        is_open = self._known(names) == MISSING
        check_saves_work(self._batch(names), int(is_open.sum()), self.pace)

    def begin(self) -> None:
        settings = self.backlog.settings.model_dump(exclude={"data", *FileSettings.model_fields})
        with self.database.writing() as connection:
            labelling.begin(connection, self.backlog.checksum, settings | self.promise.model_dump())
            add_new_classes(connection, [*self._first_classes, *self.promise.most_missed])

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
        seed = self.promise.seed
        latest = state.checked.latest
        past = state.round.past if state.round else None
        with threadpool_limits(1, "blas"):
            guessed = guess(self.backlog, state.classes, state.batch, latest, past, seed)
        new = next_round(state.batch, latest, state.is_asked, guessed, past, self.pace, seed)
        with self.database.writing() as connection:
            labelling.enter_round(connection, state.rounds + 1, new.as_arrays())

    def _ask(self, state: State, records: Ints) -> State:
        records = records[~state.is_asked[records]]
        if not len(records):
            return state
        are_drawn = state.proof is not None and not state.is_forecast_exact
        with self.database.writing() as connection:
            labelling.ask(connection, records, self.backlog.shown(records), are_drawn)
            return self._state(connection)

    def _state(self, connection: Connection) -> State:
        classes = known_classes(connection)
        batch = self._batch(classes)
        answers = labelling.answers(connection)
        codes = pd.Index(classes).get_indexer(answers["outcome"])
        codes = np.where(codes < 0, UNKNOWN, codes)
        records = answers["record"].to_numpy()
        counts = answers["counts"].to_numpy()
        latest = self._known(classes)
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
            last.proof(batch, self.backlog.records) if last else None,
        )

    @property
    def _first_classes(self) -> list[str]:
        return [*(self.classes or self.backlog.given_classes), *self.backlog.known_classes]

    def _known(self, classes: Sequence[str]) -> Ints:
        """Give each record the label that one of its rows came with."""
        codes = match_classes(self.backlog.known, classes)
        known = np.full(len(self.backlog.weights), MISSING)
        known[self.backlog.records[codes >= 0]] = codes[codes >= 0]
        return known

    def _batch(self, classes: Sequence[str]) -> Batch:
        promise = self.promise
        claims = [Claim(promise.accuracy)] if promise.accuracy else []
        claims += [
            Claim(round(1 - share, 12), missed=class_code(name, classes, "most_missed names"))
            for name, share in promise.most_missed.items()
        ]
        return Batch(tuple(claims), self.backlog.weights, 1 - promise.confidence_level)
