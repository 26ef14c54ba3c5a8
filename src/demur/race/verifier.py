"""A verifier keeps a given answer, and judges it by a model of the features and answers."""

from typing import Any

from demur._core.seeds import seed_from
from demur.classifiers.base import TableEstimator
from demur.classifiers.foreign import learn_probabilities
from demur.classifiers.given import GivenClassifier
from demur.model.scores import Verifier
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


class VerifierClassifier(TableEstimator):
    def __init__(self, judge: Any = None, random_state: int | None = None) -> None:
        self.judge = judge
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Verifier:
        source = GivenClassifier().learn(data, labels)
        if self.judge is None:
            return Verifier(source, None)
        seen = data.joined(source.probabilities(data))
        seed = seed_from(self.random_state)
        return Verifier(source, learn_probabilities(self.judge, seen, labels, seed))
