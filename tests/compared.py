"""The stages of `compare` run in memory, for tests."""

import numpy as np

from demur.catalogue import CATALOGUE
from demur.methods.building import build
from demur.methods.compare.artefacts import joined
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.folds import folds_of, plan_folds
from demur.methods.compare.meta_data import stack
from demur.methods.compare.scoring import (
    score_ensembles,
    score_transductive,
    tuned_tcmnn,
)
from demur.methods.prepare import Prepared
from demur.tables.folds import Labels
from demur.tables.preprocessor import Features

SEED, INNER_FOLDS = 7, 3


def prepared_of(features, truth, groups=None, times=None):
    """Row numbers have gaps, as where some rows of a file have no class."""
    classes, y = np.unique(truth, return_inverse=True)
    labels = Labels(y, len(classes), groups, times)
    return Prepared(
        Features.as_typed(features), 2 * np.arange(len(y)), tuple(map(str, classes)), labels
    )


def compare(
    prepared, bases=("nb", "nn", "c45"), n_folds=3, reliability="credibility", sst_all=False
):
    """The folds, and by method the scores and the settings."""
    plan = plan_folds(prepared, n_folds, INNER_FOLDS, SEED)
    folds, meta = folds_of(plan, prepared.labels, range(n_folds)), tuned_tcmnn(None)
    scores, settings, stacked = {}, {}, []

    def keep(method, by_fold, prefix=""):
        scores[method] = joined(fold[f"{prefix}scores"] for fold in by_fold)
        settings[method] = joined(fold[f"{prefix}settings"] for fold in by_fold)

    keep("tcmnn", [score_transductive(meta, reliability, prepared, fold) for fold in folds])
    for base in bases:
        fitted = [fit_base(build(CATALOGUE[base]), SEED, prepared, fold) for fold in folds]
        keep(base, fitted)
        meta_data = stack(joined(fold["out_of_fold"] for fold in fitted), scores[base])
        stacked.append(meta_data)
        scored = [
            score_ensembles([meta_data], True, meta, None, reliability, prepared, f) for f in folds
        ]
        for kind in ("mct", "sst"):
            keep(f"{kind}-{base}", scored, f"{kind}_")
    if sst_all:
        scored = [
            score_ensembles(stacked, False, meta, None, reliability, prepared, f) for f in folds
        ]
        keep("sst-all", scored, "sst_")
    return folds, scores, settings
