"""Outcomes are matched to the decisions and classes on record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur._core.arrays import Ints
from demur.errors import InputError, did_you_mean
from demur.ledger.bulk import lookup
from demur.ledger.columns import OTHER_ANSWERS, column_named, outcome_column
from demur.ledger.importing.inputs import ImportOptions, InputTable, as_moments, decision_id_column
from demur.ledger.models import user_name
from demur.ledger.outcomes import (
    CLASS,
    add_new_classes,
    enter_outcomes,
    known_classes,
)
from demur.ledger.schema import batches, decisions
from demur.model.predictor import CertifiedModel
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN, as_text, find_column, tidy
from demur.tables.parsing.verdicts import (
    HOW_TO_WRITE,
    VERDICTS,
    check_is_unambiguous,
    match_verdicts,
)


def add_outcomes(
    connection: Connection,
    model: CertifiedModel,
    inputs: Sequence[InputTable],
    options: ImportOptions,
) -> Counter[str]:
    """Give the counts of those `added`, `corrected`, `repeated`, `outdated` and `unmatched`."""
    importing = OutcomeImport.for_model(connection, options, model)
    counts: Counter[str] = Counter()
    for input_table in inputs:
        with input_table.naming():
            counts += importing.add_file(input_table, model.certificate.provenance.reading)
    return counts


@dataclass(frozen=True)
class OutcomeImport:
    connection: Connection
    options: ImportOptions
    target: str
    classes: list[str]
    is_verdict: bool

    @classmethod
    def into(
        cls, connection: Connection, options: ImportOptions, target: str, is_verdict: bool
    ) -> "OutcomeImport":
        if is_verdict and options.new_classes:
            raise InputError("An answer is right or wrong, so there can be no new class.")
        add_new_classes(connection, options.new_classes)
        classes = list(VERDICTS) if is_verdict else known_classes(connection)
        return cls(connection, options, target, classes, is_verdict)

    @classmethod
    def for_model(
        cls, connection: Connection, options: ImportOptions, model: CertifiedModel
    ) -> "OutcomeImport":
        is_verdict = model.certificate.settings.verdict
        return cls.into(connection, options, outcome_column(model), is_verdict)

    def add_file(self, input_table: InputTable, study: FileSettings) -> Counter[str]:
        """Take in a file that names each case by its `decision_id`, or else by its own id."""
        names = [*filter(None, [self.options.id]), self.target, "outcome", "decision_id"]
        parts = []
        for chunk in input_table.chunks(self.options.settings, names, study):
            column = column_named(chunk.cells, self.target, "outcome")
            if column is None:
                column = chunk.cells[find_column(self.target, chunk.cells, "the outcomes")]
            given = self.read(input_table, chunk, column)
            parts.append(self._matched(input_table, chunk.cells.loc[given.index], given))
        rows = pd.concat(parts)
        is_unmatched = rows["decision"] == 0
        if not self.options.skip_unmatched:
            input_table.refuse(
                rows["name"][is_unmatched],
                "Some outcomes belong to no decision in the ledger",
                "Ids must be as they were decided, with their zeros and letter case. If these are "
                "cases that Demur never decided, add --skip-unmatched.",
            )
        return self.enter(input_table, rows[~is_unmatched]) + Counter(
            unmatched=int(is_unmatched.sum())
        )

    def codes(self, column: pd.Series) -> Ints:
        """Give each row's place among the classes and then the other answers."""
        codes = match_classes(column, [*self.classes, *OTHER_ANSWERS])
        if not self.is_verdict:
            return codes
        return np.where(codes >= 0, codes, match_verdicts(column))

    def read(self, input_table: InputTable, chunk: RawTable, column: pd.Series) -> pd.DataFrame:
        """Give the rows that have an outcome, by their lines."""
        codes = self.codes(column)
        unknown = column[codes == UNKNOWN]
        if self.is_verdict:
            fault = f"Some verdicts in {column.name!r} are neither right nor wrong"
            input_table.refuse(unknown, fault, HOW_TO_WRITE)
            check_is_unambiguous(column[codes < len(VERDICTS)])
        elif unknown.size:
            input_table.refuse(
                unknown,
                f"Some outcomes in {column.name!r} are of no known class",
                f"{did_you_mean(str(unknown.iloc[0]), self.classes).strip()} Leave an open case "
                "empty, and name a class that really is new with --new-class.",
            )
        kinds = np.array([*[CLASS] * len(self.classes), *OTHER_ANSWERS.values()], object)
        names = np.array([*self.classes, *[None] * len(OTHER_ANSWERS)], object)
        given = chunk.with_cells(chunk.cells[codes != MISSING])
        codes = codes[codes != MISSING]
        seconds = np.full(len(codes), np.nan)
        if (dates := column_named(given.cells, "checked_at", "checked at")) is not None:
            seconds = input_table.times(given, dates, self.options.settings)[0]
        rows = {"kind": kinds[codes], "outcome": names[codes], "given_at": as_moments(seconds)}
        return pd.DataFrame(rows, given.cells.index).assign(
            observed=self.options.observed, given_by=self._people(given.cells)
        )

    def enter(self, input_table: InputTable, rows: pd.DataFrame) -> Counter[str]:
        return enter_outcomes(self.connection, rows.reset_index(drop=True), input_table.file)

    def _people(self, cells: pd.DataFrame) -> pd.Series | str:
        usual = self.options.given_by or user_name()
        if (column := column_named(cells, "checked_by", "checked by")) is None:
            return usual
        return as_text(column).map(tidy).replace("", usual)

    def _matched(
        self, input_table: InputTable, cells: pd.DataFrame, given: pd.DataFrame
    ) -> pd.DataFrame:
        """Add each row's `name`, and its `decision` or 0. A case that several models decided
        gets a row for each.
        """
        if (ids := decision_id_column(cells)) is not None:
            query = select(*decisions.c["decision_id", "number"])
            found = lookup(self.connection, query, decisions.c.decision_id, ids.unique().tolist())
            return _joined(
                given.assign(name=ids),
                pd.DataFrame(map(tuple, found), columns=["name", "decision"]),
            )
        column = cells[find_column(self._id_column(cells), cells, "the outcomes' id")]
        names = pd.Series(input_table.case_ids(column), cells.index, "str").fillna("")
        query = select(*decisions.c["case_id", "number", "contents"])
        found = lookup(self.connection, query, decisions.c.case_id, names.unique().tolist())
        known = pd.DataFrame(map(tuple, found), columns=["name", "decision", "contents"])
        cases = known.drop_duplicates(["name", "contents"])["name"]
        input_table.refuse(
            names[names.isin(cases[cases.duplicated()])],
            "Some ids were given to several different cases, so their outcomes cannot be placed",
            "Give the outcomes by decision_id, or fill them into the decided files.",
        )
        return _joined(given.assign(name=names), known[["name", "decision"]])

    def _id_column(self, cells: pd.DataFrame) -> str:
        query = select(batches.c.id_column).where(batches.c.id_column.is_not(None)).distinct()
        recorded = sorted(self.connection.scalars(query))
        if not recorded:
            raise InputError(
                "The outcomes have no decision_id, and no decision has an id of its case. Name the "
                "column that identifies a case (--id) where the cases are decided or taken in."
            )
        column = column_named(cells, *recorded)
        return self.options.id or (recorded[0] if column is None else str(column.name))


def _joined(given: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    numbers = known.astype({"name": "str", "decision": "Int64"}).set_index("name")
    return given.join(numbers, on="name").fillna({"decision": 0}).astype({"decision": int})
