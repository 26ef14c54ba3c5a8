"""Cases are decided, and the decisions committed before anyone learns of them."""

import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur.ledger.batches import RECORDED, Batch, conventions_text
from demur.ledger.bulk import now
from demur.ledger.cells import as_json
from demur.ledger.columns import case_columns, case_contents, column_named, id_column
from demur.ledger.database import Database
from demur.ledger.deciding import Decider
from demur.ledger.decisions import NewDecisions, enter, value_column
from demur.ledger.ids import DECISION_ID, case_ids, decision_ids, sample_draws
from demur.ledger.returning import Passage
from demur.model.predictor import Judgement
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import PREFIX
from demur.tables.parsing.spelling import as_text
from demur.tables.records import name_hashes


@dataclass(frozen=True)
class Uncommitted:
    """Nobody may learn of these decisions yet."""

    columns: dict[str, np.ndarray]
    new: NewDecisions


@dataclass
class Recorder:
    database: Database
    decider: Decider
    """Its model must be one of the ledger's."""
    source: str
    """This tells where the cases come from, such as a table's path."""
    repeats: int = 0
    """So many rows repeated a decision that the ledger already had."""

    def decide(
        self,
        table: RawTable,
        salt: str,
        decided_at: datetime.datetime | None = None,
        kept: Sequence[str] | None = None,
    ) -> Uncommitted:
        """Only the `kept` cells are to be stored, if any are named.

        The `salt` and the cells fix the ids and the spot checks. The same table under the same
        salt is a repeat.
        """
        decider = self.decider
        model = decider.model
        cells = table.cells
        named = id_column(model, cells, decider.id)
        judged = model.judge(cells, decider.settings, table.conventions)
        columns = model.decisions_on(judged, decider.significance)
        stored = as_json(cells[kept or case_columns(model, cells)])
        token = hashlib.sha256("".join([salt, *stored]).encode()).hexdigest()
        ids = decision_ids(token, np.arange(len(cells), dtype=np.uint64), model.model_id)
        groups = column_named(cells, model.certificate.provenance.group)
        conventions = table.conventions or {}
        batch = Batch(
            model.model_id,
            RECORDED,
            self.source,
            decider.rate or 0.0,
            None if named is None else str(named.name),
            conventions_text(conventions, decider.settings),
        )
        new = NewDecisions(
            batch,
            ids,
            case_ids=np.full(len(cells), None) if named is None else case_ids(named),
            contents=case_contents(model, cells, decider.settings, conventions),
            units=np.zeros(len(cells), np.uint64) if groups is None else name_hashes(groups),
            decided_at=np.full(len(cells), np.datetime64(decided_at or now(), "us")),
            accepted=columns["accepted"],
            in_sample=sample_draws(ids, model.certificate.provenance.seed) < batch.sample_rate,
            others={
                "prediction": np.array(list(map(str, model.classes)), object)[judged.prediction],
                "reason_code": columns["reason_code"],
                "reliability": judged.reliability,
                "segment": judged.segments,
                "cells": stored,
                **value_column(judged.values),
            },
            judged=(model, judged.data),
            passage=_passage(judged, cells),
        )
        return Uncommitted(columns, new)

    def commit(self, decided: Uncommitted) -> dict[str, np.ndarray]:
        """Give the decider's columns and `decision_id`."""
        columns = dict(decided.columns)
        with self.database.writing() as connection:
            entered = enter(connection, decided.new)
        self.repeats += int((~entered.is_new).sum()) - entered.completed
        if self.decider.rate is not None:
            columns["spot_check"] = columns["accepted"] & entered.in_sample
            columns["spot_check_rate"] = entered.sample_rates
        return columns | {DECISION_ID: entered.ids}


def _passage(judged: Judgement, cells: pd.DataFrame) -> Passage | None:
    if judged.routed is None:
        return None
    column = column_named(cells, PREFIX + DECISION_ID, DECISION_ID)
    ids = None if column is None else as_text(column).str.strip().to_numpy(object)
    return Passage(judged.routed.answered, ids)
