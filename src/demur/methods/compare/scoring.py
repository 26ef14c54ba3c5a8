"""The stage that gives the test rows their p-values."""

from collections.abc import Sequence
from functools import partial
from inspect import isclass, signature
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur.errors import InputError
from demur.methods.compare.artefacts import Artefacts, scores_frame, settings_frame
from demur.methods.compare.folds import Fold
from demur.methods.compare.meta_data import distributions_in
from demur.methods.prepare import Prepared
from demur.settings.compare import StrangenessPlugin
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.mct import META_CLASSES, learn_mct_meta
from demur.typicalness.sst import WEIGHTS, learn_sst_meta
from demur.typicalness.strangeness import ConformalClassifier
from demur.typicalness.tcmnn import NEIGHBOUR_GRID, TCMNNClassifier


def tuned_tcmnn(n_neighbors: Sequence[int] | None, mondrian: bool = False) -> TCMNNClassifier:
    return TCMNNClassifier(n_neighbors or NEIGHBOUR_GRID, mondrian=mondrian)


def plugin_machine(plugin: StrangenessPlugin, seed: int) -> ConformalClassifier:
    """A function takes its settings at each call, and a class when it is made."""
    found = plugin.resolve()
    try:
        strangeness: Any = (
            found(**plugin.settings) if isclass(found) else partial(found, **plugin.settings)
        )
        signature(strangeness).bind("X", "y")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Plug-in {plugin.name!r} ({plugin.path}) cannot be called as strangeness(X, y) with "
            f"the settings {plugin.settings}: {error}"
        ) from error
    return ConformalClassifier(strangeness, max_rows=plugin.max_rows, random_state=seed)


def score_transductive(
    prepared: Prepared, estimator: TypicalnessClassifier, reliability: str, fold: Fold
) -> Artefacts:
    """The `scores` and `settings` of a method that needs no base."""
    data = prepared.encoded(fold.train)
    model = estimator.learn(data.take(fold.train), prepared.labels.take(fold.train))
    return {
        "scores": scores_frame(prepared, fold, model.assess(data.take(fold.test)), reliability),
        "settings": settings_frame(fold, model.settings),
    }


def score_ensembles(
    prepared: Prepared,
    meta_data: pd.DataFrame,
    meta: TypicalnessClassifier,
    weight: Sequence[float] | None,
    reliability: str,
    fold: Fold,
) -> Artefacts:
    """The scores and settings of one base's MCT and SST."""
    training, tested = _meta_instances(prepared, [meta_data], fold)
    mct = learn_mct_meta(*training, meta)
    sst = learn_sst_meta(*training, meta, weight or WEIGHTS)
    return {
        "mct_scores": scores_frame(prepared, fold, mct.assess(*tested), reliability, META_CLASSES),
        "mct_settings": settings_frame(fold, mct.settings),
        "sst_scores": scores_frame(prepared, fold, sst.assess(*tested), reliability),
        "sst_settings": settings_frame(fold, sst.settings),
    }


def score_stacked(
    prepared: Prepared,
    meta_data: Sequence[pd.DataFrame],
    meta: TypicalnessClassifier,
    weight: Sequence[float] | None,
    reliability: str,
    fold: Fold,
) -> Artefacts:
    """The `scores` and `settings` of an SST over the meta data of one or more bases."""
    training, tested = _meta_instances(prepared, meta_data, fold)
    sst = learn_sst_meta(*training, meta, weight or WEIGHTS)
    return {
        "scores": scores_frame(prepared, fold, sst.assess(*tested), reliability),
        "settings": settings_frame(fold, sst.settings),
    }


def _meta_instances(
    prepared: Prepared, meta_data: Sequence[pd.DataFrame], fold: Fold
) -> tuple[tuple[Encoded, Floats, Labels], tuple[Encoded, Floats]]:
    """The training rows and the test rows, each with the bases' distributions side by side."""
    data = prepared.encoded(fold.train)
    distributions = np.hstack([distributions_in(base, prepared, fold) for base in meta_data])
    training = data.take(fold.train), distributions[fold.train], prepared.labels.take(fold.train)
    return training, (data.take(fold.test), distributions[fold.test])
