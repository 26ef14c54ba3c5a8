"""Some of a table's columns play a part in service."""

from collections.abc import Iterable

import pandas as pd

from demur._core.arrays import Hashes
from demur.model.predictor import CertifiedModel
from demur.settings.table import FileSettings
from demur.tables.frames import SPARSE_ROW
from demur.tables.io.writing import added_columns
from demur.tables.parsing.conventions import Conventions
from demur.tables.parsing.spelling import find_column, fold
from demur.tables.records import contents_of

NONE_OF_THESE = "none of these"
CANNOT_TELL = "cannot tell"
OTHER_ANSWERS = {f"({kind})": kind for kind in (NONE_OF_THESE, CANNOT_TELL)}
"""The column of outcomes may hold these beside the classes."""


def outcome_column(model: CertifiedModel) -> str:
    """Give the target's name, unless that was only a default and a feature has it too."""
    target = model.certificate.provenance.target
    return "outcome" if fold(target) in map(fold, model.columns) else target


def id_column(model: CertifiedModel, cells: pd.DataFrame, asked: str | None) -> pd.Series | None:
    """Give the column that was asked for, or else the study's `id` if the table has it."""
    if asked:
        return cells[find_column(asked, cells, "id")]
    return column_named(cells, model.certificate.provenance.id)


def case_columns(model: CertifiedModel, names: Iterable[str]) -> list[str]:
    """Give those that describe the case: no outcome, and nothing that Demur added before."""
    names = list(names)
    added = added_columns(names, list(map(str, model.classes)))
    others = {SPARSE_ROW, *added} - {*model.columns, *model.later_columns}
    target = fold(outcome_column(model))
    return [name for name in names if name not in others and fold(name) != target]


def case_contents(
    model: CertifiedModel,
    cells: pd.DataFrame,
    settings: FileSettings | None,
    conventions: Conventions,
) -> Hashes:
    """Hash what each case says. With another value it is another case, whatever the features."""
    contents = contents_of(cells, model.preprocessor.schema, settings, conventions)
    if model.valuation and model.valuation.column not in model.preprocessor.columns:
        return contents + contents_of(cells, model.valuation.schema, settings, conventions)
    return contents


def blind_columns(model: CertifiedModel, names: Iterable[str]) -> list[str]:
    """Give those that a reviewer may see. A source's answers would tell what the model said,
    unless the reviewer is to judge one.
    """
    given = [*model.certificate.provenance.given, *model.later_columns]
    hidden = {fold(name) for name in given if name != judged_column(model)}
    return [name for name in case_columns(model, names) if fold(name) not in hidden]


def judged_column(model: CertifiedModel) -> str | None:
    """Where the outcomes are verdicts, give the column of the answers that they are about."""
    certificate = model.certificate
    return certificate.provenance.given[0] if certificate.settings.verdict else None


def sheet_choices(model: CertifiedModel) -> list[str]:
    others = [f"({CANNOT_TELL})"] if judged_column(model) else OTHER_ANSWERS
    return [*map(str, model.classes), *others]


def column_named(cells: pd.DataFrame, *names: str | None) -> pd.Series | None:
    """Give the first of these that the table has, in any spelling."""
    found = columns_named(cells, filter(None, names)).values()
    return next((column for column in found if column is not None), None)


def columns_named(cells: pd.DataFrame, names: Iterable[str]) -> dict[str, pd.Series | None]:
    """Find each of these in any spelling, or None where the table lacks it."""
    own = {fold(str(name)): name for name in reversed(cells.columns.tolist())}
    return {name: cells[own[fold(name)]] if fold(name) in own else None for name in names}
