"""A blend takes the mean of several classifiers' probabilities."""

from collections.abc import Sequence
from typing import Any

from demur._core.seeds import seed_from
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.blend import Blend
from demur.classifiers.foreign import learn_probabilities
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


class BlendClassifier(ProbabilityClassifier):
    """The `estimators` all weigh the same, as learned weights would cost a nested validation.

    >>> from demur import NaiveBayesClassifier, NeighboursClassifier
    >>> blend = BlendClassifier([NaiveBayesClassifier(), NeighboursClassifier(n_neighbors=1)])
    >>> blend.fit([[0], [1], [8], [9]], list("aabb")).predict([[2], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(self, estimators: Sequence[Any], random_state: int | None = None) -> None:
        self.estimators = estimators
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Blend:
        seed = seed_from(self.random_state)
        return Blend(tuple(learn_probabilities(e, data, labels, seed) for e in self.estimators))
