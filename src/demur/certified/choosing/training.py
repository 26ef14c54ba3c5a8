"""The rows outside the hold-out: all that choosing and fitting may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split, make_splits
from demur.tables.frames import Layout
from demur.tables.given import Given, as_distributions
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
    seed: int

    @classmethod
    def of(
        cls,
        cells: pd.DataFrame,
        labels: Labels,
        classes: Sequence[str],
        settings: TableSettings,
        seed: int,
        caller: Layout | None = None,
    ) -> "Training":
        table = Features.parse(cells, classes, settings, caller, private=labels.y)
        if not table.schema.features:
            kinds = ", ".join(sorted({column.kind for column in table.schema.columns}))
            raise InputError(
                f"No column can serve as a feature: in the {len(cells):,} sample(s) outside the "
                f"hold-out, each is of the kind {kinds}."
            )
        trained = np.arange(labels.n_classes) if labels.pretrained else np.unique(labels.y)
        names = None if labels.names is None else labels.names[trained]
        y = np.searchsorted(trained, labels.y)
        if table.given is not None:
            table = replace(table, given=as_distributions(table.given[:, trained]))
        return cls(table, replace(labels, y=y, n_classes=len(trained), names=names), trained, seed)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def schema(self) -> Schema:
        return self.table.schema

    @property
    def source(self) -> Given | None:
        return self.table.source

    def take(self, rows: Ints) -> "Training":
        return replace(self, table=self.table.take(rows), labels=self.labels.take(rows))

    def encoder(self) -> Preprocessor:
        """Fitted on these rows. It stores no category or word that only a row or two had."""
        return self.table.preprocessor()

    def encoded(self, preprocessor: Preprocessor) -> Encoded:
        return self.table.encoded(preprocessor)

    def splits(self) -> list[Split]:
        try:
            return make_splits(self.labels, FOLDS, self.seed)
        except InputError:
            # So few groups or times leave no hold-out either. A model is still due, uncertified.
            return make_splits(Labels(self.labels.y, self.labels.n_classes), FOLDS, self.seed)
