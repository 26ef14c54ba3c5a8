"""A batch holds the decisions of one model, source and day, with the counts that an audit needs.

The counts are taken when the cases are decided. So an audit reads no cell, and outlives the cells.
"""

import datetime
import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, bindparam, select

from demur._core.arrays import Bools, Ints
from demur.classifiers.fitted.given import with_score
from demur.ledger.bulk import next_number, now
from demur.ledger.schema import batches
from demur.model.predictor import CertifiedModel
from demur.settings.table import FileSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.parsing.conventions import Conventions

RECORDED = "recorded"
DECIDED_FILE = "decided file"
REVIEW_SHEET = "review sheet"
PLAIN_CASES = "plain cases"
FIRST_FILE = -1e9  # files without dates stand before every day

_OF_DAY = select(batches).where(
    batches.c.model_id == bindparam("model_id"),
    batches.c.source == bindparam("source"),
    batches.c.day.is_not_distinct_from(bindparam("day")),
)
_UPDATE = batches.update().where(batches.c.number == bindparam("batch"))


@dataclass(frozen=True)
class Batch:
    """This is what some decisions share, apart from their day."""

    model_id: str
    origin: str
    source: str
    sample_rate: float
    id_column: str | None
    conventions: str
    time_column: str | None = None
    is_sorted: bool = False
    """The rows stand in another order than that of their arrival."""

    @property
    def needs_people(self) -> bool:
        """Cases that were decided only to be audited wait for nobody."""
        return self.origin != PLAIN_CASES

    def add(
        self,
        connection: Connection,
        day: datetime.date | None,
        accepted: Bools,
        counts: dict[str, Ints] | None,
    ) -> int:
        """Count these decisions in, and give the number of the day's batch."""
        own = asdict(self) | {"day": day}
        known = connection.execute(_OF_DAY, own).mappings().all()
        row: Any = next((row for row in known if own.items() <= dict(row).items()), None)
        if row is None:
            row = own | {"number": next_number(connection, batches), "added_at": now()}
            row |= {"cases": 0, "accepted": 0, "counts": None}
            connection.execute(batches.insert(), row)
        totals = {"cases": row["cases"] + len(accepted)}
        totals["accepted"] = row["accepted"] + int(accepted.sum())
        if counts is not None:
            before = row["counts"] or dict.fromkeys(counts, 0)
            totals["counts"] = {name: (counts[name] + before[name]).tolist() for name in counts}
        connection.execute(_UPDATE, {"batch": row["number"], **totals})
        return row["number"]


def count_as_accepted(connection: Connection, number: int, rows: int, independent: int) -> None:
    """So many of the batch's decisions were counted while they waited for a later source."""
    query = select(batches.c.accepted, batches.c.counts).where(batches.c.number == number)
    accepted, counts = connection.execute(query).one()
    if counts and "all" in counts:
        counts["all"][-2] += rows
        counts["independent"][-2] += independent
    connection.execute(_UPDATE, {"batch": number, "accepted": accepted + rows, "counts": counts})


def conventions_text(conventions: Conventions, settings: FileSettings | None) -> str:
    """Note how the cells were read, so that a renewal reads them alike."""
    stated = settings.for_cells.model_dump(exclude_none=True) if settings else {}
    return json.dumps({**conventions, **stated}, sort_keys=True)


def counts_of(
    model: CertifiedModel, data: Encoded, accepted: Bools, is_independent: Bools
) -> dict[str, Ints]:
    """Count the new categories, and each profile's yeses and accepted rows. Last come the rows."""
    data = with_score(data)
    counts = {"new": np.append(data.unseen.sum(axis=0), len(data))}
    if model.profiles:
        counts["all"] = np.append(model.profiles[0].yeses(data), [accepted.sum(), len(data)])
        counts["independent"] = counts["all"]
        if not is_independent.all():
            yeses = model.profiles[-1].yeses(data.take(is_independent))
            totals = [accepted[is_independent].sum(), is_independent.sum()]
            counts["independent"] = np.append(yeses, totals)
    return counts


def read_batches(connection: Connection) -> pd.DataFrame:
    """Give all batches by their number, without their counts.

    `file` numbers the sources. `step` is the day from 1970, or else a number for the file.
    """
    columns = [column for column in batches.c if column is not batches.c.counts]
    rows = connection.execute(select(*columns).order_by(batches.c.number)).all()
    found = pd.DataFrame(rows, columns=[column.name for column in columns]).set_index("number")
    found["file"] = pd.factorize(found["source"])[0]
    days = found["day"].to_numpy(object).astype("datetime64[D]")
    found["step"] = np.where(np.isnat(days), FIRST_FILE + found["file"], days.astype(np.int64))
    return found.astype({"cases": int, "accepted": int, "sample_rate": float, "is_sorted": bool})


def read_counts(connection: Connection, model_id: str) -> dict[int, dict[str, Ints]]:
    query = select(batches.c.number, batches.c.counts).where(
        batches.c.model_id == model_id, batches.c.counts.is_not(None)
    )
    return {
        number: {name: np.array(own, np.int64) for name, own in counts.items()}
        for number, counts in connection.execute(query)
    }
