"""`mlflow.pyfunc.load_model` gives this, so that `predict` returns the decisions."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from demur.errors import InputError
from demur.estimator import CertifiedClassifier, load
from demur.mlflow.signature import CELL_SETTINGS
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.zones import UNSTATED

_SPARKS_ZONE = "spark.sql.session.timeZone"


@dataclass(frozen=True)
class Decisions:
    classifier: CertifiedClassifier

    def predict(self, data: Any, params: Mapping[str, str] | None = None) -> Any:
        settings = {name: (params or {}).get(name) or None for name in CELL_SETTINGS}
        task = sys.modules["pyspark"].TaskContext.get() if "pyspark" in sys.modules else None
        if task and isinstance(data, pd.DataFrame):
            schema = self.classifier.model_.preprocessor.schema
            data = _with_zone(data, schema, task.getLocalProperty(_SPARKS_ZONE))
        return self.classifier.decide(data, significance=None, **settings)

    def get_raw_model(self) -> CertifiedClassifier:
        return self.classifier


def _load_pyfunc(path: str) -> Decisions:
    return Decisions(load(path))


def _with_zone(cells: pd.DataFrame, schema: Schema, zone: str | None) -> pd.DataFrame:
    """Spark passes a timestamp on its session's clock, without the zone. Demur would take that
    for the clock of training.
    """
    zoned = {}
    for column, own in schema.measures_in(cells):
        if column.zone in ("", UNSTATED) or not pd.api.types.is_datetime64_dtype(own):
            continue
        if zone is None:
            raise InputError(
                f"Spark passed the times in {column.name!r} without their zone, which the model "
                f"needs. Name the session's: spark.conf.set({_SPARKS_ZONE!r}, 'UTC')."
            )
        name = cells.columns[own.name]
        zoned[name] = own.dt.tz_localize(zone, ambiguous=np.ones(len(own), bool))
    return cells.assign(**zoned)
