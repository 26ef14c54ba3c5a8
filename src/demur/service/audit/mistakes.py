"""The accepted cases that went wrong are listed, with what they share."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from demur.certify.explaining.slices import deferred_traits, slicings_of
from demur.ledger.cells import tables_of
from demur.ledger.schema import WITH_OUTCOMES, decisions, outcomes
from demur.model.certificate import Row
from demur.model.predictor import CertifiedModel
from demur.service.audit.samples import Sample
from demur.tables.parsing.spelling import MISSING

_MOST_COMPARED = 5000
_MOST_LISTED = 20


@dataclass(frozen=True)
class Mistakes:
    count: int
    latest: list[Row]
    """Each has its `decision_id`, `case_id`, `decided_at`, `prediction`, `outcome` and `cells`."""
    traits: list[Row]
    """These are the slices in which the latest checks are wrong clearly more often than others."""

    @classmethod
    def of(cls, connection: Connection, model: CertifiedModel, sample: Sample) -> "Mistakes":
        evidence = sample.evidence
        is_checked = sample.accepted & (evidence.truth != MISSING)
        wrong = sample.entries.index[is_checked & ~evidence.correct][::-1]
        shown = decisions.c["decision_id", "case_id", "decided_at", "prediction", "cells"]
        query = select(*shown, outcomes.c.outcome).select_from(WITH_OUTCOMES)
        query = query.where(decisions.c.number.in_(wrong[:_MOST_LISTED].tolist()))
        rows = connection.execute(query.order_by(decisions.c.number.desc())).mappings()
        latest = [{**row, "cells": json.loads(row["cells"] or "{}")} for row in rows]
        compared = sample.entries.index[is_checked][-_MOST_COMPARED:]
        return cls(
            len(wrong), latest, _traits(connection, model, sample, compared) if latest else []
        )


def _traits(
    connection: Connection, model: CertifiedModel, sample: Sample, numbers: pd.Index
) -> list[Row]:
    if not (tables := tables_of(connection, numbers.to_numpy())):
        return []
    preprocessor = model.preprocessor
    parts = [
        preprocessor.transform(t.cells, None, preprocessor.conventions_in(t.cells, t.conventions))[
            0
        ]
        for t in tables
    ]
    data = replace(
        parts[0], values=np.vstack([part.values for part in parts]), origin=None, given=None
    )
    rows = sample.entries.index.get_indexer(np.concatenate([t.cells.index for t in tables]))
    evidence = sample.evidence.take(rows)
    slicings = list(slicings_of(data, model.preprocessor))
    return deferred_traits(slicings, evidence, evidence.correct, model.classes)
