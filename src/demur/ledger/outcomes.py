"""Outcomes are entered and never changed: a correction is a later one."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Select, func, select

from demur.ledger.bulk import insert, lookup, next_number, now
from demur.ledger.schema import WITH_OUTCOMES, classes, decisions, outcomes
from demur.tables.parsing.labels import Levels
from demur.tables.parsing.spelling import BLANKS, fold, tidy

CLASS = "class"
WITHDRAWN = "withdrawn"

_CONTENT = ["kind", "outcome", "observed"]
_STORED = outcomes.c["number", "decision", "kind", "outcome", "observed", "given_at"]


def known_classes(connection: Connection) -> list[str]:
    """Give those of all the ledger's models, and any that a user added, oldest first."""
    return list(connection.scalars(select(classes.c.name).order_by(classes.c.number)))


def add_classes(connection: Connection, names: Iterable[str]) -> None:
    known = known_classes(connection)
    if new := [name for name in dict.fromkeys(names) if name not in known]:
        rows = [{"number": number, "name": name} for number, name in enumerate(new, len(known) + 1)]
        connection.execute(classes.insert(), rows)


def add_new_classes(connection: Connection, names: Iterable[str]) -> None:
    """Add those that a person wrote, unless they are blank or another spelling of a known one."""
    known = known_classes(connection)
    levels = Levels(known)
    for name in names:
        if levels.code(name) < 0 and fold(name) not in BLANKS:
            known.append(tidy(name))
            levels = Levels(known)
    add_classes(connection, known)


def enter_outcomes(
    connection: Connection, new: pd.DataFrame, file: str | None = None, browser: str | None = None
) -> Counter[str]:
    """Enter rows of `decision`, `kind`, `outcome`, `observed`, `given_by` and `given_at`.

    The last for a decision counts, unless its date is before that of the one on record. What a
    `file` said before is not entered again, so an unchanged file never undoes a correction.
    """
    given = len(new)
    new = new.sort_values("given_at", kind="stable")
    new = new.drop_duplicates(["decision", "kind", "outcome"], keep="last")
    last = new.drop_duplicates("decision", keep="last").set_index("decision")
    standing = _latest(connection, select(*_STORED).select_from(WITH_OUTCOMES), last.index)
    said = standing
    if file is not None:
        said = _latest(
            connection, select(*_STORED).join(decisions).where(outcomes.c.file == file), last.index
        )
    # An observed outcome stays one when a person confirms it.
    last["observed"] |= _agree(last, standing, ["kind", "outcome"]) & standing["observed"].eq(True)
    is_entered = ~_agree(last, said, _CONTENT)
    is_outdated = is_entered & _is_before(last["given_at"], standing["given_at"])
    counting = last[is_entered & ~is_outdated].reset_index()
    is_last = ~new.duplicated("decision", keep="last")
    is_history = new["decision"].isin(last.index[is_entered]) & ~is_last
    history = pd.concat([new[is_history], last[is_outdated].reset_index()])
    _insert(connection, history, file, browser)
    _let_count(connection, _insert(connection, counting, file, browser))

    had_one = standing["kind"].notna() & (standing["kind"] != WITHDRAWN)
    is_changed = is_entered & ~is_outdated & ~_agree(last, standing, ["kind", "outcome"])
    counts = Counter(
        added=int((is_changed & ~had_one).sum()),
        corrected=int((is_changed & had_one).sum() + is_history.sum()),
        outdated=int(is_outdated.sum()),
    )
    counts["repeated"] = given - counts.total()
    return counts


def _latest(connection: Connection, query: Select[Any], numbers: pd.Index) -> pd.DataFrame:
    query = query.where(outcomes.c.number.is_not(None))
    rows = []
    if next_number(connection, outcomes) > 1:
        rows = sorted(map(tuple, lookup(connection, query, decisions.c.number, numbers.tolist())))
    found = pd.DataFrame(rows, columns=_STORED.keys(), dtype=object)
    found = found.astype({"decision": int, "given_at": "datetime64[us]"})
    return found.drop_duplicates("decision", keep="last").set_index("decision").reindex(numbers)


def _agree(one: pd.DataFrame, other: pd.DataFrame, names: list[str]) -> pd.Series:
    first, second = (frame[names].astype(object).fillna("") for frame in (one, other))
    return (first == second).all(axis=1)


def _is_before(times: pd.Series, others: pd.Series) -> pd.Series:
    """A day without its hour is not before any hour of that day."""
    return times < others.mask(times == times.dt.floor("D"), others.dt.floor("D"))


def _insert(
    connection: Connection, rows: pd.DataFrame, file: str | None, browser: str | None
) -> int:
    """Give the first row's number."""
    first = next_number(connection, outcomes)
    columns = {
        "number": first + np.arange(len(rows)),
        "decision": rows["decision"].to_numpy(np.int64),
        "kind": rows["kind"].to_numpy(object),
        "outcome": rows["outcome"].to_numpy(object, na_value=None),
        "observed": rows["observed"].to_numpy(bool),
        "given_by": rows["given_by"].to_numpy(object),
        "given_at": rows["given_at"].to_numpy("datetime64[us]"),
        "recorded_at": now(),
        "file": file,
        "browser": browser,
    }
    insert(connection, outcomes, len(rows), columns)
    return first


def _let_count(connection: Connection, first: int) -> None:
    """Let the outcomes from this number on be their decisions' latest."""
    own = select(outcomes.c.decision).where(outcomes.c.number >= first)
    latest = select(func.max(outcomes.c.number)).where(outcomes.c.decision == decisions.c.number)
    settling = decisions.update().where(decisions.c.number.in_(own))
    connection.execute(settling.values(latest_outcome=latest.scalar_subquery(), waiting=False))
