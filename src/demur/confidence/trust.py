"""This is the trust score (Jiang et al., 2018), without its optional filter of sparse regions."""

import numpy as np

from demur._core.arrays import Floats
from demur.classifiers.neighbours.search import Reference
from demur.confidence.rows import NewRows, TrainingRows


def trust(train: TrainingRows, test: NewRows) -> Floats:
    """Set the distance to the nearest other class against that to the predicted class.

    It gives other / (other + own), which ranks as the paper's other / own does and stays finite.
    Equal distances give one half, even where both are 0.
    """
    reference = Reference.of(train.encode(), train.labels, scale=True, by_class=True)
    queries = reference.metric.points(test.encode())
    (nearest,) = reference.index().search(queries, 1, lambda found: (found.nearest[:, :, 0],))
    is_predicted = np.arange(reference.n_classes) == test.prediction[:, None]
    own = nearest[is_predicted]
    other = np.where(is_predicted, np.inf, nearest).min(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(own == other, 0.5, 1 / (1 + own / other))
