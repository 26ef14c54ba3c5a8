"""A table that is being labelled has a ledger of its own, with a decision for each question."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.ledger.batches import Batch
from demur.ledger.bulk import frames, now
from demur.ledger.cells import as_json
from demur.ledger.decisions import NewDecisions, enter
from demur.ledger.ids import decision_ids
from demur.ledger.models import note_model
from demur.ledger.outcomes import WITHDRAWN
from demur.ledger.schema import IS_WAITING, QUEUE_ORDER, decisions, labelling, models, outcomes

_BATCH = Batch("labelling", "labelling", "labelling", 0.0, None, "{}")
_RECORD = decisions.c.contents.label("record")


def begin(connection: Connection, checksum: str, settings: dict[str, Any]) -> None:
    """Begin the work, or make sure that it is the same that was begun."""
    begun = connection.execute(select(labelling.c.checksum, labelling.c.settings)).first()
    if begun is None:
        if connection.scalar(select(models.c.model_id).limit(1)):
            raise InputError("This ledger serves a model. Give the labelling one of its own.")
        values = {"checksum": checksum, "settings": settings, "rounds": 0, "class_values": {}}
        connection.execute(labelling.insert(), values)
        note_model(connection, _BATCH.model_id)
    elif begun.checksum != checksum:
        raise InputError(
            "The ledger was begun on another table. Restore that, or name a new ledger."
        )
    elif changed := [key for key, own in begun.settings.items() if settings[key] != own]:
        before = ", ".join(f"{key} {begun.settings[key]!r}" for key in changed)
        raise InputError(
            f"The work was begun with {before}, and a promise that changes on the way would not "
            "hold. Go on with that, or name a new ledger."
        )


def noted(connection: Connection, name: str) -> Any:
    return connection.execute(select(labelling.c[name])).scalar_one()


def note(connection: Connection, **values: Any) -> None:
    connection.execute(labelling.update().values(values))


def latest_round(connection: Connection) -> dict[str, Any]:
    with np.load(io.BytesIO(noted(connection, "latest_round"))) as arrays:
        return {name: own if own.ndim else own.item() for name, own in arrays.items()}


def enter_round(connection: Connection, number: int, arrays: Mapping[str, Any]) -> None:
    """Nothing is entered if another process was quicker."""
    if noted(connection, "rounds") == number - 1:
        np.savez_compressed(packed := io.BytesIO(), **arrays)
        note(connection, rounds=number, latest_round=packed.getvalue())


def ask(connection: Connection, records: Ints, cells: pd.DataFrame, are_drawn: bool) -> None:
    """Put these records in the queue, unless they were asked before."""
    keys = records.astype(np.uint64)
    new = NewDecisions(
        _BATCH,
        decision_ids(noted(connection, "checksum"), keys),
        case_ids=np.full(len(keys), None),
        contents=keys,
        units=np.zeros_like(keys),
        decided_at=np.full(len(keys), np.datetime64(now(), "us")),
        accepted=np.zeros(len(keys), bool),
        in_sample=np.full(len(keys), are_drawn),
        others={
            "prediction": np.full(len(keys), "", object),
            "segment": np.zeros(len(keys), np.int64),
            "cells": as_json(cells),
        },
        judged=None,
    )
    enter(connection, new)


def waiting(connection: Connection) -> pd.DataFrame:
    query = select(_RECORD, *decisions.c["number", "decision_id"]).where(IS_WAITING)
    return pd.concat(frames(connection, query.order_by(*QUEUE_ORDER))).astype({"record": int})


def answers(connection: Connection) -> pd.DataFrame:
    """Give every outcome with its `record`, and whether it `counts`."""
    counts = (outcomes.c.number == decisions.c.latest_outcome).label("counts")
    query = select(_RECORD, counts, *outcomes.c["kind", "outcome", "given_by"]).join_from(
        outcomes, decisions
    )
    found = pd.concat(frames(connection, query.where(outcomes.c.kind != WITHDRAWN)))
    return found.astype({"record": int, "counts": bool})
