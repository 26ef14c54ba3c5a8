"""In the first stage, a study's files become cases that every analysis reads.

`table.json` holds:

- `target`: the target column, as the table names it;
- `rows`: the number of cases, which are the rows that have a class, and `unlabelled_rows`;
- `classes`, and `class_counts` in the same order;
- `notices`: sentences on what was merged, set aside or assumed;
- `columns`: `name`, `kind` and `reason` of every column but the target, in the table's order.
  The kind is one of a schema's, or `ignored`, `value`, `then`, `group`, `time`, `id` or `output`;
- `settings`: those that the columns were typed with.

`cases.parquet` holds the untyped cells under their positions, beside each case's labels and
traits. The sample of rows without a class comes last.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from demur._core.arrays import Ints
from demur._core.files import PathLike, read_json, write_frame, write_json
from demur.errors import InputError, listed
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset, load_dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.tables.given import Given
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import as_text
from demur.tables.preprocessor import Features

_LABELS = ("y", "groups", "times")
_ROLE_REASONS = {
    "ignored": "as set",
    "value": "weighs each case",
    "group": "keeps its rows on one side of every split",
    "time": "validation runs forward along it",
    "id": "names a case",
    "output": "written by Demur",
    "then": "a later source's answers",
}


@dataclass(frozen=True)
class Prepared:
    """This holds a study's typed features, for the analyses that see every row."""

    table: Features
    rows: Ints
    """This holds each case's position among the table's data rows."""
    classes: tuple[str, ...]
    labels: Labels

    @property
    def features(self) -> pd.DataFrame:
        return self.table.typed

    def encoded(self, train: Ints) -> Encoded:
        """Give all rows, encoded by what the training rows alone show."""
        return self.table.fit(self.labels, train)[1]


def checked_schema(cases: Dataset, settings: TableSettings) -> Schema:
    """Give the schema of all cases, or raise an `InputError` if it leaves nothing to learn from."""
    schema = cases.schema(settings)
    if not schema.features and not settings.given:
        kinds = listed(f"{column.name}: {column.kind}" for column in schema.columns)
        raise InputError(
            f"No column can serve as a feature ({kinds}). To use one all the same, list it under "
            "numeric, categorical or text."
        )
    Given.of(cases.cells, schema, cases.classes)
    return schema


def prepare(
    settings: TableSettings,
    cases_path: PathLike,
    table_path: PathLike,
    value: str | None = None,
    later: Sequence[str] = (),
) -> None:
    cases = load_dataset(settings, value).with_later(later, settings.given)
    kinds = {c.name: (c.kind, c.reason) for c in checked_schema(cases, settings).columns}
    columns = [
        (name, *kinds.get(name, (role, _ROLE_REASONS.get(role))))
        for name, role in cases.roles.items()
        if role != "target"
    ]
    write_frame(cases_path, _stored(cases))
    table = {
        "target": cases.column("target"),
        "rows": len(cases),
        "unlabelled_rows": cases.unlabelled_rows,
        "classes": cases.classes,
        "class_counts": cases.labels.counts.tolist(),
        "notices": cases.notices,
        "columns": [{"name": name, "kind": kind, "reason": why} for name, kind, why in columns],
        "settings": settings.model_dump(include=set(TableSettings.model_fields) - {"data"}),
    }
    write_json(table_path, table)


def load_prepared_dataset(cases_path: PathLike, table_path: PathLike) -> Dataset:
    """Load the cases untyped, for an analysis that types its training rows alone."""
    cells = pd.read_parquet(cases_path)
    table = read_json(table_path)
    metadata = cells.attrs
    cells.attrs = {}
    pa.default_memory_pool().release_unused()  # the file's pages, which NumPy could not reuse
    own = pd.DataFrame({name: cells.pop(name) for name in list(cells) if not name.isdecimal()})
    roles = json.loads(metadata["roles"])
    rows = table["rows"]
    cells.columns = [name for name, role in roles.items() if role in ("feature", "then")]
    own = own[:rows]
    classes = tuple(table["classes"])
    known = {name: own.pop(name).to_numpy(copy=True) for name in _LABELS if name in own}
    labels = Labels(n_classes=len(classes), **known)
    unlabelled = cells[rows:].reset_index(drop=True)
    notices = tuple(table["notices"])
    return Dataset(
        cells[:rows],
        labels,
        own,
        classes,
        unlabelled,
        table["unlabelled_rows"],
        notices,
        roles,
        conventions=metadata["habits"],
        real_names=metadata["named"],
    )


def load_prepared(cases_path: PathLike, table_path: PathLike) -> Prepared:
    cases = load_prepared_dataset(cases_path, table_path)
    settings = TableSettings(**read_json(table_path)["settings"])
    table = Features.parse(cases, settings)
    labels = replace(cases.labels, names=_as_typed(cases.classes))
    return Prepared(table, cases.rows, cases.classes, labels)


def _as_typed(classes: tuple[str, ...]) -> np.ndarray:
    """Give the classes as a plug-in's settings name them, where 1 is a number."""
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name) for name in classes)
    return np.array(classes, np.int64 if are_whole else object)


def _stored(cases: Dataset) -> pd.DataFrame:
    both = pd.concat([cases.cells, cases.unlabelled], ignore_index=True)
    cells = {
        str(position): as_text(column) if column.dtype == object else column
        for position, (_, column) in enumerate(both.items())
    }
    labels = {name: getattr(cases.labels, name) for name in _LABELS}
    own = cases.traits.assign(**{name: v for name, v in labels.items() if v is not None})
    frame = pd.DataFrame({**cells, **own.reindex(both.index, method="ffill")})
    # pandas writes these into the file's metadata.
    frame.attrs = {
        "habits": cases.conventions,
        "named": cases.real_names,
        "roles": json.dumps(cases.roles),
    }
    return frame
