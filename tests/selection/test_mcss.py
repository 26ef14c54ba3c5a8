from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_iris, make_classification
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur._core.seeds import child_seed
from demur._core.serialization import deserialize, serialize
from demur.catalogue import PAPER_CLASSIFIERS
from demur.errors import InputError
from demur.progress import Progress
from demur.selection.designs import DESIGNS, Problem
from demur.selection.mcss import MCSSClassifier
from demur.settings.select import (
    COMBINERS,
    DIMENSIONS,
    SearchSettings,
    SelectSettings,
)
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

DATA = Path(__file__).parents[2] / "data"
IRIS = load_iris(return_X_y=True)


def quick(*arguments, **settings):
    small = {"population": 2, "generations": 2, "random_state": 0}
    small |= {"library": 2, "library_folds": 2, "bags": 2, "picks": 3, "rounds": 1, "mutants": 2}
    return MCSSClassifier(*arguments, **small | settings)


@parametrize_with_checks(
    [quick(["ldc", "qdc"]), quick(["ldc"], design="greedy", dimensions=DIMENSIONS)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_defaults_are_those_of_the_workflow():
    defaults = MCSSClassifier().get_params() | {"combiners": COMBINERS}
    assert (
        SearchSettings(**{n: defaults[n] for n in SearchSettings.model_fields}) == SearchSettings()
    )


# On Iris the designs differ by less than one row in 150, so their order takes more runs to show.
@pytest.mark.parametrize(
    ("name", "published", "tolerance", "runs"),
    [("iris", [2.47, 2.13, 1.33], 1.0, 40), ("liver", [32.35, 29.06, 27.78], 2.0, 10)],
)
def test_mean_search_errors_are_the_papers(name, published, tolerance, runs):
    table = pd.read_csv(DATA / f"{name}.csv")
    classes, y = np.unique(table.iloc[:, -1], return_inverse=True)
    rows = Encoded.of(table.iloc[:, :-1]), Labels(y, len(classes))
    pool = [(name, SelectSettings().estimator(name)) for name in PAPER_CLASSIFIERS]
    errors = []
    for run in range(runs):
        problem = Problem(pool, *rows, SearchSettings(), child_seed(0, "select", run), Progress(""))
        errors.append([DESIGNS[design](problem).error for design in ("SB", "MCSS-1D", "MCSS-3D")])
    means = 100 * np.mean(errors, axis=0)
    assert means == pytest.approx(published, abs=tolerance)
    assert means[0] > means[1] > means[2]


def test_planted_noise_features_get_dropped():
    kept = []
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(200, 8))
        y = X[:, 0] * X[:, 1] > 0
        model = MCSSClassifier(["pfsvc"], ["mean"], generations=40, random_state=seed).fit(X, y)
        kept.append(model.selected_.iloc[0])
    assert np.mean(kept, axis=0)[:2].mean() == 1
    assert np.mean(kept, axis=0)[2:].mean() < 0.1


@pytest.fixture
def untidy():
    random = np.random.default_rng(0)
    kind = random.choice(list("abcdef"), 80)
    y = np.where(np.isin(kind, list("ace")), "yes", "no").astype(object)
    y[:2] = "rare"
    size = np.where(random.random(80) < 0.2, np.nan, random.normal(size=80))
    return pd.DataFrame(
        {"kind": kind, "size": size, "twice": 2 * size, "flat": 1, "empty": np.nan}
    ), y


def test_an_untidy_table_does_not_stop_the_search(untidy):
    model = quick(generations=5).fit(*untidy)
    assert list(model.selected_) == list(untidy[0])
    assert model.selected_["kind"].any()
    assert model.best_error_ < 0.1
    assert model.best_error_ == model.history_.best_system.iloc[-1]
    assert model.score(*untidy) > 0.9


@pytest.mark.parametrize("fitness", ["error", "augrc", "accepted"])
def test_nor_does_it_stop_any_dimension_or_fitness(untidy, fitness):
    model = quick(design="greedy", dimensions=DIMENSIONS, fitness=fitness).fit(*untidy)
    assert model.score(*untidy) > 0.9


def test_any_classifier_joins_the_pool(untidy, caplog):
    words = (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number"))
    encoding = make_column_transformer(words, remainder="passthrough")
    pool = [
        ("pipeline", make_pipeline(encoding, DecisionTreeClassifier())),
        ("refuses", QuadraticDiscriminantAnalysis()),
        *(LinearSVC(), LinearSVC(C=0.1), "c45", "nb", "nn"),
    ]
    model = quick(pool, ["mean"], generations=1).fit(*untidy)
    names = ["pipeline", "refuses", "LinearSVC", "LinearSVC-2", "c45", "nb", "nn"]
    assert list(model.selected_.index) == names
    assert model.score(*untidy) > 0.9
    assert "refuses gives the class priors" in caplog.text
    assert "pipeline gives" not in caplog.text


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_member_that_answers_nan_spoils_no_probability():
    model = quick([GaussianNB()]).fit(np.ones((10, 1)), np.arange(10) % 2)
    assert model.predict_proba([[1]]).tolist() == [[0.5, 0.5]]


def test_a_search_whose_layers_are_all_empty_falls_back_on_everything():
    model = quick(["ldc", "qdc"], density=1e-9, mutation=0).fit(*IRIS)
    assert model.selected_.all(axis=None)


def test_the_model_survives_serialization(untidy):
    model = quick(design="no-search").fit(*untidy)
    arrays = []
    document = serialize(model.model_, lambda array: arrays.append(array) or len(arrays) - 1)
    data = model.encoder_.transform(untidy[0])
    restored = deserialize(document, arrays.__getitem__)
    assert (restored.probabilities(data) == model.predict_proba(untidy[0])).all()


@pytest.mark.parametrize("settings", [{}, {"design": "greedy", "dimensions": DIMENSIONS}])
def test_threads_change_nothing(monkeypatch, settings):
    X, y = make_classification(1000, 10, random_state=0)
    outcomes = []
    for threads in "12":
        monkeypatch.setenv("DEMUR_THREADS", threads)
        model = quick(generations=1, **settings).fit(X, y)
        outcomes.append((model.history_.to_dict(), model.predict_proba(X).tobytes()))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classifiers": ["lda"]}, "Did you mean 'ldc'"),
        ({"classifiers": "ldc"}, "Give a list"),
        ({"classifiers": [GaussianNB]}, "classifier object"),
        ({"classifiers": [LinearSVC(C=-1)]}, "'C' parameter"),
        ({"combiners": ["prod"]}, "Did you mean 'product'"),
        ({"combiners": ["min", "min"]}, "2 combiners are named"),
        ({"mutation": 2}, "mutation.*but it is 2"),
        ({"dimensions": ["row"]}, "Did you mean 'rows'"),
        ({"dimensions": "rows"}, "dimensions.*list"),
        ({"fitness": "brier"}, "'error', 'augrc' or 'accepted'"),
        ({"design": "MCSS-2D"}, "unknown design"),
    ],
)
def test_wrong_settings_are_explained(settings, message):
    with pytest.raises(InputError, match=message):
        quick(**settings).fit(*IRIS)
