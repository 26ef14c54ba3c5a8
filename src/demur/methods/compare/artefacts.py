"""The stages of `compare` hand these tables to one another."""

import json
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.files import PathLike, read_frame, write_frame
from demur._core.threads import thread_map
from demur.classifiers.grids import Grids, edge_of
from demur.methods.compare.folds import Fold, folds_of
from demur.methods.prepare import Prepared, load_prepared
from demur.progress import Progress
from demur.rejection.assessment import Assessment

Artefacts = dict[str, pd.DataFrame]
"""These are tables by the names of a rule's outputs."""

SETTINGS_COLUMNS = ["fold", "setting", "value", "edge"]


def rows_frame(prepared: Prepared, fold: Fold, rows: Ints) -> pd.DataFrame:
    truth = _class_names(prepared, prepared.labels.y[rows])
    return pd.DataFrame({"row": prepared.rows[rows], "fold": fold.number, "truth": truth})


def p_frame(values: Floats, hypotheses: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"p_{name}" for name in hypotheses])


def p_columns(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.loc[:, frame.columns.str.startswith("p_")]


def answers_frame(
    prepared: Prepared, fold: Fold, prediction: Ints, reliability: Floats
) -> pd.DataFrame:
    return rows_frame(prepared, fold, fold.test).assign(
        prediction=_class_names(prepared, prediction), reliability=reliability
    )


def scores_frame(
    prepared: Prepared,
    fold: Fold,
    assessment: Assessment,
    reliability: str = "credibility",
    hypotheses: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Tabulate a method's assessment of a fold's test rows.

    Its `hypotheses` are the classes by default.
    """
    answers = answers_frame(prepared, fold, assessment.prediction, getattr(assessment, reliability))
    scores = answers.assign(credibility=assessment.credibility, confidence=assessment.confidence)
    return scores.join(p_frame(assessment.p_values, hypotheses or prepared.classes))


def settings_frame(fold: Fold, settings: Mapping[str, Any], grids: Grids) -> pd.DataFrame:
    """Tabulate what was chosen in a fold, each value as JSON, and at which end of its grid."""
    chosen = [
        (fold.number, name, json.dumps(value), edge_of(value, grids.get(name, ())) or "")
        for name, value in sorted(settings.items())
    ]
    return pd.DataFrame(chosen, columns=SETTINGS_COLUMNS)


def cpu_frame(seconds: float) -> pd.DataFrame:
    return pd.DataFrame({"seconds": [seconds]})


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Join the parts in order.

    One may be empty, since a tiny table has fewer folds than were asked for.
    """
    filled = [part for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def run_stage(
    name: str,
    stage: Callable[[Prepared, Fold], Artefacts],
    numbers: Collection[int],
    inputs: Mapping[str, PathLike],
    outputs: Mapping[str, PathLike],
) -> None:
    """Run a stage on the folds with these numbers, and write its tables and its `cpu` time."""
    prepared = load_prepared(inputs["cases"], inputs["table"])
    folds = folds_of(read_frame(inputs["folds"]), prepared.labels, numbers)
    progress = Progress(f"folds of {name}", len(folds))

    def counted(fold: Fold) -> Artefacts:
        artefacts = stage(prepared, fold)
        progress.advance()
        return artefacts

    start = time.process_time()
    by_fold = thread_map(counted, folds)
    write_frame(outputs["cpu"], cpu_frame(time.process_time() - start))
    for table, path in outputs.items():
        if table != "cpu":
            write_frame(path, joined(artefacts[table] for artefacts in by_fold))


def _class_names(prepared: Prepared, codes: Ints) -> np.ndarray:
    return np.array(prepared.classes, dtype=object)[codes]
