"""Decided files are taken in, and so are plain cases that are decided only to be audited."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur._core.arrays import Bools, Hashes
from demur.classifiers.fitted.given import with_score
from demur.errors import InputError
from demur.evidence.sampling import NATURAL
from demur.ledger.batches import DECIDED_FILE, PLAIN_CASES, REVIEW_SHEET, Batch, conventions_text
from demur.ledger.cells import as_json
from demur.ledger.columns import (
    case_columns,
    case_contents,
    column_named,
    id_column,
)
from demur.ledger.decisions import NewDecisions, enter
from demur.ledger.ids import DECISION_ID_FORM, decision_ids, lasting_ids, sample_draws
from demur.ledger.importing.inputs import ImportOptions, InputTable, as_moments, decision_id_column
from demur.ledger.importing.outcomes import OutcomeImport
from demur.ledger.importing.written import Written
from demur.ledger.models import note_model
from demur.ledger.returning import Passage
from demur.ledger.schema import batches
from demur.model.predictor import CertifiedModel
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import decision_columns
from demur.tables.parsing.spelling import MISSING, find_column
from demur.tables.records import name_hashes, salted

_OUTCOMES = "outcomes"
_ORDER = DECIDED_FILE, REVIEW_SHEET, _OUTCOMES, PLAIN_CASES


def add_decided(
    connection: Connection,
    model: CertifiedModel,
    inputs: Sequence[InputTable],
    options: ImportOptions,
    keeps_cells: bool = True,
) -> Counter[str]:
    """Give the counts of what was new, repeated and corrected.

    A sheet beside decided files only brings outcomes, since its cells may have been rounded.
    """
    outcomes = OutcomeImport.for_model(connection, options, model)
    origins = [_origin_of(input_table, model, options) for input_table in inputs]
    counts: Counter[str] = Counter()
    for origin, input_table in sorted(
        zip(origins, inputs, strict=True), key=lambda pair: _ORDER.index(pair[0])
    ):
        with input_table.naming():
            if origin == _OUTCOMES or (origin == REVIEW_SHEET and DECIDED_FILE in origins):
                counts += outcomes.add_file(
                    input_table, model.certificate.provenance.reading.for_cells
                )
                continue
            if origin == PLAIN_CASES:
                _check_has_no_decisions(connection)
            counts += _FileImport(
                connection, model, input_table, origin, outcomes, keeps_cells
            ).run()
    return counts


def _origin_of(input_table: InputTable, model: CertifiedModel, options: ImportOptions) -> str:
    cells = input_table.head(options.settings, model.columns)
    if names := decision_columns(list(cells)):
        return REVIEW_SHEET if "likeliest_answers" in names else DECIDED_FILE
    return PLAIN_CASES if decision_id_column(cells) is None else _OUTCOMES


def _check_has_no_decisions(connection: Connection) -> None:
    if connection.scalar(select(batches.c.number).where(batches.c.origin != PLAIN_CASES).limit(1)):
        raise InputError(
            "It has none of the columns that predict adds, so it cannot count beside real "
            "decisions. If it holds their outcomes, name it under --outcomes."
        )


@dataclass
class _FileImport:
    connection: Connection
    model: CertifiedModel
    input_table: InputTable
    origin: str
    outcomes: OutcomeImport
    keeps_cells: bool
    _twins: pd.Series = field(default_factory=lambda: pd.Series([], pd.Index([], np.uint64), int))
    """This counts the nameless rows so far, by their hash."""

    @property
    def options(self) -> ImportOptions:
        return self.outcomes.options

    def run(self) -> Counter[str]:
        settings = self.options.settings
        preprocessor = self.model.preprocessor
        expected = [column.name for column in preprocessor.schema.columns]
        read = partial(self.input_table.chunks, settings, expected)
        counts: Counter[str] = Counter()
        given = []
        for chunk in preprocessor.settled_chunks(read, settings):
            column = column_named(chunk.cells, self.outcomes.target)
            if column is None:
                column = pd.Series("", chunk.cells.index, "str")
            outcomes = self.outcomes.read(self.input_table, chunk, column)
            if self.origin != PLAIN_CASES:
                chunk = Written.rows_of(self.input_table, chunk, outcomes.index, self.model)
            if len(chunk):
                numbers, is_new = self._enter(chunk)
                counts += Counter(rows=len(chunk), repeated_decisions=int((~is_new).sum()))
                given.append(outcomes.assign(decision=numbers[outcomes.index]))
        if given:
            entered = self.outcomes.enter(self.input_table, pd.concat(given))
            counts += Counter(corrected=entered["corrected"], outdated=entered["outdated"])
        return counts

    def _enter(self, chunk: RawTable) -> tuple[pd.Series, Bools]:
        """Give each row's decision by its line, and whether it is new."""
        model = self.model
        cells = chunk.cells
        settings = self.options.settings
        conventions = chunk.conventions or {}
        written = Written.of(self.input_table, chunk, model, settings)
        named = id_column(model, cells, self.options.id)
        names = np.full(len(cells), None) if named is None else self.input_table.case_ids(named)
        contents = case_contents(model, cells, settings, conventions)
        decided_at, positions, time_column = self._times(chunk)
        ids = self._ids(cells, written.model_ids, names, contents, decided_at)
        draws = sample_draws(ids, model.certificate.provenance.seed)
        in_sample = np.where(written.accepted, written.spot_checks, draws < written.rates)
        units = self._units(cells, names, contents)
        others = {**written.columns, "position": positions}
        if self.keeps_cells:
            others["cells"] = as_json(cells[case_columns(model, cells)])
        is_undated = np.isnat(decided_at) & np.isnan(positions)
        is_sorted = bool(is_undated.any()) and (
            not self.input_table.has_order or self._is_sorted(cells, written)
        )

        routed = model.judge(cells, settings, conventions).routed if model.cascade else None
        numbers = np.zeros(len(cells), np.int64)
        is_new = np.zeros(len(cells), bool)
        kinds = pd.DataFrame({"model_id": written.model_ids, "rate": written.rates})
        for (model_id, rate), rows in kinds.groupby(list(kinds), sort=False).indices.items():
            note_model(self.connection, model_id)
            batch = Batch(
                model_id,
                self.origin,
                self.input_table.name,
                float(rate),
                None if named is None else str(named.name),
                conventions_text(conventions, settings),
                time_column,
                is_sorted,
            )
            judged = None
            if written.data and model_id == model.model_id and self.origin != REVIEW_SHEET:
                judged = model, written.data.take(rows)
            new = NewDecisions(
                batch,
                ids[rows],
                names[rows],
                contents[rows],
                units[rows],
                decided_at[rows],
                written.accepted[rows],
                in_sample[rows],
                {name: values[rows] for name, values in others.items()},
                judged,
                Passage(routed.answered[rows]) if routed and "reason_code" in others else None,
            )
            entered = enter(self.connection, new)
            numbers[rows] = entered.numbers
            is_new[rows] = entered.is_new
        return pd.Series(numbers, cells.index), is_new

    def _times(self, chunk: RawTable) -> tuple[np.ndarray, np.ndarray, str | None]:
        """Give the dates, the plain numbers that stand in for dates, and any column of times."""
        cells = chunk.cells
        settings = self.options.settings
        seconds = np.full(len(cells), np.nan)
        positions = seconds
        dates = column_named(cells, "demur_decided_at", "decided_at")
        if dates is not None:
            seconds = self.input_table.times(chunk, dates, settings)[0]
        elif self.options.time:
            find_column(self.options.time, cells, "time")
        column = column_named(cells, self.options.time, self.model.certificate.provenance.time)
        if column is not None and np.isnan(seconds).any():
            times, are_dates = self.input_table.times(chunk, column, settings, may_count=True)
            if are_dates:
                seconds = np.where(np.isnan(seconds), times, seconds)
            else:
                positions = times
        return as_moments(seconds), positions, None if column is None else str(column.name)

    def _ids(
        self,
        cells: pd.DataFrame,
        model_ids: np.ndarray,
        names: np.ndarray,
        contents: Hashes,
        decided_at: np.ndarray,
    ) -> np.ndarray:
        """A row that has no name of any kind is known again by its file, date and contents."""
        if (written := decision_id_column(cells)) is not None:
            faulty = written[~written.str.match(DECISION_ID_FORM)]
            self.input_table.refuse(faulty, "Some decision ids are not Demur's", "Restore them.")
            return written.to_numpy(object)
        ids = np.empty(len(cells), object)
        is_named = pd.notna(names)
        ids[is_named] = lasting_ids(model_ids[is_named], names[is_named], contents[is_named])
        keys = pd.Series((contents + salted(decided_at.view(np.uint64), "time"))[~is_named])
        earlier = keys.groupby(keys).cumcount() + self._twins.reindex(keys, fill_value=0).to_numpy()
        self._twins = self._twins.add(keys.value_counts(), fill_value=0).astype(int)
        numbered = keys.to_numpy() + salted(earlier.to_numpy(np.uint64), "twin")
        ids[~is_named] = decision_ids(self.input_table.token, numbered)
        return ids

    def _units(self, cells: pd.DataFrame, names: np.ndarray, contents: Hashes) -> Hashes:
        """Identical rows without a name may be copies, as in an export that a join has swollen."""
        provenance = self.model.certificate.provenance
        if provenance.group:
            groups = column_named(cells, provenance.group)
            return np.zeros(len(cells), np.uint64) if groups is None else name_hashes(groups)
        return contents * (pd.isna(names) & (provenance.repeats != NATURAL))

    def _is_sorted(self, cells: pd.DataFrame, written: Written) -> bool:
        """Tell whether the rows are sorted by anything, so that the last are not the latest."""
        asked = {column for profile in self.model.profiles[:1] for column in profile.columns}
        values = with_score(written.data).values if written.data else None
        columns = [] if values is None else [values[:, column] for column in asked]
        columns += [written.columns["reliability"], pd.factorize(written.columns["prediction"])[0]]
        if (outcomes := column_named(cells, self.outcomes.target)) is not None:
            codes = self.outcomes.codes(outcomes)
            columns.append(codes[codes != MISSING])
        return any(map(_is_sorted, columns))


def _is_sorted(values: np.ndarray) -> bool:
    """Tell whether the values rise, fall or stand in blocks, which no order of arrival does."""
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    distinct = len(pd.unique(values))
    are_blocks = np.count_nonzero(steps) == distinct - 1 and distinct <= len(values) / 4
    return distinct > 1 and bool(are_blocks or (steps >= 0).all() or (steps <= 0).all())
