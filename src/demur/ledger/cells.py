"""A decision's cells are stored as JSON, read as a table again, and erased."""

import datetime
import json
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sqlalchemy import ColumnElement, Connection, select

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.ledger.bulk import lookup
from demur.ledger.ids import case_ids
from demur.ledger.schema import batches, decisions, labelling
from demur.tables.io.layout import unique_names
from demur.tables.io.raw import RawTable
from demur.tables.parsing.spelling import Distinct

_quoted = json.JSONEncoder(ensure_ascii=False).encode


def as_json(cells: pd.DataFrame) -> np.ndarray:
    """Give each row as an object of texts, which read as the same values again."""
    names = unique_names(list(map(str, cells.columns)))
    members = []
    for name, (_, column) in zip(map(_quoted, names), cells.items(), strict=True):
        distinct = Distinct.of(column)
        spelled = np.array([f"{name}:{_quoted(word)}" for word in distinct.words], object)
        members.append(spelled[distinct.codes].tolist())
    rows = zip(*members, strict=True) if members else [()] * len(cells)
    return np.array([f"{{{','.join(row)}}}" for row in rows], object)


def tables_of(connection: Connection, numbers: Ints) -> list[RawTable]:
    """Give the cells that are not erased, by decision: a table for each way to read them."""
    query = select(decisions.c.number, decisions.c.cells, batches.c.conventions).join(batches)
    query = query.where(decisions.c.cells.is_not(None))
    by_conventions: dict[str, dict[int, dict[str, str]]] = {}
    for row in sorted(lookup(connection, query, decisions.c.number, numbers.tolist())):
        by_conventions.setdefault(row.conventions, {})[row.number] = json.loads(row.cells)
    return [
        RawTable(
            pd.DataFrame(list(rows.values()), list(rows), dtype="str").fillna(""),
            json.loads(conventions),
        )
        for conventions, rows in by_conventions.items()
    ]


def erase_cases(connection: Connection, names: Sequence[str]) -> int:
    """Each name is a `decision_id`, or a case's own id."""
    numbers: list[int] = []
    for name in case_ids(pd.Series(names, dtype=object)):
        is_named = (decisions.c.decision_id == name) | (decisions.c.case_id == name)
        found = connection.scalars(select(decisions.c.number).where(is_named)).all() if name else []
        if not found:
            raise InputError(f"The ledger has no case or decision {name!r}, so nothing was erased.")
        numbers += found
    return sum(_erase(connection, decisions.c.number == number) for number in numbers)


def erase_before(connection: Connection, start: datetime.datetime) -> int:
    """A decision without a date is as old as its import."""
    undated = select(batches.c.number).where(batches.c.day.is_(None), batches.c.added_at < start)
    return _erase(connection, (decisions.c.decided_at < start) | decisions.c.batch.in_(undated))


def _erase(connection: Connection, rows: ColumnElement[bool]) -> int:
    """Nobody can review a case without its cells, so it leaves the queue."""
    if connection.scalar(select(labelling.c.checksum)):
        raise InputError("A labelling needs its cells to go on. Delete its ledger once it is done.")
    erasing = decisions.update().where(rows, decisions.c.cells.is_not(None))
    return connection.execute(erasing.values(cells=None, waiting=False)).rowcount
