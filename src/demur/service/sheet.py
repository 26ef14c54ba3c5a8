"""The review sheet holds the rows that need a person. It is blind, as the review page is."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from tempfile import TemporaryFile

import pandas as pd

from demur._core.files import PathLike
from demur.ledger.columns import blind_columns, outcome_column, sheet_choices
from demur.ledger.ids import DECISION_ID, sample_draws
from demur.model.predictor import CertifiedModel
from demur.model.reasons import ASK_NEXT
from demur.tables.io.raw import RawTable
from demur.tables.io.writing import write_decisions

Chunks = Iterator[tuple[RawTable, pd.DataFrame]]


def write_with_sheet(
    model: CertifiedModel, chunks: Chunks, output: PathLike | None, sheet: PathLike
) -> int:
    """Write the decisions and the sheet, and give the sheet's number of rows.

    The cases that are evidence come first. All wait on disk meanwhile, so memory stays constant.
    """
    sizes = list[int]()
    with TemporaryFile() as evidence, TemporaryFile() as others:

        def noted() -> Chunks:
            for table, decisions in chunks:
                is_final = decisions["reason_code"] != ASK_NEXT
                is_evidence = _are_evidence(model, decisions) & is_final
                is_other = ~decisions["accepted"] & ~is_evidence & is_final
                pickle.dump(_blind(model, table, decisions, is_evidence), evidence)
                pickle.dump(_blind(model, table, decisions, is_other), others)
                sizes.append(int((is_evidence | is_other).sum()))
                yield table, decisions

        def for_review() -> Chunks:  # it starts once the sheet's name is known to be good
            write_decisions(noted(), output)
            for file in (evidence, others):
                file.seek(0)
                yield from (pickle.load(file) for _ in sizes)

        write_decisions(for_review(), sheet, choices=sheet_choices(model))
    return sum(sizes)


def _are_evidence(model: CertifiedModel, decisions: pd.DataFrame) -> pd.Series:
    if "spot_check" not in decisions:
        return pd.Series(False, decisions.index)
    draws = sample_draws(decisions[DECISION_ID].to_numpy(object), model.certificate.provenance.seed)
    return decisions["spot_check"] | (
        ~decisions["accepted"] & (draws < decisions["spot_check_rate"])
    )


def _blind(
    model: CertifiedModel, table: RawTable, decisions: pd.DataFrame, rows: pd.Series
) -> tuple[RawTable, pd.DataFrame]:
    names = blind_columns(model, table.cells)
    own = table.with_cells(table.cells.loc[rows.to_numpy(), names])
    if table.arrow is not None:
        own = replace(own, arrow=table.arrow.select(names).filter(rows.to_numpy()))
    own.cells.insert(0, outcome_column(model), pd.Series(index=own.cells.index, dtype="str"))
    return own, decisions.loc[rows, [DECISION_ID]]
