"""These modules define the classes that a model file may hold. None needs scikit-learn.

Opening a model imports only the modules up to the last kind that it holds, in this order.
"""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

# The usual and the quick to import come first.
_HOMES = (
    "model.predictor",
    "model.propensity",
    "classifiers.fitted.blend",
    "classifiers.fitted.trees",
    "classifiers.fitted.naive_bayes",
    "classifiers.c45.tree",
    "classifiers.fitted.discriminants",
    "classifiers.fitted.pseudo_fisher",
    "selection.system",
    "selection.genes.training_sets",
    "classifiers.neighbours.fitted",
    "typicalness.fitted",
)


def homes() -> Iterator[ModuleType]:
    """Each is imported, which registers its classes, only once the iteration reaches it."""
    return (import_module(f"demur.{home}") for home in _HOMES)
