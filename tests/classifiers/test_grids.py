import numpy as np
import pandas as pd
import pytest
from compared import compare, prepared_of
from scipy.spatial.distance import cdist

from demur.catalogue import CATALOGUE
from demur.classifiers.neighbours.classifier import NeighboursClassifier
from demur.classifiers.neighbours.grid import USUAL, NeighbourGrid
from demur.classifiers.neighbours.search import Reference
from demur.classifiers.tuning import tune_base
from demur.methods.building import build
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, make_splits
from demur.typicalness.tcmnn import TCMNNClassifier


def faint(rows, noise=0.25):
    """A synthetic table whose weak, smooth signal asks for many neighbours."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 20))
    return X, (X.mean(axis=1) + noise * random.normal(size=rows) > 0).astype(int)


@pytest.mark.parametrize(
    ("counts", "further"),
    [
        ([50, 50, 50], []),
        ([300, 100], [100]),
        ([150] * 20, [100]),
        ([30_000, 20_000], [100, 200, 400, 800, 1600]),
    ],
)
def test_k_grows_with_the_rows_and_stays_within_a_class(counts, further):
    assert NeighbourGrid.of("auto", np.array(counts)).further == further


@pytest.mark.parametrize(
    ("estimator", "noise"), [(NeighboursClassifier, 1), (TCMNNClassifier, 0.25)]
)
def test_auto_goes_past_50_as_the_whole_grid_would_and_a_list_stays(estimator, noise):
    def chosen(n_neighbors):
        return estimator(n_neighbors).fit(*faint(1500, noise)).model_.n_neighbors

    assert chosen(USUAL) == 50
    assert chosen("auto") == chosen([*USUAL, 100, 200]) > 50


@pytest.mark.parametrize("k", [65, 150, 700])
@pytest.mark.parametrize("scale", [None, 1.0, 1e30])
def test_a_wide_search_finds_the_nearest_rows_of_each_class(k, scale):
    """Without a scale, the numbers are rounded, so that rows repeat and distances tie."""
    random = np.random.default_rng(k)
    X = random.standard_t(2, size=(1200, 3))
    X = X * scale if scale else X.round()
    y = random.choice(3, len(X), p=[0.7, 0.25, 0.05])
    reference = Reference.of(Encoded.of(X), Labels(y, 3), scale=False, by_class=True)
    queries = reference.metric.points(Encoded.of(X[:101]))
    (nearest,) = reference.index().search(queries, k, lambda found: (found.nearest,))
    for code in range(3):
        distances = np.where(y == code, cdist(X[:101], X), np.inf)
        np.testing.assert_allclose(nearest[:, code], np.sort(distances)[:, :k], rtol=1e-12)


@pytest.mark.parametrize(("rows", "alpha"), [(600, 10), (3000, 100)])
def test_smoothing_of_pure_noise_goes_as_far_as_the_rows_allow(rows, alpha):
    random = np.random.default_rng(0)
    data = Encoded.of(random.integers(30, size=(rows, 8)), [30] * 8)
    labels = Labels(np.arange(rows) % 2, 2)
    tuned = tune_base(build(CATALOGUE["nb"]), data, labels, make_splits(labels, 3, 0), 0)
    assert tuned.settings == {"alpha": alpha}


def test_results_say_when_a_choice_is_the_last_that_the_table_allows():
    X, y = faint(900)
    settings = compare(prepared_of(pd.DataFrame(X).add_prefix("x"), y), ["nn"])[2]
    chosen = pd.concat(settings.values()).query("setting == 'n_neighbors'")
    assert list(chosen["edge"]) == ["highest" if k == "100" else "" for k in chosen["value"]]
    assert set(chosen["edge"]) == {"highest", ""}
