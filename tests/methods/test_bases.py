import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur.catalogue import CATALOGUE, names_for
from demur.classifiers.naive_bayes import NaiveBayesClassifier
from demur.classifiers.tuning import TunedClassifier, tune_base
from demur.config import Config
from demur.errors import InputError
from demur.methods.building import build, plugin_base
from demur.methods.compare.scoring import plugin_machine
from demur.settings.compare import BasePlugin, StrangenessPlugin
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, make_splits

TREE = "sklearn.tree.DecisionTreeClassifier"
OWN = """
from sklearn.tree import DecisionTreeClassifier

ready = DecisionTreeClassifier()

def make(max_depth):
    return DecisionTreeClassifier(max_depth=max_depth)

def scaled(X, y, by):
    return by * X[:, 0]

class Scaled:
    def __init__(self, by):
        self.by = by

    def __call__(self, X, y):
        return self.by * X[:, 0]
"""


@pytest.fixture
def own_file(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return tmp_path / "own.py"


@parametrize_with_checks([TunedClassifier(NaiveBayesClassifier(), {"alpha": [1, 2]}, cv=2)])
def test_tuning_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_tuning_takes_the_least_brier_score_and_keeps_its_outputs():
    X, y = load_wine(return_X_y=True)
    data = Encoded.of(X)
    labels = Labels(y, 3)
    splits = make_splits(labels, 4, 0)
    counts = [1, 9, 100]
    tuned = TunedClassifier(KNeighborsClassifier(), {"n_neighbors": counts})
    base = tune_base(tuned, data, labels, splits, 0)
    outputs = {
        k: cross_val_predict(KNeighborsClassifier(k), X, y, cv=splits, method="predict_proba")
        for k in counts
    }
    best = min(counts, key=lambda k: brier_score_loss(y, outputs[k]))
    assert base.settings == {"n_neighbors": best}
    np.testing.assert_allclose(base.distributions, outputs[best])


@pytest.mark.parametrize("name", [name for name in names_for("compare") if name != "given"])
def test_each_base_that_the_config_accepts_learns_from_a_single_row(name):
    data = Encoded.of([[1.0]])
    model = build(CATALOGUE[name]).learn(data, Labels(np.array([1]), 2))
    assert model.probabilities(data).argmax() == 1


@pytest.mark.parametrize("path", [TREE, "{}:ready", "{}:make"])
def test_a_base_may_be_a_class_an_object_or_a_function(own_file, path):
    plugin = BasePlugin(name="own", path=path.format(own_file), settings={"max_depth": 3})
    assert plugin_base(plugin).max_depth == 3


@pytest.mark.parametrize("name", ["scaled", "Scaled"])
def test_strangeness_may_be_a_function_or_a_class(own_file, name):
    plugin = StrangenessPlugin(name="own", path=f"{own_file}:{name}", settings={"by": 2})
    assert plugin_machine(plugin, 0).strangeness(np.ones((1, 1)), None) == [2]
    with pytest.raises(InputError, match=r"cannot be called as strangeness.*'by'"):
        plugin_machine(plugin.model_copy(update={"settings": {}}), 0)


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        ({"path": TREE, "settings": {"depth": 1}}, "makes no scikit-learn classifier.*'depth'"),
        ({"path": TREE, "tune": {"maxdepth": [1]}}, "Did you mean 'max_depth'"),
        ({"path": "math.pi"}, "makes no scikit-learn classifier"),
        ({"path": "sklearn.preprocessing.StandardScaler"}, "needs `fit` and `predict`"),
        ({"path": "sklearn.linear_model.Ridge"}, "not a regressor"),
    ],
)
def test_a_plugin_that_is_no_classifier_is_refused(plugin, message):
    with pytest.raises(InputError, match=message):
        plugin_base(BasePlugin(name="own", **plugin))


@pytest.mark.parametrize(
    ("compare", "message"),
    [
        ({"bases": ["C4.5"]}, "unknown base 'C4.5'. Did you mean 'c45'"),
        ({"bases": [TREE]}, "a plug-in needs a name"),
        ({"bases": [{"name": "own"}]}, "'compare.bases.path' is missing"),
        ({"bases": [{"name": "own", "path": TREE, "setings": {}}]}, "Did you mean 'settings'"),
        ({"bases": ["nb", {"name": "NB", "path": TREE}]}, "2 methods are named 'nb'"),
        ({"strangeness": [{"name": "tcmnn", "path": "a.b"}]}, "'tcmnn' is taken"),
        ({"folds": 1}, "greater than or equal to 2"),
        ({"n_neighbors": 0}, "greater than or equal to 1"),
    ],
)
def test_a_fault_in_the_settings_gets_one_clear_message(compare, message):
    study = {"name": "s", "data": "s.csv", "target": "y", "compare": compare}
    with pytest.raises(InputError, match=message):
        Config.parse({"studies": [study]})
