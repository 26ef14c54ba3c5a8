"""A case that comes back with a later source's answer completes its own decision.

It keeps the time of its arrival. As a decision of its own, it would stand in a batch of hard cases
alone, which an audit would take for a fall.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Select, bindparam, func, select

from demur._core.arrays import Ints
from demur.ledger.batches import count_as_accepted
from demur.ledger.bulk import lookup
from demur.ledger.schema import WAITS_FOR_A_SOURCE, decisions
from demur.model.reasons import ASK_NEXT


@dataclass(frozen=True)
class Passage:
    """This tells how far some rows have come in a cascade."""

    answered: Ints
    """So many stages have answered each row."""
    earlier_ids: np.ndarray | None = None
    """These are any decision ids that the rows came back with."""

    def waits_for(self, reason_codes: np.ndarray) -> np.ndarray:
        return np.where(reason_codes == ASK_NEXT, self.answered + 1, np.array(None))


def waiting_twins(
    connection: Connection,
    query: Select[Any],
    passage: Passage,
    cases: Mapping[int, tuple[str | None, int]],
    taken: Container[int],
) -> dict[int, Any]:
    """Give each of the `cases` the oldest decision with its id and contents that waits for it."""
    cases = {position: case for position, case in cases.items() if passage.answered[position] > 1}
    contents = list({contents for _, contents in cases.values()})
    waiting = defaultdict(list)
    rows = lookup(connection, query.where(WAITS_FOR_A_SOURCE), decisions.c.contents, contents)
    for row in sorted(rows, key=lambda row: -row.number):
        if row.number not in taken:
            waiting[row.case_id, row.contents, row.waits_for].append(row)
    found = {}
    for position, case in cases.items():
        queues = (waiting[*case, stage] for stage in range(passage.answered[position], 1, -1))
        if queue := next(filter(None, queues), None):
            found[position] = queue.pop()
    return found


def complete(connection: Connection, earlier: list[Any], columns: Mapping[str, np.ndarray]) -> None:
    """Write the `columns` over those of the `earlier` decisions."""
    if not earlier:
        return
    changes = pd.DataFrame(columns, dtype=object).assign(own=[row.number for row in earlier])
    update = decisions.update().where(decisions.c.number == bindparam("own"))
    connection.execute(update, changes.to_dict("records"))
    accepted = [row for row, yes in zip(earlier, columns["accepted"], strict=True) if yes]
    firsts = select(func.min(decisions.c.number)).group_by(decisions.c.unit, decisions.c.model_id)
    units = list({row.unit for row in accepted} - {None})
    independent = {number for (number,) in lookup(connection, firsts, decisions.c.unit, units)}
    by_batch = defaultdict(list)
    for row in accepted:
        by_batch[row.batch].append(row.unit is None or row.number in independent)
    for batch, flags in by_batch.items():
        count_as_accepted(connection, batch, len(flags), sum(flags))


def count_waiting_for_a_source(connection: Connection, model_id: str) -> int:
    query = select(func.count()).where(WAITS_FOR_A_SOURCE, decisions.c.model_id == model_id)
    return connection.execute(query).scalar_one()
