"""The first stage: a study's files become cases that every analysis reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur.arrays import Ints
from demur.files import PathLike, read_json, write_frame, write_json
from demur.settings.table import TableSettings
from demur.tables.cases import load_cases
from demur.tables.encoded import Encoded
from demur.tables.encoder import Encoder
from demur.tables.folds import Labels


@dataclass(frozen=True)
class Prepared:
    """A study's typed features, for the analyses that see every row."""

    features: pd.DataFrame
    rows: Ints
    """Each case's position among the table's data rows."""
    classes: tuple[str, ...]
    labels: Labels

    def encoded(self, train: Ints) -> Encoded:
        """All rows, encoded by what the training rows alone show."""
        return Encoder.fit(self.features.iloc[train]).transform(self.features)


def prepare(settings: TableSettings, cases_path: PathLike, table_path: PathLike) -> None:
    cases = load_cases(settings)
    write_frame(cases_path, cases.cells.assign(_y=cases.labels.y))
    write_json(table_path, {"classes": cases.classes, "target": settings.target})


def load_prepared(cases_path: PathLike, table_path: PathLike) -> Prepared:
    features, classes = pd.read_parquet(cases_path), tuple(read_json(table_path)["classes"])
    y = features.pop("_y").to_numpy(copy=True)
    return Prepared(features, np.arange(len(y)), classes, Labels(y, len(classes)))
