import numpy as np
import pytest
from sklearn.base import clone

import demur
from demur.model.learners import described, description_of


@pytest.mark.parametrize(
    "learner",
    [
        demur.ForestClassifier(n_trees=3, random_state=4),
        demur.BlendClassifier([demur.LogisticClassifier(0), demur.NaiveBayesClassifier()]),
        demur.SSTClassifier(demur.C45Classifier(), demur.TCMNNClassifier([1, 3]), 2, (1, 2)),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_loaded_model_has_its_learner_and_fits_the_same_again(callouts, learner, tmp_path):
    X, y = callouts(200, seed=0)
    model = demur.CertifiedClassifier(learner, 0.7).fit(X, y)
    model.save(tmp_path / "model.demur")
    loaded = demur.load(tmp_path / "model.demur")
    assert repr(loaded.get_params()["estimator"]) == repr(learner)
    assert clone(loaded).fit(X, y).model_.model_id == model.model_.model_id


def test_every_setting_of_a_search_is_plain_data():
    search = demur.MCSSClassifier(["ldc", demur.QDCClassifier()], population=np.int64(3))
    assert repr(described(description_of(search))) == repr(search.set_params(population=3))


@pytest.mark.parametrize("name", ["read_table", "LaterClassifier"])
def test_a_file_can_name_nothing_but_an_estimator(name):
    with pytest.raises(demur.InputError, match="damaged, or too new"):
        described({"type": name, "items": ()})
