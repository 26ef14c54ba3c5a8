"""A decided file's decisions are read, and checked against the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.errors import InputError, named
from demur.ledger.decisions import value_column
from demur.ledger.importing.inputs import InputTable
from demur.model.predictor import CertifiedModel
from demur.settings.table import FileSettings
from demur.tables.decided import Decided
from demur.tables.encoding.encoded import Encoded
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import decision_columns
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import as_text, find_column
from demur.tables.parsing.verdicts import RIGHT, VERDICTS


@dataclass(frozen=True)
class Written:
    model_ids: np.ndarray
    accepted: Bools
    spot_checks: Bools
    rates: Floats
    columns: dict[str, np.ndarray]
    """These are further columns of the table `decisions`."""
    data: Encoded | None
    """This is how the model sees the rows, unless it decided none of them."""

    @staticmethod
    def rows_of(
        input_table: InputTable, chunk: RawTable, with_outcome: pd.Index, model: CertifiedModel
    ) -> RawTable:
        """Leave out lines without a decision, such as a note that somebody typed below."""
        names = decision_columns(list(chunk.cells))
        # A free-form answer may be empty, and the ledger takes it from the case's own cell.
        needed = ["accepted"] if model.certificate.settings.verdict else ["prediction", "accepted"]
        if "spot_check_rate" in names:
            needed.append("spot_check")
        if lost := [name for name in needed if name not in names]:
            raise InputError(
                f"It has lost {named('column', lost)}, which predict added. Restore the file."
            )
        own = pd.DataFrame({name: as_text(chunk.cells[names[name]]).str.strip() for name in needed})
        is_decided = (own != "").any(axis=1) | own.index.isin(with_outcome)
        for name in needed:
            is_due = is_decided
            if name == "spot_check":  # files with and without spot checks may have been joined
                is_due = is_decided & (as_text(chunk.cells[names["spot_check_rate"]]) != "")
            emptied = own[name][is_due & (own[name] == "")]
            input_table.refuse(
                emptied, f"Some rows have nothing in {names[name]!r}", "Restore or remove them."
            )
        return chunk.with_cells(chunk.cells[is_decided])

    @classmethod
    def of(
        cls, input_table: InputTable, chunk: RawTable, model: CertifiedModel, settings: FileSettings
    ) -> "Written":
        """Rows without decisions are decided now."""
        cells = chunk.cells
        names = decision_columns(list(cells))
        classes = np.array(list(map(str, model.classes)), object)
        model_ids = np.full(len(cells), model.model_id, object)
        if not names or (decided := Decided.of(cells, chunk.conventions)) is None:
            judged = model.judge(cells, settings, chunk.conventions)
            columns = {"prediction": classes[judged.prediction], "reliability": judged.reliability}
            columns["segment"] = judged.segments
            columns |= value_column(judged.values)
            none = np.zeros(len(cells))
            return cls(model_ids, model.accepts(judged), none > 0, none, columns, judged.data)

        if model.certificate.settings.verdict:
            answers = pd.Series(VERDICTS[RIGHT], cells.index, "str")
        else:
            answers = cells[names["prediction"]]
        codes = match_classes(answers, classes.tolist())
        if "model_id" in names:
            model_ids = as_text(cells[names["model_id"]]).str.strip().str.lower().to_numpy(object)
        is_unnamed = (model_ids == "") | ("model_id" not in names)
        model_ids = np.where(is_unnamed, model.model_id, model_ids)
        is_own = model_ids == model.model_id
        input_table.refuse(
            answers[is_own & (codes < 0)],
            "Some predictions are no class of the model",
            "Restore them.",
        )
        data = None
        segments = np.zeros(len(cells), np.int64)
        if is_own.any():
            data = model.preprocessor.transform(cells, settings, chunk.conventions)[0]
            segments = model.segments.codes(cells) if model.segments else segments
        if is_unnamed.any():
            judged = model.judge(cells, settings, chunk.conventions)
            accepts = model.accepts(judged)
            differs = (accepts != decided.accepted) | (accepts & (judged.prediction != codes))
            input_table.refuse(
                answers[is_unnamed & differs],
                "Some rows have no model_id, and this model would decide them otherwise",
                f"Add a column model_id, with {model.model_id} for this model's rows.",
            )
        columns = {
            "prediction": np.where(
                codes >= 0, classes[codes.clip(0)], as_text(answers).to_numpy(object)
            ),
            "reliability": np.full(len(cells), np.nan),
            "segment": segments,
        }
        if model.valuation and is_own.any():
            values = model.valuation.read(cells, settings, chunk.conventions)
            lost = is_own & decided.accepted & np.isnan(values)
            input_table.refuse(
                cells[find_column(model.valuation.column, cells, "value")][lost],
                f"Some accepted rows have lost their amount in {model.valuation.column!r}",
                "Restore them.",
            )
            columns |= value_column(values)
        if "reliability" in names:
            scores = as_text(cells[names["reliability"]]).str.replace(",", ".")
            columns["reliability"] = pd.to_numeric(scores, errors="coerce").to_numpy(
                float, na_value=np.nan
            )
        if "reason_code" in names:
            columns["reason_code"] = as_text(cells[names["reason_code"]]).to_numpy(object)
        return cls(model_ids, decided.accepted, decided.spot_checks, decided.rates, columns, data)
