"""A model's signature names the columns that it reads, and those of its decisions."""

import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import AnyType

from demur.model.predictor import CertifiedModel

CELL_SETTINGS = ("decimal", "date_order")
_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}


def signature_of(model: CertifiedModel) -> ModelSignature:
    """An input may have any type, since MLflow would refuse a whole table for a gap among whole
    numbers, or for one cell that Demur defers. A model that takes columns by position names none.
    """
    inputs = [ColSpec(AnyType(), name) for name in model.columns]
    inputs += [ColSpec(AnyType(), name, required=False) for name in model.later_columns]
    no_rows = model.decide(pd.DataFrame(columns=list(model.columns), dtype="str"))
    outputs = [ColSpec(_TYPES.get(own.dtype.kind, "string"), name) for name, own in no_rows.items()]
    return ModelSignature(
        Schema(inputs) if model.preprocessor.layout.has_own_names else None,
        Schema(outputs),
        ParamSchema([ParamSpec(name, "string", "") for name in CELL_SETTINGS]),
    )
