"""The preprocessor is the one fitted way from cells to numbers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError
from demur.settings.sources import Source
from demur.settings.table import FileSettings, TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded, Origin
from demur.tables.encoding.encoder import Encoder, is_numeric, typed_frame
from demur.tables.encoding.text.model import TextModel
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.folds import Labels
from demur.tables.frames import Layout, Table
from demur.tables.given import Given
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells, with_notices_logged
from demur.tables.parsing.case import Framed, Rows, as_frame
from demur.tables.parsing.columns import Column, Kind
from demur.tables.parsing.conventions import Conventions
from demur.tables.parsing.schema import Parsed, Schema
from demur.tables.parsing.settling import may_be_ambiguous, settled
from demur.tables.parsing.spelling import Distinct
from demur.tables.privacy import FEWEST_ROWS, without_rare_levels

_FEWEST_TEXTS = 20
_TELLING = 0.1  # of the log loss


@stored("preprocessor")
@dataclass(frozen=True)
class Preprocessor:
    schema: Schema
    encoder: Encoder
    given: Given | None
    caller: Layout | None = None
    """This is the layout of a table that came through Python. A file has none."""
    others: tuple[Column, ...] = ()
    """The model reads these beside its features, so a file settles their conventions too."""

    @cached_property
    def all_read(self) -> Schema:
        names = {column.name for column in self.others}
        return Schema((*(c for c in self.schema.columns if c.name not in names), *self.others))

    @cached_property
    def layout(self) -> Layout:
        return self.caller or Layout.named(tuple(column.name for column in self.schema.columns))

    @property
    def columns(self) -> tuple[str, ...]:
        """Name the columns that a table to be decided must have."""
        return self.schema.features + (self.given.schema.features if self.given else ())

    @property
    def telling_texts(self) -> tuple[str, ...]:
        """Give the columns of free text that tell much about the classes."""
        parts = zip(self.schema.features, self.encoder.parts, strict=True)
        return tuple(n for n, p in parts if isinstance(p, TextModel) and p.explained >= _TELLING)

    def chunks(
        self, table: Source, settings: FileSettings, is_ordered: bool = False
    ) -> Iterator[RawTable]:
        """Read a file in constant memory. What the reader skipped or assumed is logged."""
        expected = [column.name for column in self.all_read.columns]
        read = partial(iter_cells, table, settings, expected, is_ordered=is_ordered)
        return with_notices_logged(self.settled_chunks(read, settings))

    def settled_chunks(
        self, read: Callable[[], Iterator[RawTable]], settings: FileSettings
    ) -> Iterator[RawTable]:
        """Give every chunk that has ambiguous values the conventions of its whole file.

        Only then is the file `read` a second time, and only if it has several chunks.
        """
        chunks = read()
        head = deque(islice(chunks, 2))
        is_whole = len(head) == 1
        conventions = None
        for chunk in chain((head.popleft() for _ in range(len(head))), chunks):
            is_open = conventions is None and chunk.conventions is not None
            if is_open and may_be_ambiguous(self.all_read, chunk.cells, settings):
                parts = (
                    (each.cells, each.conventions) for each in ([chunk] if is_whole else read())
                )
                conventions = settled(self.all_read, parts, settings)
            yield chunk if conventions is None else replace(chunk, conventions=conventions)

    def conventions_in(self, cells: pd.DataFrame, noted: Conventions | None) -> Conventions | None:
        """Settle a file that is held whole, and that this preprocessor did not learn from."""
        if noted is None:
            return None
        return settled(self.all_read, [(cells, noted)], FileSettings())

    def whole(self, table: Source, settings: FileSettings) -> RawTable:
        return RawTable.whole(list(self.chunks(table, settings, is_ordered=True)))

    def transform(
        self,
        cells: Rows,
        settings: FileSettings | None = None,
        conventions: Conventions | None = None,
    ) -> tuple[Encoded, np.ndarray]:
        """Parse and encode the rows. Also tell for each why a value is unread, if one is."""
        parsed = self.schema.parse(cells, settings, conventions)
        given = self.given.read(as_frame(cells)) if self.given else None
        return self.encode(parsed, cells if self.caller else parsed, given), parsed.problems

    def encode(
        self, features: Table | Parsed, shown: Table | Framed, given: Floats | None = None
    ) -> Encoded:
        """Encode features that have their types, as those of a plain estimator are taken to.

        An outside estimator is `shown` the caller's cells, or a file's typed features.
        """
        data = self.encoder.transform(features)
        return replace(data, origin=Origin(shown, *self._shown, np.arange(len(data))), given=given)

    @cached_property
    def _shown(self) -> tuple[Layout, Ints]:
        """Give the layout that an outside estimator sees, and the features' positions in it."""
        features = self.schema.features
        layout = self.caller or Layout(features, len(features))
        used = set(features)
        return layout, np.flatnonzero([name in used for name in layout.names])


@dataclass(frozen=True)
class Features:
    """These are past rows, typed once, so that each training part of them can fit its own
    preprocessor.
    """

    schema: Schema
    typed: Table
    cells: Table | None
    """The caller's cells are kept for an outside estimator. A file's are not."""
    caller: Layout | None = None
    source: Given | None = None
    given: Floats | None = None
    records: Ints | None = None
    """Where rare categories and words are not to be stored, this is a number that copies share."""
    sentences: SentenceEncoder | None = None

    @classmethod
    def parse(
        cls,
        cases: Dataset,
        settings: TableSettings,
        rows: Ints | slice = slice(None),
        caller: Layout | None = None,
        records: Ints | None = None,
        sentences: SentenceEncoder | None = None,
    ) -> "Features":
        cells = cases.cells.iloc[rows]
        schema = cases.schema(settings, cells)
        if records is not None:
            schema = without_rare_levels(schema, _once_each(cells, records))
        source = Given.of(cells, schema, list(map(str, cases.classes)))
        given = None if source is None else source.read(cells)
        typed = schema.parse(cells, settings, cases.conventions).features
        if sentences:
            check_has_text(schema)
            for name in schema.text:
                sentences.remember(typed[name])
        kept = cells if caller else None
        return cls(schema, typed, kept, caller, source, given, records, sentences)

    @classmethod
    def as_typed(cls, cells: Table, caller: Layout | None = None) -> "Features":
        """Take every column as the type that it has. Only whether words are free text
        is inferred.
        """
        caller = caller or Layout.of(cells)
        typed = caller.arranged(cells)
        if is_numeric(typed):
            kinds: list[Kind] = ["number"] * len(caller.names)
        else:
            kinds = [_kind_by_type(column) for _, column in typed_frame(typed).items()]
        columns = (Column(name, kind, "") for name, kind in zip(caller.names, kinds, strict=True))
        return cls(Schema(tuple(columns)), typed, cells, caller)

    def take(self, rows: Ints) -> "Features":
        parts = {name: getattr(self, name) for name in ("typed", "cells", "given", "records")}
        taken = {name: part.take(rows, axis=0) for name, part in parts.items() if part is not None}
        return replace(self, **taken)

    def fit(self, labels: Labels, train: Ints | None = None) -> tuple[Preprocessor, Encoded]:
        """Give the preprocessor of the `train` rows or else of all, and all rows encoded by it.

        The text of a training row is answered by a model that never saw that row.
        """
        rows = slice(None) if train is None else train
        part = self if train is None else replace(self, cells=None).take(train)
        typed = part.typed
        fewest_rows = 1
        if part.records is not None:
            typed = _once_each(typed, part.records)
            fewest_rows = FEWEST_ROWS
        pa.default_memory_pool().release_unused()  # of the cells that were typed
        texts = part._learn_texts(labels.take(rows))
        encoder = Encoder.fit(typed, fewest_rows, {n: model for n, (model, _) in texts.items()})
        preprocessor = Preprocessor(self.schema, encoder, self.source, self.caller)
        shown = self.typed if self.cells is None else self.cells
        data = preprocessor.encode(_blanked(self.typed, rows, texts), shown, self.given)
        for columns, (_, out_of_fold) in zip(data.texts, texts.values(), strict=True):
            data.values[rows, columns[0] : columns[-1] + 1] = out_of_fold
        return preprocessor, data

    def _learn_texts(self, labels: Labels) -> dict[int, tuple[TextModel, Floats]]:
        if not self.schema.text:
            return {}
        from demur.tables.encoding.text.learning import learn_text  # which loads Numba

        typed = typed_frame(self.typed)
        text = self.schema.text
        return {
            n: learn_text(typed.iloc[:, n], labels, self.records, self.sentences)
            for n, name in enumerate(self.schema.features)
            if name in text
        }


def check_has_text(schema: Schema) -> None:
    if not schema.text:
        raise InputError(
            "An encoder reads free text, but no column was taken for that. Leave out 'encoder', "
            "or name the column under 'text' (--text)."
        )


def _blanked(table: Table, rows: Ints | slice, columns: Iterable[int]) -> Table:
    """Leave out the texts that already have their answers, and so need no encoding."""
    is_answered = np.zeros(len(table), bool)
    is_answered[rows] = True
    for column in columns:
        table = typed_frame(table)
        table.isetitem(column, table.iloc[:, column].mask(is_answered))
    return table


def _once_each(table: pd.DataFrame, records: Ints) -> pd.DataFrame:
    is_copy = pd.Index(records).duplicated()
    return table[~is_copy] if is_copy.any() else table


def _kind_by_type(column: pd.Series) -> Kind:
    if column.dtype.kind in "iufmM":
        return "date" if column.dtype.kind == "M" else "number"
    is_words = pd.api.types.infer_dtype(column.dropna()) == "string"
    if is_words and len(Distinct.of(column).texts) >= _FEWEST_TEXTS:
        with suppress(InputError):  # numbers or dates that read two ways, and so no text
            if Schema.infer(column.to_frame("words")).text:
                return "text"
    return "category"
