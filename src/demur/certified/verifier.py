"""Keeping a given answer, and judging it by a model that learns from features and answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from demur._core.seeds import seed_from
from demur._core.serialization import stored
from demur.classifiers.base import ProbabilityModel, TableEstimator
from demur.classifiers.foreign import learn_probabilities
from demur.classifiers.given import GivenClassifier, GivenModel
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


@stored("verifier")
@dataclass(frozen=True)
class Verifier:
    source: GivenModel
    judge: ProbabilityModel | None
    """None where the source's own probabilities are taken at their word."""

    def assess(self, data: Encoded) -> Assessment:
        given, left = self.source.stated(data)
        answers = given.argmax(axis=1)
        if self.judge is not None:
            seen = data.joined(self.source.probabilities(data))
            return Assessment.of(self.judge.probabilities(seen), answers)
        others = np.arange(given.shape[1]) != answers[:, None]
        return Assessment.of(given + others * left / max(given.shape[1] - 1, 1), answers)


class VerifierClassifier(TableEstimator):
    def __init__(self, judge: Any = None, random_state: int | None = None) -> None:
        self.judge = judge
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Verifier:
        source = GivenClassifier().learn(data, labels)
        if self.judge is None:
            return Verifier(source, None)
        seen, seed = data.joined(source.probabilities(data)), seed_from(self.random_state)
        return Verifier(source, learn_probabilities(self.judge, seen, labels, seed))
