"""The stage that gives the test rows their p-values."""

from collections.abc import Sequence
from functools import partial
from inspect import isclass, signature
from typing import Any

import numpy as np
import pandas as pd

from demur.errors import InputError
from demur.methods.compare.artefacts import Artefacts, scores_frame, settings_frame
from demur.methods.compare.folds import Fold
from demur.methods.compare.meta_data import distributions_in
from demur.methods.prepare import Prepared
from demur.settings.compare import StrangenessPlugin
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
    estimator: TypicalnessClassifier, reliability: str, prepared: Prepared, fold: Fold
) -> Artefacts:
    """Give the `scores` and `settings` of a method that needs no base."""
    data = prepared.encoded(fold.train)
    model = estimator.learn(data.take(fold.train), prepared.labels.take(fold.train))
    return {
        "scores": scores_frame(prepared, fold, model.assess(data.take(fold.test)), reliability),
        "settings": settings_frame(fold, model.settings),
    }


def score_ensembles(
    meta_data: Sequence[pd.DataFrame],
    with_mct: bool,
    meta: TypicalnessClassifier,
    weight: Sequence[float] | None,
    reliability: str,
    prepared: Prepared,
    fold: Fold,
) -> Artefacts:
    """Give the scores and settings of the SST over the meta data of some bases, and of one's
    MCT."""
    data = prepared.encoded(fold.train)
    distributions = np.hstack([distributions_in(base, prepared, fold) for base in meta_data])
    training = data.take(fold.train), distributions[fold.train], prepared.labels.take(fold.train)

    def scored(kind: str, model: Any, hypotheses: Sequence[str]) -> Artefacts:
        assessment = model.assess(data.take(fold.test), distributions[fold.test])
        return {
            f"{kind}_scores": scores_frame(prepared, fold, assessment, reliability, hypotheses),
            f"{kind}_settings": settings_frame(fold, model.settings),
        }

    mct = scored("mct", learn_mct_meta(*training, meta), META_CLASSES) if with_mct else {}
    return mct | scored("sst", learn_sst_meta(*training, meta, weight or WEIGHTS), prepared.classes)
