"""Classifiers that know when to hand a case to a person."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use: a job or command pays only for the libraries that it needs.
_HOMES = {
    "BlendClassifier": "classifiers.blend",
    "BoostingClassifier": "classifiers.trees.boosting",
    "C45Classifier": "classifiers.c45.classifier",
    "CertifiedClassifier": "estimator",
    "ConformalClassifier": "typicalness.strangeness",
    "ForestClassifier": "classifiers.trees.forest",
    "InputError": "errors",
    "KLCLCClassifier": "classifiers.prtools.klclc",
    "LDCClassifier": "classifiers.prtools.ldc",
    "LMNCClassifier": "classifiers.prtools.lmnc",
    "LOGLCClassifier": "classifiers.prtools.loglc",
    "Ledger": "service.ledger",
    "LogisticClassifier": "classifiers.logistic",
    "MCSSClassifier": "selection.mcss",
    "MCTClassifier": "typicalness.mct",
    "NaiveBayesClassifier": "classifiers.naive_bayes",
    "NeighboursClassifier": "classifiers.neighbours.classifier",
    "PFSVCClassifier": "classifiers.prtools.pfsvc",
    "QDCClassifier": "classifiers.prtools.qdc",
    "SSTClassifier": "typicalness.sst",
    "TCMNNClassifier": "typicalness.tcmnn",
    "label": "service.label.by_function",
    "load": "estimator",
    "read_table": "tables.io.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'demur' has no attribute {name!r}")
    return getattr(import_module(f"demur.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
