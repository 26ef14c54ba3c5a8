import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from classifiers.j48.record import BUNDLED, RECORDED, SETTINGS, SYNTHETIC
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur._core.serialization import deserialize, serialize
from demur._core.threads import thread_map
from demur.classifiers.c45.classifier import C45Classifier
from demur.errors import InputError
from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.folds import Labels


def recorded(name):
    with np.load(RECORDED) as file:
        train, levels, y, test, j48 = (
            file[f"{name}/{part}"] for part in ("train", "levels", "y", "test", "j48")
        )
    return Encoded.of(train, levels), Labels(y, y.max() + 1), Encoded.of(test, levels), j48


def learn(values, y, levels=None, **settings):
    labels = Labels(np.asarray(y, np.int64), int(max(y)) + 1)
    return C45Classifier(**settings).learn(Encoded.of(values, levels), labels)


@pytest.mark.parametrize("name", [*BUNDLED, *SYNTHETIC])
def test_class_distributions_equal_j48(name):
    train, labels, test, j48 = recorded(name)
    for (options, settings), expected in zip(SETTINGS.items(), j48, strict=True):
        found = C45Classifier(**settings).learn(train, labels).probabilities(test)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12, err_msg=options)


def test_iris_reads_as_j48_prints_it():
    iris = load_iris(as_frame=True)
    X = iris.data.set_axis(["sl", "sw", "pl", "pw"], axis=1)
    assert C45Classifier().fit(X, iris.target_names[iris.target]).export_text().splitlines() == [
        "pw <= 0.6: setosa (50)",
        "pw > 0.6",
        "|   pw <= 1.7",
        "|   |   pl <= 4.9: versicolor (48/1)",
        "|   |   pl > 4.9",
        "|   |   |   pw <= 1.5: virginica (3)",
        "|   |   |   pw > 1.5: versicolor (3/1)",
        "|   pw > 1.7: virginica (46/1)",
    ]


def test_a_lone_leaf_reads_as_its_class():
    assert C45Classifier().fit([[1], [1], [1]], ["a", "b", "b"]).export_text() == "b (3/1)"


def test_an_unseen_category_stops_at_its_parent_and_a_missing_one_takes_every_branch():
    tree = learn([[0]] * 6 + [[2]] * 2, [0] * 6 + [1] * 2, [4], laplace=True)
    found = tree.probabilities(Encoded.of([[UNSEEN], [1], [3], [np.nan]], [4]))
    np.testing.assert_allclose(found[:, 0], [7 / 10] * 3 + [6 / 8 * 7 / 8 + 2 / 8 * 1 / 4])


def test_categories_and_classes_without_rows_change_nothing():
    train, labels, test, _ = recorded("synthetic_mixed_gaps")
    estimator = C45Classifier(laplace=True)
    padded = Encoded.of(train.values, train.levels * 1000), Labels(labels.y + 1, 40)
    found = estimator.learn(*padded).probabilities(test)
    np.testing.assert_allclose(found[:, 1:4], estimator.learn(train, labels).probabilities(test))


@given(st.integers(0, 10**6), st.integers(1, 150), st.integers(1, 4), st.sampled_from([0, 0.3, 1]))
def test_every_row_is_shared_out_whole(seed, n, n_classes, missing):
    random = np.random.default_rng(seed)
    values = random.integers(5, size=(n, 4)).astype(float)
    y = (values[:, 0] + values[:, 2] + random.integers(2, size=n)) % n_classes
    values[random.random(values.shape) < missing] = np.nan
    tree = learn(values, y, [5, 5, 0, 0], min_samples_leaf=1, confidence_factor=0.5)
    np.testing.assert_allclose(tree.counts[0], np.bincount(y.astype(int)))
    for node in np.flatnonzero(tree.columns >= 0):
        below = tree.counts[tree.children[node] : tree.children[node + 1]]
        np.testing.assert_allclose(below.sum(axis=0), tree.counts[node], atol=1e-5)
    found = tree.probabilities(Encoded.of(values, [5, 5, 0, 0]))
    np.testing.assert_allclose(found.sum(axis=1), 1)


@pytest.mark.parametrize(("low", "high"), [(-np.inf, np.inf), (1e308, 1.7e308), (1e17, 1e17 + 16)])
def test_extreme_numbers_are_cut_between(low, high):
    tree = learn([[low]] * 5 + [[high]] * 5, [0] * 5 + [1] * 5)
    assert tree.probabilities(Encoded.of([[low], [high]])).tolist() == [[1, 0], [0, 1]]


def test_a_tree_deeper_than_pythons_stack_fits_predicts_prints_and_pickles():
    x = np.repeat(np.arange(1200.0), 25)
    fitted = C45Classifier().fit(x[:, None], x % 2)
    assert max(line.count("|") for line in fitted.export_text().splitlines()) > 1000
    assert pickle.loads(pickle.dumps(fitted)).score(x[:, None], x % 2) > 0.9


def test_empty_branches_cost_no_memory():
    """Each brand splits by model. With a node for every branch, counts would take 240 MB."""
    model = np.repeat(np.arange(6000), 3)
    brand = model // 120
    learn([[0], [1]], [0, 1])  # compiles
    tracemalloc.start()
    tree = learn(np.c_[brand, model, model % 3], 2 * brand + model % 2, [50, 6000, 3])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.count_nonzero(tree.columns == -1) == 6000
    assert peak < 40e6


def test_threads_batches_and_storage_change_no_bit():
    train, labels, test, _ = recorded("synthetic_mixed_gaps")
    first, second = thread_map(lambda _: C45Classifier().learn(train, labels), range(2))
    copy = deserialize(json.loads(json.dumps(serialize(second, np.ndarray.tolist))), np.array)
    one_by_one = [copy.probabilities(test.take(slice(i, i + 1)))[0] for i in range(len(test))]
    np.testing.assert_array_equal(one_by_one, first.probabilities(test))


def test_columns_after_a_date_keep_their_names():
    days = pd.to_datetime(["2020-01-06"] * 4 + ["2020-07-06"] * 4)
    X = pd.DataFrame({"day": days, "fault": ["flat", "smoke"] * 4})
    assert C45Classifier().fit(X, [0, 1] * 4).export_text().startswith("fault = flat: 0 (4)")
    assert C45Classifier().fit(X, [0] * 4 + [1] * 4).export_text().startswith("day[0] <= ")


def test_fits_a_frame_with_text_and_gaps():
    X = pd.DataFrame({"fault": ["flat"] * 3 + ["smoke"] * 3 + [None], "empty": np.nan})
    fitted = C45Classifier().fit(X, ["fixed"] * 3 + ["towed"] * 4)
    assert fitted.export_text() == "fault = flat: fixed (3.5/0.5)\nfault = smoke: towed (3.5)"


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("confidence_factor", 0),
        ("confidence_factor", 0.6),
        ("confidence_factor", "0.25"),
        ("min_samples_leaf", 0),
        ("min_samples_leaf", 1.5),
        ("laplace", "no"),
    ],
)
def test_a_bad_setting_is_named(setting, value):
    with pytest.raises(InputError, match=f"{setting} must be"):
        C45Classifier(**{setting: value}).fit([[0], [1]], [0, 1])


@parametrize_with_checks([C45Classifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
