"""The base classifiers that a name or a plug-in stands for.

Each built-in one imports its own module, so that a job loads no other's kernels.
"""

from collections.abc import Callable
from typing import Any

from sklearn.base import clone, is_regressor

from demur.classifiers.base import ProbabilityClassifier
from demur.errors import InputError, check_known, did_you_mean
from demur.methods.tuning import TunedClassifier
from demur.settings.compare import GIVEN, BasePlugin


def _naive_bayes() -> ProbabilityClassifier:
    from demur.classifiers.naive_bayes import NaiveBayesClassifier

    return TunedClassifier(NaiveBayesClassifier(), {"alpha": [1.0, 0.1, 10.0]})


def _neighbours() -> ProbabilityClassifier:
    from demur.classifiers.neighbours.classifier import NeighboursClassifier

    return NeighboursClassifier(n_neighbors=(1, 3, 5, 10, 20, 30, 50))


def _c45() -> ProbabilityClassifier:
    from demur.classifiers.c45.classifier import C45Classifier

    grid = [
        {"confidence_factor": [0.25], "min_samples_leaf": [2], "laplace": [False]},
        {"confidence_factor": [0.25, 0.5], "min_samples_leaf": [2, 10], "laplace": [True]},
    ]
    return TunedClassifier(C45Classifier(), grid)


def _forest() -> ProbabilityClassifier:
    from demur.classifiers.trees.forest import ForestClassifier

    return ForestClassifier()


def _boosting() -> ProbabilityClassifier:
    from demur.classifiers.trees.boosting import BoostingClassifier

    return BoostingClassifier()


def _logistic() -> ProbabilityClassifier:
    from demur.classifiers.logistic import LogisticClassifier

    return LogisticClassifier()


def _given() -> ProbabilityClassifier:
    from demur.classifiers.given import GivenClassifier

    return GivenClassifier()


# The configuration accepts `GIVEN` and the names in `demur.settings.compare.BUILTIN_BASES`.
_BUILTIN: dict[str, Callable[[], ProbabilityClassifier]] = {
    "nb": _naive_bayes,
    "nn": _neighbours,
    "c45": _c45,
    "forest": _forest,
    "boosting": _boosting,
    "logistic": _logistic,
    GIVEN: _given,
}


def builtin_base(name: str) -> ProbabilityClassifier:
    """An unfitted estimator that tunes its settings on whatever rows it learns from."""
    check_known(name, _BUILTIN, "base")
    return _BUILTIN[name]()


def plugin_base(plugin: BasePlugin) -> Any:
    """An unfitted estimator, or an `InputError` if the plug-in does not make a classifier."""
    found = plugin.resolve()
    try:
        made = found(**plugin.settings) if callable(found) else found.set_params(**plugin.settings)
        estimator = clone(made)
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"Plug-in {plugin.name!r} ({plugin.path}) makes no scikit-learn classifier: {error}"
        ) from error
    if not hasattr(estimator, "fit") or not hasattr(estimator, "predict"):
        raise InputError(f"Plug-in {plugin.name!r} ({plugin.path}) needs `fit` and `predict`.")
    if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
        raise InputError(f"Plug-in {plugin.name!r} must be a classifier, not a regressor.")
    known = estimator.get_params()
    for name in plugin.tune:
        if name not in known:
            raise InputError(
                f"Plug-in {plugin.name!r} has no {name!r} to tune.{did_you_mean(name, known)}"
            )
    return TunedClassifier(estimator, plugin.tune) if plugin.tune else estimator
