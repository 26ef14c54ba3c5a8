"""This base is only a column, since its answers come with the rows."""

from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.given import GivenModel
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


class GivenClassifier(ProbabilityClassifier):
    """This is the base `given` of a study that names such columns."""

    def learn(self, data: Encoded, labels: Labels) -> GivenModel:
        if data.given is None:
            raise InputError("This method needs given answers. Name their column as 'given'.")
        return GivenModel(labels.counts / len(labels))
