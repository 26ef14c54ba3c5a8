"""This stage takes in scores which were computed elsewhere, on a study's own folds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from demur._core.files import PathLike, read_frame
from demur.errors import InputError, listed
from demur.methods.compare.artefacts import joined, rows_frame
from demur.methods.compare.folds import Fold
from demur.methods.prepare import Prepared

COLUMNS = ["row", "fold", "prediction", "reliability"]


def import_scores(
    file: PathLike, seed: int, prepared: Prepared, folds: Sequence[Fold]
) -> pd.DataFrame:
    """Give the file's answers in the order of every other method's, or refuse them all."""
    ours = joined(rows_frame(prepared, fold, fold.test) for fold in folds)
    try:
        theirs = _aligned(_of_seed(_read(file), seed), ours)
        return ours.assign(
            prediction=_predictions(theirs, prepared.classes), reliability=_reliabilities(theirs)
        )
    except InputError as error:
        raise InputError(f"Cannot import the scores in {Path(file).name!r}: {error}") from None


def _read(file: PathLike) -> pd.DataFrame:
    try:
        table = read_frame(file, text=["prediction"])
    except (OSError, ValueError) as error:
        raise InputError(f"it cannot be read as CSV or Parquet ({error}).") from None
    if lacking := [name for name in COLUMNS if name not in table]:
        raise InputError(f"it has no column {listed(lacking)}. It needs {listed(COLUMNS)}.")
    return table


def _of_seed(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    if "seed" not in table:
        return table
    own = table[pd.to_numeric(table["seed"], errors="coerce") == seed]
    if own.empty:
        raise InputError(f"its column 'seed' has no line for the seed {seed}.")
    return own


def _aligned(table: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    rows = pd.to_numeric(table["row"], errors="coerce")
    _refuse(table["row"][~rows.isin(ours["row"])], "not among those that folds.csv tests")
    _refuse(table["row"][rows.duplicated()], "there twice")
    _refuse(ours["row"][~ours["row"].isin(rows)], "missing")
    theirs = table.set_axis(rows).loc[ours["row"]].reset_index(drop=True)
    _refuse(
        ours["row"][pd.to_numeric(theirs["fold"], errors="coerce") != ours["fold"]],
        "in another fold than in folds.csv",
        " The folds depend on the table and the seed. For several seeds, add a column 'seed'.",
    )
    return theirs


def _predictions(theirs: pd.DataFrame, classes: Sequence[str]) -> pd.Series:
    predictions = theirs["prediction"].astype(str)
    is_unknown = ~predictions.isin(classes)
    _refuse(
        theirs["row"][is_unknown],
        f"predicted as {listed(predictions[is_unknown].unique(), most=3)}",
        f" The classes are {listed(classes)}.",
    )
    return predictions


def _reliabilities(theirs: pd.DataFrame) -> np.ndarray:
    values = pd.to_numeric(theirs["reliability"], errors="coerce").to_numpy(float, na_value=np.nan)
    _refuse(theirs["row"][~np.isfinite(values)], "without a finite number as reliability")
    return values


def _refuse(rows: pd.Series, fault: str, advice: str = "") -> None:
    if len(rows) == 1:
        raise InputError(f"row {rows.iloc[0]} is {fault}.{advice}")
    if len(rows):
        raise InputError(f"{len(rows):,} rows, such as row {rows.iloc[0]}, are {fault}.{advice}")
