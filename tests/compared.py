"""The stages of `compare` run in memory, for tests."""

from functools import partial
from pkgutil import resolve_name

import numpy as np

from demur.catalogue import CATALOGUE, SCORES
from demur.methods.building import build
from demur.methods.compare.artefacts import joined
from demur.methods.compare.confidence import score_confidence
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.folds import folds_of, plan_folds
from demur.methods.compare.meta_data import stack
from demur.methods.compare.scoring import (
    score_mct,
    score_sst,
    score_transductive,
    tuned_tcmnn,
)
from demur.methods.prepare import Prepared
from demur.tables.folds import Labels
from demur.tables.preprocessor import Features

SEED = 7
INNER_FOLDS = 3


def prepared_of(features, truth, groups=None, times=None):
    """Row numbers have gaps, as where some rows of a file have no class."""
    classes, y = np.unique(truth, return_inverse=True)
    labels = Labels(y, len(classes), groups, times)
    return Prepared(
        Features.as_typed(features), 2 * np.arange(len(y)), tuple(map(str, classes)), labels
    )


def compare(
    prepared,
    bases=("nb", "nn", "c45"),
    n_folds=3,
    reliability="credibility",
    sst_all=False,
    with_scores=(),
):
    """The folds, and by method the scores and the settings."""
    plan = plan_folds(prepared, n_folds, INNER_FOLDS, SEED)
    folds = folds_of(plan, prepared.labels, range(n_folds))
    meta = tuned_tcmnn(None)
    scores = {}
    settings = {}
    stacked = []

    def keep(method, by_fold):
        scores[method] = joined(fold["scores"] for fold in by_fold)
        settings[method] = joined(fold["settings"] for fold in by_fold)

    def sst(meta_data):
        return [score_sst(meta_data, meta, None, reliability, prepared, fold) for fold in folds]

    keep("tcmnn", [score_transductive(meta, reliability, prepared, fold) for fold in folds])
    for base in bases:
        fitted = [fit_base(build(CATALOGUE[base]), SEED, prepared, fold) for fold in folds]
        keep(base, fitted)
        meta_data = stack(joined(fold["out_of_fold"] for fold in fitted), scores[base])
        stacked.append(meta_data)
        keep(f"mct-{base}", [score_mct(meta_data, meta, reliability, prepared, f) for f in folds])
        keep(f"sst-{base}", sst([meta_data]))
        inner = joined(fold["inner_scores"] for fold in fitted)
        for name in with_scores:
            stage = partial(score_confidence, name, resolve_name(SCORES[name].estimator))
            keep(f"{name}-{base}", [stage(meta_data, inner, SEED, prepared, f) for f in folds])
    if sst_all:
        keep("sst-all", sst(stacked))
    return folds, scores, settings
