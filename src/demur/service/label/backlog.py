"""A backlog is a table to be labelled. Its copies are gathered into records."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.ledger.cells import as_json
from demur.ledger.columns import column_named
from demur.service.label.copies import records_of
from demur.settings.label import LabelSettings
from demur.settings.table import TableSettings
from demur.tables.decided import Decided
from demur.tables.frames import without_sparse_rows
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import added_columns
from demur.tables.parsing.answers import Answers, numbers_in
from demur.tables.parsing.classes import find_classes
from demur.tables.parsing.conventions import conventions_of
from demur.tables.parsing.free_form import free_answers_and_scores
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import as_text, find_column
from demur.tables.parsing.verdicts import named_verdicts, spellings_in
from demur.tables.preprocessor import Features


@dataclass(frozen=True)
class Backlog:
    table: RawTable
    """This has neither the target nor any column that Demur added."""
    settings: TableSettings
    known: pd.Series
    """These are the labels that people gave before, as text, with "" for none."""
    schema: Schema
    records: Ints
    """Each row has the number of its record."""
    spellings: dict[str, str]
    """This tells how the table wrote each verdict that it came with."""

    @classmethod
    def of(cls, table: RawTable, settings: TableSettings, promise: LabelSettings) -> "Backlog":
        cells = table.cells.rename(columns=str).reset_index(drop=True)
        conventions = conventions_of(cells, table.conventions)
        target = column_named(cells, settings.target)
        known = pd.Series("", cells.index, "str") if target is None else as_text(target)
        if decided := Decided.of(cells, conventions):
            known = known.mask(decided.unchecked, "")
        spellings = {}
        if settings.verdict:
            spellings = spellings_in(known)
            known = named_verdicts(known.rename(settings.target))
        dropped = [*added_columns(list(cells), ()), *([] if target is None else [target.name])]
        cells = cells.drop(columns=dropped)
        named = {"given": [find_column(name, cells, "given") for name in settings.given]}
        named["ignore"] = [find_column(name, cells, "ignore") for name in settings.ignore]
        id = settings.id and find_column(settings.id, cells, "id")
        settings = settings.model_copy(update=named | {"id": id})
        read = cells.drop(columns=list({*settings.ignore, *filter(None, [id])}))
        if read.empty:
            raise InputError("The table has no row, or no column to learn from.")
        schema = Schema.infer(without_sparse_rows(read), settings, conventions)
        if not schema.features and not settings.given:
            raise InputError("No column can be learnt from. Name any free text under --text.")
        records = np.arange(len(cells))
        if promise.repeats == "auto":
            records = records_of(cells, known, schema, settings)
        return cls(RawTable(cells, conventions), settings, known, schema, records, spellings)

    @cached_property
    def first_rows(self) -> Ints:
        return np.unique(self.records, return_index=True)[1]

    @cached_property
    def weights(self) -> Ints:
        return np.bincount(self.records)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Give a row for each record."""
        return self.table.cells.iloc[self.first_rows].reset_index(drop=True)

    @cached_property
    def features(self) -> Features:
        parsed = self.schema.parse(self.cells, self.settings, self.table.conventions)
        return Features(self.schema, parsed.features, None)

    @cached_property
    def checksum(self) -> str:
        rows = as_json(self.table.cells) + self.known.to_numpy(object)
        return hashlib.sha256("\n".join(rows).encode()).hexdigest()

    def shown(self, records: Ints) -> pd.DataFrame:
        """A reviewer does not see the given answers, unless to give a verdict on one."""
        hidden = [name for name in self.settings.given if name != self.judged]
        return self.cells.iloc[records].drop(columns=hidden)

    @cached_property
    def judged(self) -> str | None:
        """Where the labels are verdicts, give the column of the answers that they are about."""
        if not self.settings.verdict:
            return None
        return free_answers_and_scores(self.cells[list(self.schema.free_form)])[0][0]

    @cached_property
    def known_classes(self) -> tuple[str, ...]:
        return find_classes(self.known.rename(self.settings.target), True, [])

    @cached_property
    def given_answers(self) -> pd.Series | None:
        """Give the first given column that holds no score, if its answers are classes."""
        if self.settings.verdict:
            return None
        columns = (self.table.cells[name] for name in self.settings.given)
        return next((c for c in columns if not (numbers_in(c).values % 1 > 0).any()), None)

    @property
    def given_classes(self) -> list[str]:
        """An answer that comes only once is taken for a slip, and its row goes to a person."""
        if self.given_answers is None:
            return []
        counts = as_text(self.given_answers).value_counts()
        return sorted(Answers.distinct(counts.index[counts > 1]))
