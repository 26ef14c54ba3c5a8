"""The review sheet: the rows that need a person, with room for each one's outcome."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demur.catalogue import CALIBRATED, Output
from demur.model.predictor import CertifiedModel
from demur.service.ledger import outcome_column
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.parsing.spelling import fold

_MOST_ANSWERS = 3
_LEAST_CHANCE = 0.005


def review_rows(
    model: CertifiedModel, table: RawTable, decisions: pd.DataFrame, settings: FileSettings
) -> tuple[RawTable, pd.DataFrame]:
    """The deferred rows and the spot checks, as `write_decisions` takes them."""
    needed = (~decisions["accepted"] | decisions.get("spot_check", False)).to_numpy()
    target = outcome_column(model)
    stale = [name for name in table.cells if fold(str(name)) == fold(target)]
    own = table.with_cells(table.cells[needed].drop(columns=stale))
    if table.arrow is not None:
        own = replace(own, arrow=table.arrow.drop_columns(stale).filter(needed))
    added = decisions[needed].drop(columns=["credibility", "confidence", *model.p_columns])
    added.insert(1, "likeliest_answers", pd.array(_likeliest(model, own, settings), dtype="str"))
    own.cells[target] = pd.Series(index=own.cells.index, dtype="str")
    return own, added


def _likeliest(model: CertifiedModel, table: RawTable, settings: FileSettings) -> list[str]:
    """Between bars. Only probabilities are shown, as a p-value would be mistaken for one."""
    judged = model.judge(table.cells, settings, table.conventions)
    output = model.ranker.output
    if output == Output.CORRECTNESS:  # MCT ranks no other answer
        return [str(model.classes[code]) for code in judged.prediction]
    beliefs = model.by_hypothesis(judged.assessment)
    orders = np.argsort(-beliefs, axis=1, kind="stable")[:, :_MOST_ANSWERS]
    form = "{} ({:.0%})" if output in CALIBRATED else "{}"
    return [
        " | ".join(
            form.format(model.classes[code], row[code])
            for code in order
            if code == order[0] or row[code] > _LEAST_CHANCE
        )
        for row, order in zip(beliefs, orders, strict=True)
    ]
