"""This stage gives the test rows their p-values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from demur.classifiers.grids import Grids
from demur.methods.compare.artefacts import Artefacts, scores_frame, settings_frame
from demur.methods.compare.folds import Fold
from demur.methods.compare.meta_data import distributions_in
from demur.methods.prepare import Prepared
from demur.settings.compare import StrangenessPlugin
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.mct import META_CLASSES, learn_mct_meta
from demur.typicalness.sst import Weight, learn_sst_meta, weight_grid
from demur.typicalness.strangeness import ConformalClassifier
from demur.typicalness.tcmnn import TCMNNClassifier


def tuned_tcmnn(n_neighbors: Sequence[int] | None, mondrian: bool = False) -> TCMNNClassifier:
    return TCMNNClassifier(n_neighbors or "auto", mondrian=mondrian)


def plugin_machine(plugin: StrangenessPlugin, seed: int) -> ConformalClassifier:
    return ConformalClassifier(plugin.function(), max_rows=plugin.max_rows, random_state=seed)


def score_transductive(
    estimator: TypicalnessClassifier, reliability: str, prepared: Prepared, fold: Fold
) -> Artefacts:
    """Give the `scores` and `settings` of a method that needs no base."""
    data = prepared.encoded(fold.train)
    model = estimator.learn(data.take(fold.train), prepared.labels.take(fold.train))
    return {
        "scores": scores_frame(prepared, fold, model.assess(data.take(fold.test)), reliability),
        "settings": settings_frame(fold, model.settings, _grids(estimator, model)),
    }


def score_mct(
    meta_data: pd.DataFrame, meta: TCMNNClassifier, reliability: str, prepared: Prepared, fold: Fold
) -> Artefacts:
    """Give the `scores` and `settings` of the MCT over a base's meta data."""
    data = prepared.encoded(fold.train)
    distributions = distributions_in(meta_data, prepared, fold)
    labels = prepared.labels.take(fold.train)
    mct = learn_mct_meta(data.take(fold.train), distributions[fold.train], labels, meta)
    assessment = mct.assess(data.take(fold.test), distributions[fold.test])
    return {
        "scores": scores_frame(prepared, fold, assessment, reliability, META_CLASSES),
        "settings": settings_frame(fold, mct.settings, _grids(meta, mct.model)),
    }


def score_sst(
    meta_data: Sequence[pd.DataFrame],
    meta: TCMNNClassifier,
    weights: Sequence[float] | None,
    reliability: str,
    prepared: Prepared,
    fold: Fold,
) -> Artefacts:
    """Give the `scores` and `settings` of the SST over the meta data of one or more bases."""
    data = prepared.encoded(fold.train)
    distributions = np.hstack([distributions_in(base, prepared, fold) for base in meta_data])
    labels = prepared.labels.take(fold.train)
    weight: Weight = weights or "auto"
    sst = learn_sst_meta(data.take(fold.train), distributions[fold.train], labels, meta, weight)
    assessment = sst.assess(data.take(fold.test), distributions[fold.test])
    usual, further = weight_grid(weight, data.values.shape[1])
    grids = {**_grids(meta, sst.model), "weight": [*usual, *further]}
    return {
        "scores": scores_frame(prepared, fold, assessment, reliability),
        "settings": settings_frame(fold, sst.settings, grids),
    }


def _grids(estimator: TypicalnessClassifier, model: Any) -> Grids:
    if isinstance(estimator, TCMNNClassifier):
        return estimator.grids(model.reference.class_counts)
    return {}
