"""The classifiers that a pool knows by name."""

from typing import Any

from demur.classifiers.prtools.klclc import KLCLCClassifier
from demur.classifiers.prtools.ldc import LDCClassifier
from demur.classifiers.prtools.lmnc import LMNCClassifier
from demur.classifiers.prtools.loglc import LOGLCClassifier
from demur.classifiers.prtools.pfsvc import PFSVCClassifier
from demur.classifiers.prtools.qdc import QDCClassifier
from demur.errors import check_known
from demur.settings.select import BUILT_IN_CLASSIFIERS, SelectSettings


def built_in(name: str, settings: SelectSettings) -> Any:
    """A new estimator. A search fits it thousands of times, hence the caps of `settings`."""
    check_known(name, BUILT_IN_CLASSIFIERS, "classifier")
    match name:
        case "c45":
            from demur.classifiers.c45.classifier import C45Classifier

            return C45Classifier()
        case "nb":
            from demur.classifiers.naive_bayes import NaiveBayesClassifier

            return NaiveBayesClassifier()
        case "nn":
            from demur.classifiers.neighbours.classifier import NeighboursClassifier

            return NeighboursClassifier()
    capped = {"loglc": LOGLCClassifier, "pfsvc": PFSVCClassifier, "lmnc": LMNCClassifier}
    if name in capped:
        return capped[name](**getattr(settings, name).model_dump())
    return {"klclc": KLCLCClassifier, "ldc": LDCClassifier, "qdc": QDCClassifier}[name]()
