"""This stage stacks a base's outputs into what its meta classifiers learn from and judge."""

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur.methods.compare.artefacts import p_columns
from demur.methods.compare.folds import Fold
from demur.methods.prepare import Prepared


def stack(out_of_fold: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """For each fold and row, give the base's distribution, SST's label `truth` and MCT's label
    `correct`.

    The features, which complete a meta instance, stay in the prepared cases under the same `row`.
    """
    if scores.empty:
        return scores
    parts = [out_of_fold.assign(part="train"), scores.assign(part="test")]
    rows = pd.concat(parts).sort_values("fold", kind="stable", ignore_index=True)
    distributions = p_columns(rows)
    correct = distributions.idxmax(axis=1) == "p_" + rows["truth"]
    return rows[["row", "fold", "part", "truth"]].assign(correct=correct).join(distributions)


def distributions_in(meta_data: pd.DataFrame, prepared: Prepared, fold: Fold) -> Floats:
    """Give all cases × classes, with NaN for a row that the base did not assess in this fold."""
    rows = meta_data[meta_data["fold"] == fold.number].set_index("row")
    return np.ascontiguousarray(p_columns(rows).reindex(prepared.rows))
