"""The rows outside the hold-out: all that choosing and fitting may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.folds import Labels, Split, make_splits
from demur.tables.given import Given, as_distributions
from demur.tables.parsing.schema import Schema

FOLDS = 5


@dataclass(frozen=True)
class Training:
    schema: Schema
    features: pd.DataFrame
    labels: Labels
    """Coded by position in `trained`, so that a class seen only in the hold-out changes nothing."""
    trained: Ints
    """The table's classes that occur here."""
    source: Given | None
    given: Floats | None
    seed: int

    @classmethod
    def of(
        cls,
        cells: pd.DataFrame,
        labels: Labels,
        classes: Sequence[str],
        settings: TableSettings,
        seed: int,
    ) -> "Training":
        schema = Schema.infer(cells, settings)
        if not schema.features:
            kinds = ", ".join(sorted({column.kind for column in schema.columns}))
            raise InputError(
                f"No column can serve as a feature: in the {len(cells):,} sample(s) outside the "
                f"hold-out, each is of the kind {kinds}."
            )
        trained, y = np.unique(labels.y, return_inverse=True)
        labels = replace(labels, y=y, n_classes=len(trained))
        source = Given.of(cells, schema, classes, settings)
        given = (
            None if source is None else as_distributions(source.read(cells, settings)[:, trained])
        )
        return cls(
            schema, schema.parse(cells, settings).features, labels, trained, source, given, seed
        )

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Ints) -> "Training":
        given = None if self.given is None else self.given[rows]
        return replace(
            self, features=self.features.iloc[rows], labels=self.labels.take(rows), given=given
        )

    def encoder(self) -> Encoder:
        return Encoder.fit(self.features, self.schema.text)

    def encoded(self, encoder: Encoder) -> Encoded:
        return replace(encoder.transform(self.features), given=self.given)

    def splits(self) -> list[Split]:
        try:
            return make_splits(self.labels, FOLDS, self.seed)
        except InputError:
            # So few groups or times leave no hold-out either. A model is still due, uncertified.
            return make_splits(Labels(self.labels.y, self.labels.n_classes), FOLDS, self.seed)
