"""A scheduled run needs to know whether anything has happened in a ledger since the last."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import func, select

from demur.ledger.database import Database
from demur.ledger.schema import batches, outcomes, promotions


def state_of(location: str, files: Sequence[str]) -> list[int]:
    """Give numbers that grow with each decision, outcome and promotion.

    The run itself takes in the `files` and may put the first model in force, so those do not count.
    """
    own = [str(Path(file).resolve()) for file in files]
    queries = (
        select(func.sum(batches.c.cases)).where(batches.c.source.not_in(own)),
        select(func.max(outcomes.c.number)).where(func.coalesce(outcomes.c.file, "").not_in(own)),
        select(func.max(promotions.c.number)).where(promotions.c.number > 1),
    )
    with closing(Database(location, create=True)) as database, database.reading() as connection:
        return [int(connection.scalar(query) or 0) for query in queries]
