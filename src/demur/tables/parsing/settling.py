"""A file is written by one program, so all of it may settle how its ambiguous values are read.

That is done once for the whole file, and each cell is then read alone. The rows of a frame, a
request or a query may come from anywhere and in any company, so they settle nothing.
"""

from collections.abc import Iterable, Iterator

import pandas as pd

from demur.settings.table import FileSettings
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import Conventions, key_for
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import arrow_text, matches
from demur.tables.parsing.values import date_votes, number_votes
from demur.tables.parsing.votes import Votes

# Every ambiguous text matches. Any that is not ASCII does too, as its digits may be of any script.
_SUSPECTS = {
    "number": r"[.,]\d{3}(\D|$)|[^ -~]",
    "date": r"^\D*\d\d?[-/. ]+\d+[-/., ]+\d|[^ -~]",
}


def may_be_ambiguous(schema: Schema, cells: pd.DataFrame, settings: FileSettings) -> bool:
    """Tell quickly whether any of these cells may need settling."""
    return any(_is_suspect(*pair) for pair in _written(schema, cells, settings))


def settled(
    schema: Schema,
    chunks: Iterable[tuple[pd.DataFrame, Conventions | None]],
    settings: FileSettings,
) -> Conventions:
    """Give a file's conventions, with those of each column that the file tells anything about.

    The `chunks` are all of its cells, each with what the reader had noted by then.
    """
    votes: dict[Column, Votes] = {}
    conventions: dict[str, str] = {}
    for cells, noted in chunks:
        conventions = dict(noted or {})
        for column, own in _written(schema, cells, settings):
            counted = _votes(column, own)
            votes[column] = votes[column] + counted if column in votes else counted
    trained = set(map(_trained, schema.columns))
    for column, counted in votes.items():
        elsewhere = conventions.get(column.setting)
        # A column that differed from others in training is not overruled by them.
        if elsewhere and _trained(column) and elsewhere in trained - {_trained(column)}:
            elsewhere = _trained(column)
        expected = _trained(column) if elsewhere is None else elsewhere
        shown = elsewhere if counted.shown() is None else counted.shown(expected)
        if shown is not None:
            conventions.setdefault(key_for(column.setting, column.name), shown)
    return conventions


def settled_by(column: Column, cells: pd.Series, conventions: Conventions) -> Conventions:
    """Let a whole column, of which no training has told, settle its own values."""
    chunk = cells.to_frame(column.name), conventions
    return settled(Schema((column,)), [chunk], FileSettings())


def contradictions(schema: Schema, cells: pd.DataFrame, settings: FileSettings) -> Iterator[str]:
    """Tell of each column whose ambiguous values are read as in training, though its other values
    plainly follow the other convention.
    """
    for column, own in _written(schema, cells, settings):
        if _trained(column) in ("", "ymd") or not _is_suspect(column, own):
            continue
        votes = _votes(column, own)
        if votes.ambiguous and votes.plainly_shown not in ("", _trained(column)):
            yield (
                f"Column {column.name!r} looks written with {column.setting}="
                f"{votes.plainly_shown!r}, but training had {_trained(column)!r}. Set "
                f"{column.setting}, or its values that read two ways may be misread."
            )


def _written(
    schema: Schema, cells: pd.DataFrame, settings: FileSettings
) -> Iterator[tuple[Column, pd.Series]]:
    """Give the columns of numbers or dates that are text, and that no setting settles."""
    for column, own in schema.measures_in(cells):
        if own.dtype.kind == "O" and not getattr(settings, column.setting):
            yield column, own


def _is_suspect(column: Column, cells: pd.Series) -> bool:
    return matches(arrow_text(cells), _SUSPECTS[column.kind]).any().item()


def _votes(column: Column, cells: pd.Series) -> Votes:
    return number_votes(cells) if column.kind == "number" else date_votes(cells)


def _trained(column: Column) -> str:
    return column.convention[:1] if column.kind == "number" else column.convention
