"""What each kind of evidence must not be fooled by. All data is synthetic."""

import numpy as np
import pandas as pd
import populations
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sides import certification_of, division_of
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from demur import CertifiedClassifier, load
from demur.certify.race import candidates_of, giveaways_of, leak_in
from demur.certify.run import certify
from demur.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GIVEN = {"given": ["answer", "confidence"], "accuracy": 0.8}


def sample(population, rows, seed=0, **options):
    random = np.random.default_rng(seed)
    X, chances = population(rows, random, **options)
    return X, pd.Series(populations.drawn(chances, random), name="y")


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=20, max_size=40))
def test_rows_are_one_record_if_their_id_or_their_content_says_so(pairs):
    ids, contents = np.transpose(pairs)
    cells = np.random.default_rng(0).normal(size=(41, 6))[contents]
    table = pd.DataFrame(cells).assign(case=[f"c{n}" for n in ids], y=np.arange(len(ids)) % 2)
    work = certification_of(table, id="case", certify={"repeats": "copies"})
    joined = (ids[:, None] == ids) | (contents[:, None] == contents)
    for _ in range(6):
        joined = joined @ joined
    records = work.survey.sampling.records
    if not work.cases.records(work.table).twins_by_chance:
        assert ((records[:, None] == records) == joined).all()


def test_no_copy_under_a_fresh_id_trains_the_model_that_its_twin_tests():
    X, y = sample(populations.many_weak_columns, 300)
    table = pd.concat([X.assign(y=y)] * 2).assign(case=[f"c{n}" for n in range(600)])
    division = division_of(table, id="case")
    distinct = division.tested[division.sampling.take(division.tested).readings()[-1].rows]
    assert len(distinct) > 60
    assert not set(distinct % 300) & set(division.rest % 300)


def test_cases_that_only_look_alike_all_count_where_they_have_ids():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(3, size=(600, 3)), columns=["a", "b", "y"])
    division = division_of(table.assign(case=[f"c{n}" for n in range(600)]), id="case")
    assert division.independent_rows == len(division.tested) > 150


@pytest.mark.parametrize("holdout", [None, 0.5])
def test_an_answer_counts_only_where_another_row_has_its_class(holdout):
    X, y = sample(populations.answers_of_400_classes, 300)
    work = certification_of(
        X.assign(y=y),
        given=GIVEN["given"],
        categorical=["y"],
        certify={"method": "given", "evidence": "auto", "holdout": holdout, "accuracy": 0.6},
    )
    others = y.value_counts().reindex(X["answer"], fill_value=0).to_numpy() - (X["answer"] == y)
    expected = (others.to_numpy() == 0)[work.division.tested].sum()
    assert certify(work).certificate.tally.unfamiliar == expected > 20


@pytest.mark.parametrize("named", [str, lambda name: int(name.split()[1])])
def test_a_source_keeps_its_answers_that_no_checked_row_has_had(named, tmp_path):
    X, y = sample(populations.answers_of_400_classes, 6000)
    X, y = X.assign(answer=X["answer"].map(named)), y.map(named).astype(object)
    model = CertifiedClassifier(**GIVEN).fit(X, y.where(y.index < 300))
    assert set(model.classes_) > set(y[:300])
    model.save(tmp_path / "model.demur")
    decided = load(tmp_path / "model.demur").decide(X[300:])
    accepted = decided["accepted"]
    assert (decided["reason_code"] == "no_given_answer").mean() < 0.05
    assert (decided["prediction"] == X["answer"][300:])[accepted].all()
    assert (model.predict(X[300:]) == decided["prediction"]).all()
    assert (decided["prediction"] == y[300:])[accepted].mean() > 0.8


def test_a_refusal_is_no_class_where_the_checks_have_met_all_classes():
    X, y = sample(populations.answers, 400)
    X.loc[:40, "answer"] = "I cannot tell"
    assert len(CertifiedClassifier(**GIVEN).fit(X, y).classes_) == 4


@pytest.mark.parametrize(
    ("method", "parameter"),
    [("boosting", "rounds"), ("logistic", "penalty"), ("nn", "n_neighbors")],
)
def test_the_saved_model_takes_what_the_folds_chose(method, parameter):
    X, y = sample(populations.interactions, 500)
    work = certification_of(X.assign(y=y), certify={"method": method, "evidence": "cross"})
    splits = work.training.splits()
    chosen = []
    for train, _ in splits:
        data = work.training.fit(train)[1].take(train)
        labels = work.training.labels.take(train)
        chosen.append(candidates_of(work).fit([method], data, labels, 0)[method].chosen[parameter])
    mean = np.exp(np.log(chosen).mean())
    expected = mean if parameter == "penalty" else round(mean)
    assert certify(work).classifier.chosen[parameter] == pytest.approx(expected)


def test_a_date_whose_later_rows_are_harder_is_taken_as_the_time():
    X, y = sample(populations.drifting, 2000)
    with pytest.warns(UserWarning, match="'date'"):
        found = CertifiedClassifier("logistic", 0.9).fit(X, y)
    named = CertifiedClassifier("logistic", 0.9).fit(X.drop(columns="date"), y, time=X["date"])
    assert (found.certificate_.time, found.certificate_.evidence) == ("date", "holdout")
    assert found.certificate_.holdout_rows == named.certificate_.holdout_rows
    assert found.decide(X)["accepted"].mean() == pytest.approx(
        named.decide(X.drop(columns="date"))["accepted"].mean(), abs=0.05
    )
    kept = CertifiedClassifier("logistic", 0.9, not_time=["Date"]).fit(X, y)
    assert (kept.certificate_.time, kept.certificate_.evidence) == (None, "cross")


def test_a_frozen_model_that_falls_with_the_date_is_tested_on_the_latest_rows():
    X, y = sample(populations.drifting, 2000)
    numbers = FunctionTransformer(lambda X: X.drop(columns="date"))
    early = make_pipeline(numbers, LogisticRegression())
    early.fit(*sample(populations.drifting, 500, seed=1, end=0.2))
    model = CertifiedClassifier(FrozenEstimator(early), 0.9).fit(X, y)
    assert model.certificate_.time == "date"
    assert model.certificate_.holdout_rows == pytest.approx(600, abs=10)


def test_a_date_without_drift_changes_nothing():
    def is_found(seed):
        X, y = sample(populations.interactions, 600, seed)
        days = pd.date_range("2023-01-01", periods=600).strftime("%Y-%m-%d")
        return certification_of(X.assign(date=days, y=y)).survey.time is not None

    assert sum(map(is_found, range(20))) <= 1


def test_a_setting_that_names_no_column_is_refused():
    with pytest.raises(InputError, match="'x99'"):
        CertifiedClassifier("nb", known_in_advance=["x99"]).fit(*sample(populations.rare_class, 99))


def test_a_leak_is_found_beside_a_rare_class():
    random = np.random.default_rng(0)
    y = random.random(40_000) < 0.002
    table = pd.DataFrame({"amount": random.normal(size=len(y)), "refunded": y * 7.5, "y": y})
    work = certification_of(table)
    assert "'refunded'" in leak_in(work, giveaways_of(work))
    assert not giveaways_of(certification_of(table, certify={"known_in_advance": ["refunded"]}))


@pytest.mark.parametrize("is_fair", [True, False])
def test_many_categories_make_a_sample_unfair_only_if_it_is(is_fair):
    called = 0
    for seed in range(10):
        X, y = sample(populations.answers, 1500, seed)
        branch = np.random.default_rng(seed + 100).integers(100, size=1500)
        is_checked = y.index < 400 if is_fair else branch < 27
        X["branch"] = [f"b{number}" for number in branch]
        called += bool(
            CertifiedClassifier(**GIVEN).fit(X, y.where(is_checked)).certificate_.unlabelled
        )
    assert called <= 1 if is_fair else called == 10
