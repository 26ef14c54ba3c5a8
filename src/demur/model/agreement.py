"""The parts of a model must fit one another. Each has checked itself as it was built."""

import numpy as np
import pandas as pd

from demur._core.serialization import parts_of
from demur.errors import InputError
from demur.evidence.claims import value_limits
from demur.model.predictor import CertifiedModel

# A gap reaches the last entry of each category's tables. A large number is past the end of any,
# should a column of numbers be taken for categories.
_TRIAL_CELLS = ["", "999999999"]


def check_agreement(model: CertifiedModel) -> None:
    """Decide two rows, so that a model that cannot do so raises now, and not in service."""
    codes = np.arange(len(model.classes))
    if model.certificate.classes != list(model.classes):
        raise ValueError("The classes are not those of the certificate.")
    if not np.array_equal(np.intersect1d(model.trained, codes), model.trained):
        raise ValueError("The trained classes are not among the classes.")
    most_classes = max(len(codes), 2)  # MCT learns two, whatever the table has
    if any(getattr(part, "n_classes", 0) > most_classes for part in parts_of(model.classifier)):
        raise ValueError("The classifier has more classes than the model.")
    width = len(model.familiarity.lowest) + (model.preprocessor.given is not None)  # with a score
    if any((profile.columns >= width).any() for profile in model.profiles):
        raise ValueError("The profile is not of these columns.")
    limits = value_limits(finding.claim for finding in model.certificate.findings)
    if limits != (model.valuation.limits if model.valuation else ()):
        raise ValueError("The limits on the value are not those of the certificate.")
    cells = pd.DataFrame(dict.fromkeys(model.columns, _TRIAL_CELLS))
    try:
        with np.errstate(all="ignore"):
            model.decide(cells)
    except InputError as error:  # which would blame rows that are not the user's
        raise ValueError("The model cannot read its own columns.") from error
