"""An entry of the catalogue, or a plug-in, becomes an unfitted estimator here."""

from typing import Any

from sklearn.base import clone, is_regressor

from demur.catalogue import Kind, Method
from demur.classifiers.blend import BlendClassifier
from demur.classifiers.tuning import TunedClassifier
from demur.errors import InputError, did_you_mean
from demur.settings.compare import BasePlugin


def build(method: Method, mondrian: bool = False) -> Any:
    """Build an estimator that tunes its settings on whatever rows it learns from."""
    if method.kind == Kind.BLEND:
        return BlendClassifier([build(member) for member in method.members])
    if method.is_ensemble:
        # Not above, so that a job which fits a base loads none of TCMNN's kernels.
        from demur.typicalness.mct import MCTClassifier
        from demur.typicalness.sst import SSTClassifier

        bases = [build(member) for member in method.members]
        if method.kind == Kind.MCT:
            return MCTClassifier(*bases)
        return SSTClassifier(bases, mondrian=mondrian)
    estimator = method.untuned()
    if method.kind == Kind.TRANSDUCTIVE:
        estimator.set_params(mondrian=mondrian)
    if not method.grid:
        return estimator
    return TunedClassifier(estimator, method.grid, further=method.further)


def plugin_base(plugin: BasePlugin) -> Any:
    """Give an unfitted estimator, or raise an `InputError` if the plug-in does not make a
    classifier."""
    found = plugin.resolve()
    try:
        configure = found if callable(found) else found.set_params
        estimator = clone(configure(**plugin.settings))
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
