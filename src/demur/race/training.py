"""The training rows lie outside the hold-out, and are all that choosing and fitting may see."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur.errors import InputError, counted
from demur.evidence.sampling import NATURAL, Sampling
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.folds import Labels, Split, make_splits
from demur.tables.frames import Layout
from demur.tables.parsing.schema import Schema
from demur.tables.preprocessor import Features, Preprocessor

FOLDS = 5


@dataclass(frozen=True)
class Training:
    table: Features
    labels: Labels
    """Coded by position in `trained`, so that a class seen only in the hold-out changes nothing."""
    trained: Ints
    """The table's classes that occur here."""
    rows: Ints
    """These are the rows' positions among the cases."""
    sampling: Sampling

    @classmethod
    def of(
        cls,
        cases: Dataset,
        rows: Ints,
        sampling: Sampling,
        settings: Any,
        caller: Layout | None,
        sentences: SentenceEncoder | None = None,
    ) -> "Training":
        labels = cases.labels.take(rows)
        sampling = sampling.take(rows)
        records = np.arange(len(rows)) if sampling.repeats == NATURAL else sampling.records
        table = Features.parse(cases, settings, rows, caller, records, sentences)
        if not table.schema.features and table.source is None:
            kinds = ", ".join(sorted({column.kind for column in table.schema.columns}))
            raise InputError(
                f"No column can serve as a feature: in the {counted(len(rows), 'sample')} outside "
                f"the hold-out, each is of the kind {kinds}."
            )
        answers_any = labels.pretrained or table.source is not None
        trained = np.arange(labels.n_classes) if answers_any else np.unique(labels.y)
        names = None if labels.names is None else labels.names[trained]
        y = np.searchsorted(trained, labels.y)
        labels = replace(labels, y=y, n_classes=len(trained), names=names)
        return cls(table, labels, trained, rows, sampling)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def schema(self) -> Schema:
        return self.table.schema

    @property
    def seed(self) -> int:
        return self.sampling.seed

    def take(self, rows: Ints) -> "Training":
        table = self.table.take(rows)
        labels = self.labels.take(rows)
        return Training(table, labels, self.trained, self.rows[rows], self.sampling.take(rows))

    def fit(self, train: Ints | None = None) -> tuple[Preprocessor, Encoded]:
        """The preprocessor of the `train` rows or else of all, and all rows encoded by it.

        It stores no category or word that only a row or two had.
        """
        return self.table.fit(self.labels, train)

    def splits(self, folds: int = FOLDS) -> list[Split]:
        """As with the hold-out, no copy of a tested record trains."""
        try:
            splits = make_splits(self.labels, folds, self.seed)
        except InputError:
            # So few groups or times leave no hold-out either. A model is still due, uncertified.
            splits = make_splits(Labels(self.labels.y, self.labels.n_classes), folds, self.seed)
        apart = [(self.sampling.may_train(train, test), test) for train, test in splits]
        return [split for split in apart if len(split[0])] or splits
