import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import demur
from demur import CertifiedClassifier, InputError, LogisticClassifier, NaiveBayesClassifier
from demur.tables.frames import Layout

ESTIMATORS = [NaiveBayesClassifier, lambda: CertifiedClassifier("nb", 0.8)]
LIBRARIES = [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas, pa.RecordBatch.from_pandas]


def readings(rows=300):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)), columns=["a", "b", "c"])
    return X, X["a"] > X["b"]


def remarks(rows, seed):
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, rows)
    usual = ["van", "stopped", "near", "bridge", "since", "noon", "driver", "waits", "inside"]
    causes = np.array([["puncture", "wheel"], ["ignition", "spark"]])[
        y, random.integers(0, 2, rows)
    ]
    texts = [" ".join([*random.choice(usual, 4), cause]) for cause in causes]
    return pd.DataFrame({"remark": texts, "load": random.normal(size=rows)}), y


@pytest.mark.parametrize("make", ESTIMATORS)
@pytest.mark.parametrize("library", LIBRARIES)
def test_columns_go_by_name_between_libraries(make, library):
    X, y = readings()
    X["day"] = [datetime.date(2024, 1, 1 + n % 28) for n in range(len(X))]
    expected = make().fit(X, y).predict(X)
    model = make().fit(library(X), y)
    assert list(model.feature_names_in_) == list(X)
    for other in LIBRARIES:
        assert (model.predict(other(X[X.columns[::-1]].assign(more=1))) == expected).all()
    with pytest.raises(InputError, match="'b'"):
        model.predict(library(X.drop(columns="b")))


@pytest.mark.parametrize("make", ESTIMATORS)
@pytest.mark.parametrize(
    "names", [[0, 1, 2], [2, 0, 1], [7, "b", 3], pd.MultiIndex.from_product([["m"], [1, 2, 3]])]
)
def test_names_need_not_be_text(make, names):
    X, y = readings()
    X = X.set_axis(names, axis=1)
    model = make().fit(X, y)
    assert model.score(X, y) > 0.9
    for order in ([1, 2, 0], [2, 1, 0]):
        assert (model.predict(X.iloc[:, order]) == model.predict(X.to_numpy())).all()


@pytest.mark.parametrize("make", ESTIMATORS)
@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.to_batches()[0],
        lambda table: table.to_reader(),
        lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
        lambda table: pa.Table.from_pandas(pl.from_arrow(table).to_pandas().set_index("count")),
        pl.from_arrow,
    ],
    ids=["batch", "stream", "pandas", "indexed", "polars"],
)
def test_string_views_and_gaps_read_as_in_pandas(make, form):
    X, y = readings()
    X["word"] = pd.Series(np.where(y, "up", "down")).mask(X.index % 7 == 0)
    X["count"] = (3 * X["b"]).round().astype("Int64").mask(X.index % 5 == 0)
    columns = {name: pa.array(X[name]) for name in X.columns[::-1]}
    # Not by a cast, whose views older PyArrow crashes on when it hands them to any library.
    table = pa.table(columns | {"word": pa.array(columns["word"].to_pylist(), pa.string_view())})
    expected = make().fit(X, y).predict_proba(X)
    assert make().fit(X, y).predict_proba(form(table)) == pytest.approx(expected)
    assert make().fit(form(table), y).predict_proba(X) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:.*without a class")
@pytest.mark.parametrize("library", [pl.Series, pa.array])
def test_whole_classes_stay_whole_beside_a_gap(library):
    X, y = readings()
    classes = library([None, *map(int, y[1:])])
    assert CertifiedClassifier("nb", 0.8).fit(X, classes).classes_.dtype.kind == "i"


def test_a_doubled_name_is_refused_unless_the_table_is_as_in_training():
    X, y = readings()
    with pytest.raises(InputError, match="named 'a'"):
        NaiveBayesClassifier().fit(X, y).predict(pd.concat([-X["a"], X], axis=1))
    X.columns = ["a", "a", "c"]
    model = NaiveBayesClassifier().fit(X, y)
    assert model.score(X, y) > 0.9
    with pytest.raises(InputError, match="named 'a'"):
        model.predict(X.iloc[:, ::-1])


def test_a_plain_estimator_keeps_every_number_as_it_is():
    X = pd.DataFrame({"id": np.arange(40), "flat": 1, "x": np.float32(0.1) * np.arange(40)})
    model = NaiveBayesClassifier().fit(X, np.arange(40) % 2)
    assert np.array_equal(model._encode(X).values, X.to_numpy(float))


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticClassifier(0),
        demur.TCMNNClassifier(),
        demur.C45Classifier(),
        demur.MCSSClassifier(["ldc"], design="SB"),
        CertifiedClassifier("logistic", 0.8),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, lambda X: list(X["remark"])])
def test_every_estimator_learns_from_free_text(estimator, form):
    (X, y) = remarks(300, seed=0)
    (new, truth) = remarks(100, seed=1)
    assert estimator.fit(form(X), y).score(form(new), truth) > 0.8


@pytest.mark.parametrize("make", ESTIMATORS)
@pytest.mark.parametrize(
    ("dtype", "kind"),
    [(object, "b"), ("boolean", "b"), ("category", "b"), ("Int8", "i"), ("int64[pyarrow]", "i")],
)
def test_predictions_have_the_targets_type(make, dtype, kind):
    X, y = readings()
    assert make().fit(X, y.astype(dtype)).predict(X).dtype.kind == kind


def test_a_loaded_model_keeps_its_names_its_given_column_and_the_targets_type(tmp_path):
    X, y = readings()
    X = X.assign(expert=y).rename(columns={"a": "z"})
    CertifiedClassifier("given", 0.8, given="expert").fit(X, y.astype("boolean")).save(
        tmp_path / "m"
    )
    loaded = demur.load(tmp_path / "m")
    assert (loaded.given, list(loaded.feature_names_in_)) == ("expert", list(X))
    assert loaded.predict(X).dtype == loaded.decide(X)["prediction"].dtype == bool


@pytest.mark.parametrize("width", [3, 1000])
def test_a_sparse_matrix_comes_back_whole(width):
    matrix = sparse.random_array((20, width), density=0.2, rng=0, format="csc")
    layout = Layout.of(matrix)
    back = layout.own(layout.cells(matrix).iloc[[5, 0, 19]])
    assert np.array_equal(back.toarray(), matrix.toarray()[[5, 0, 19]])
