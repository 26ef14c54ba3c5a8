import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from demur import CertifiedClassifier, InputError, MCSSClassifier, MCTClassifier, SSTClassifier

WRAPPERS = pytest.mark.parametrize(
    "wrap",
    [
        lambda base: CertifiedClassifier(base, 0.8),
        lambda base: MCTClassifier(base, cv=2, random_state=0),
    ],
    ids=["certified", "mct"],
)


def gauges(rows=300, seed=0):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["u", "v"])
    return X, np.where(X["u"] > X["v"], "over", "under")


class Picky(ClassifierMixin, BaseEstimator):
    """Takes nothing but complete numbers, and classes that count from 0."""

    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(X, np.asarray(y, np.int64))
        return self

    def predict(self, X):
        return self.model_.predict(X)


@WRAPPERS
@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_it_gets_the_callers_frame_and_classes(wrap, library):
    X, y = gauges()
    X = library(X.assign(ticket=np.arange(len(X)), depot="north"))
    seen = set()

    class Witness(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            seen.update(y)
            return self

        def predict(self, X):
            seen.add((type(X), *X.columns))
            return np.where(X["u"] > X["v"], "over", "under")

    assert wrap(Witness()).fit(X, y).score(X[list(X.columns)[::-1]], y) == 1
    assert seen == {"over", "under", (type(X), "u", "v", "ticket", "depot")}


@WRAPPERS
def test_class_weight_names_the_callers_class(wrap):
    X, y = gauges()
    weighted = LogisticRegression(C=0.001, class_weight={1: 50})
    assert (wrap(weighted).fit(X, np.where(y == "over", 1, 2)).predict(X) == 1).mean() > 0.9


@WRAPPERS
def test_a_nested_pipeline_picks_by_name_and_a_new_gap_stops_no_row(wrap):
    X, y = gauges()
    picker = make_column_transformer((StandardScaler(), ["v", "u"]))
    nested = CalibratedClassifierCV(make_pipeline(picker, LogisticRegression()), cv=2)
    model = wrap(nested).fit(X.assign(depot=np.resize(["a", "b"], len(X))), y)
    X.loc[0, "u"] = np.nan
    assert model.score(X.assign(depot="a"), y) > 0.9


@WRAPPERS
@pytest.mark.parametrize("base", [LogisticRegression(), Picky()], ids=["scikit-learn", "other"])
def test_one_that_takes_only_numbers_gets_numbers(wrap, base):
    X, _ = gauges()
    X["zone"] = pd.Categorical(np.resize([1, 2, 3], len(X)))
    X["depot"] = np.resize(["a", "b"], len(X))
    X.loc[::7, "u"] = np.nan
    y = np.where(X["zone"] == 2, "middle", "edge")
    assert wrap(base).fit(X, y).score(X, y) == 1


def test_a_category_of_digits_is_no_quantity():
    X = pd.DataFrame({"zone": pd.Categorical(np.resize([1, 2, 3], 90))})
    y = X["zone"] == 2
    assert MCTClassifier(LogisticRegression()).fit(X, y).score(X, y) == 1


@WRAPPERS
@pytest.mark.parametrize("form", [list, pd.Series, pl.Series, np.array])
def test_a_vectorizer_gets_its_texts(wrap, form):
    _, y = gauges()
    texts = form([f"{label}flow n{n}" for n, label in enumerate(y)])
    assert (
        wrap(make_pipeline(TfidfVectorizer(), LogisticRegression())).fit(texts, y).score(texts, y)
        == 1
    )


@pytest.mark.parametrize("wrap", [lambda base: CertifiedClassifier(base, 0.8), SSTClassifier])
def test_a_wide_sparse_matrix_is_passed_on(wrap):
    X, y = gauges()
    matrix = sparse.hstack([sparse.csr_array((len(X), 5000)), sparse.csr_array(X.to_numpy())])
    assert wrap(LogisticRegression()).fit(matrix, y).score(matrix, y) > 0.9


@WRAPPERS
def test_a_frozen_estimator_keeps_its_answers_also_for_a_class_without_rows(wrap):
    past, labels = gauges(seed=1)
    frozen = FrozenEstimator(
        LogisticRegression().fit(past, np.where(past["u"] > 1, "high", labels))
    )
    X, y = gauges()
    predicted = wrap(frozen).fit(X, y).predict(X[["v", "u"]])
    assert "high" in predicted
    assert (predicted == frozen.predict(X)).all()
    with pytest.raises(InputError, match="frozen estimator answers 'high'"):
        wrap(frozen).fit(X, y == "over")


def test_a_decision_function_ranks_the_rows():
    X, y = gauges()
    reliability = CertifiedClassifier(RidgeClassifier(), 0.8).fit(X, y).decide(X)["reliability"]
    assert reliability.corr((X["u"] - X["v"]).abs(), "spearman") > 0.95


def test_a_member_of_a_pool_gets_its_own_columns_and_classes():
    X, y = gauges()
    picker = make_column_transformer(("passthrough", ["u", "v"]))
    member = make_pipeline(picker, LogisticRegression(class_weight={"over": 1.1}))
    assert MCSSClassifier([member], design="SB").fit(X, y).score(X[["v", "u"]], y) > 0.9


def noisy_gauges(rows, seed):
    X, y = gauges(rows, seed)
    return X + np.random.default_rng(seed + 50).normal(size=X.shape) / 2, y


@WRAPPERS
@pytest.mark.parametrize(
    "own",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.95),
        FixedThresholdClassifier(RidgeClassifier(), threshold=-0.5),
        TunedThresholdClassifierCV(
            LogisticRegression(), scoring="f1_macro", thresholds=[0.05, 0.1]
        ),
    ],
    ids=["fixed", "on scores", "tuned"],
)
def test_a_frozen_estimator_answers_by_its_own_threshold(wrap, own):
    frozen = FrozenEstimator(clone(own).fit(*noisy_gauges(300, seed=1)))
    X, y = noisy_gauges(300, seed=0)
    assert (frozen.predict(X) != frozen.estimator_.predict(X)).mean() > 0.1
    assert (wrap(frozen).fit(X, y).predict(X) == frozen.predict(X)).all()


@pytest.mark.parametrize("costs", [None, {"defer": 1, "error": 5}])
@pytest.mark.parametrize("evidence", ["frozen", "holdout", "cross"])
def test_the_answers_of_a_threshold_are_the_ones_certified(evidence, costs):
    own = FixedThresholdClassifier(LogisticRegression(), threshold=0.95)
    if evidence == "frozen":
        own = FrozenEstimator(own.fit(*noisy_gauges(300, seed=1)))
        evidence = "auto"
    model = CertifiedClassifier(own, 0.85, evidence=evidence, costs=costs)
    model.fit(*noisy_gauges(900, seed=0))
    X, y = noisy_gauges(3000, seed=2)
    decided = model.decide(X)
    under = model.predict_proba(X)[:, 1]
    answers = np.where(under >= 0.95, "under", "over")
    assert (decided["prediction"] == answers).all()
    assert model.certificate_["overall_accuracy"] == pytest.approx((answers == y).mean(), abs=0.09)
    assert (answers == y)[decided["accepted"]].mean() > 0.85
    support = pd.Series(np.where(answers == "under", under, 1 - under))
    assert decided["reliability"].corr(support) > 0.999


class Improper(LogisticRegression):
    def __init__(self, spoil=None):
        super().__init__()
        self.spoil = spoil

    def predict_proba(self, X):
        return self.spoil(super().predict_proba(X))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda base: CertifiedClassifier(base, 0.8),
        lambda base: CertifiedClassifier(FrozenEstimator(base.fit(*gauges())), 0.8),
        lambda base: SSTClassifier(base, cv=2),
        lambda base: MCSSClassifier([base], design="SB"),
    ],
    ids=["certified", "frozen", "sst", "mcss"],
)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: np.full_like(p, 11.6), "values outside 0 to 1"),
        (lambda p: p * 0 + [-0.5, 1.5], "values outside 0 to 1"),
        (lambda p: p / 2, "rows that do not sum"),
        (lambda p: p[:, 1], "an array of the wrong shape"),
    ],
)
def test_what_are_no_probabilities_is_refused(wrap, spoil, message):
    with pytest.raises(InputError, match=f"Improper gives {message}"):
        wrap(Improper(spoil)).fit(*gauges())


def test_nan_is_refused_outside_a_selection():
    with pytest.raises(InputError, match="Improper gives NaN"):
        CertifiedClassifier(Improper(lambda p: p * np.nan)).fit(*gauges())


def test_rounded_probabilities_are_taken():
    model = CertifiedClassifier(Improper(lambda p: np.floor(100 * p) / 100), 0.8).fit(*gauges())
    assert model.certificate_["certified"]


@WRAPPERS
@pytest.mark.parametrize(
    "around",
    [
        lambda cv: GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=cv),
        lambda cv: GridSearchCV(AdaBoostClassifier(), {"n_estimators": [2]}, cv=cv),
        lambda cv: make_pipeline(
            StandardScaler(), CalibratedClassifierCV(RidgeClassifier(), cv=cv)
        ),
    ],
    ids=["search", "search without routing", "nested"],
)
def test_groups_reach_a_splitter_row_by_row(wrap, around):
    X, y = gauges()
    groups = np.arange(len(X)) // 6
    matches = []

    class Witness(GroupKFold):
        def split(self, X, y=None, groups=None):
            marks = pd.factorize(np.asarray(X)[:, 2])[0]
            matches.append((pd.factorize(groups)[0] == marks).all())
            return super().split(X, y, groups)

    wrap(around(Witness(2))).fit(X.assign(mark=np.sin(groups)), y, groups=groups)
    assert matches
    assert all(matches)


def test_one_rows_new_gap_changes_nothing_for_the_others():
    X, y = gauges()
    X.loc[::5, "u"] = np.nan
    imputer = SimpleImputer(strategy="constant", fill_value=3)
    picker = make_column_transformer((imputer, ["u"]), remainder="passthrough")
    model = CertifiedClassifier(make_pipeline(picker, LogisticRegression()), 0.8).fit(X, y)
    alone = model.decide(X[1:])
    X.loc[0, "v"] = np.nan
    pd.testing.assert_frame_equal(model.decide(X)[1:], alone)


def test_a_frozen_estimator_that_takes_no_gap_is_tested_on_rows_with_some():
    X, y = gauges()
    frozen = FrozenEstimator(LogisticRegression().fit(*gauges(seed=1)))
    X.loc[::20, "u"] = np.nan
    assert CertifiedClassifier(frozen, 0.8).fit(X, y).score(X, y) > 0.9
