import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from compared import INNER_FOLDS, SEED, compare, prepared_of

from demur.catalogue import CATALOGUE, SCORES
from demur.classifiers.c45.classifier import C45Classifier
from demur.classifiers.foreign import seeded
from demur.classifiers.naive_bayes import NaiveBayesClassifier
from demur.classifiers.neighbours.classifier import NeighboursClassifier
from demur.errors import InputError
from demur.methods.building import build
from demur.methods.compare.artefacts import p_columns
from demur.methods.compare.confidence import score_confidence
from demur.methods.compare.evaluation import PooledAnswers, evaluate
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.meta_data import stack
from demur.settings.lineup import methods_named
from demur.typicalness.mct import MCTClassifier
from demur.typicalness.sst import SSTClassifier
from demur.typicalness.tcmnn import TCMNNClassifier

DATA = Path(__file__).parents[2] / "data"
BASES = {"nb": NaiveBayesClassifier, "nn": NeighboursClassifier, "c45": C45Classifier}


def sample_of(name, rows):
    table = pd.read_csv(DATA / f"{name}.csv", keep_default_na=False, na_values=[""])
    table = table.sample(rows, random_state=0, ignore_index=True)
    return prepared_of(
        table.iloc[:, :-1].drop(columns="flight_date", errors="ignore"), table.iloc[:, -1]
    )


def tables_of(prepared, scores):
    methods = methods_named(scores)
    answers = {
        method: PooledAnswers.of(methods[method], scores[method], prepared.classes)
        for method in scores
    }
    return {name: table.set_index("method") for name, table in evaluate(answers, None).items()}


@pytest.fixture(scope="module", params=["birdstrikes", "splice"])
def real(request):
    prepared = sample_of(request.param, 900)
    return prepared, *compare(prepared, sst_all=True)


def test_a_folds_scores_equal_the_estimators(real):
    prepared, folds, scores, settings = real
    fold = folds[1]
    X = prepared.features
    y = np.array(prepared.classes)[prepared.labels.y]
    estimators = {"tcmnn": TCMNNClassifier("auto")}
    for name, base in BASES.items():
        chosen = settings[name].query("fold == 1")
        base = base(**dict(zip(chosen["setting"], map(json.loads, chosen["value"]), strict=True)))
        tuned = seeded(build(CATALOGUE[name]), SEED)
        estimators[name] = tuned if name == "nn" else tuned.set_params(cv=INNER_FOLDS)
        estimators[f"mct-{name}"] = MCTClassifier(base, cv=INNER_FOLDS, random_state=SEED)
        estimators[f"sst-{name}"] = SSTClassifier(base, cv=INNER_FOLDS, random_state=SEED)
    bases = [estimators[f"sst-{name}"].estimator for name in BASES]
    estimators["sst-all"] = SSTClassifier(bases, cv=INNER_FOLDS, random_state=SEED)
    for method, estimator in estimators.items():
        estimator.fit(X.iloc[fold.train], y[fold.train])
        tested = X.iloc[fold.test]
        ours = scores[method].query("fold == 1")
        theirs = (
            estimator.predict_proba(tested)
            if method in BASES
            else p_columns(estimator.assess(tested))
        )
        np.testing.assert_array_equal(p_columns(ours), theirs, err_msg=method)
        assert list(ours["prediction"]) == list(estimator.predict(tested))


def test_the_truth_has_a_p_value_up_to_a_tenth_in_at_most_about_a_tenth_of_real_rows(real):
    prepared, _, scores, _ = real
    error = tables_of(prepared, scores)["validity"].query("significance == 0.1")["error"]
    assert len(error) == 8
    assert error.max() <= 0.1 + 3 * np.sqrt(0.1 * 0.9 / 900)


def test_with_shuffled_labels_no_method_beats_the_majority_class(real):
    prepared = real[0]
    y = np.random.default_rng(0).permutation(prepared.labels.y)
    shuffled = replace(prepared, labels=replace(prepared.labels, y=y))
    accuracy = tables_of(shuffled, compare(shuffled)[1])["summary"]["accuracy"]
    majority = shuffled.labels.counts.max() / 900
    assert len(accuracy) == 10
    assert accuracy.max() <= majority + np.sqrt(majority * (1 - majority) / 900)


def test_a_test_rows_class_changes_nothing_that_is_said_of_its_fold():
    prepared = sample_of("birdstrikes", 200)
    fold = compare(prepared, bases=())[0][0]
    y = prepared.labels.y.copy()
    y[fold.test] = (y[fold.test] + 1) % len(prepared.classes)
    changed = replace(prepared, labels=replace(prepared.labels, y=y))
    for base in BASES:
        before, after = (
            fit_base(build(CATALOGUE[base]), SEED, p, fold) for p in (prepared, changed)
        )
        assert before["scores"].drop(columns="truth").equals(after["scores"].drop(columns="truth"))
        assert before["out_of_fold"].equals(after["out_of_fold"])
    for name, score in SCORES.items():
        stage = partial(score_confidence, name, resolve_name(score.estimator))
        found = [
            stage(stack(fit["out_of_fold"], fit["scores"]), fit["inner_scores"], SEED, cases, fold)
            for fit, cases in ((before, prepared), (after, changed))
        ]
        pd.testing.assert_frame_equal(*(each["scores"].drop(columns="truth") for each in found))


def separable(rows):
    truth = np.array(["a", "b"] * (rows // 2))
    return pd.DataFrame({"x": (truth == "b") * 100.0 + np.arange(rows) % 7}), truth


def test_mct_works_over_a_base_that_is_never_wrong():
    prepared = prepared_of(*separable(40))
    summary = tables_of(prepared, compare(prepared, ["nb"])[1])["summary"]
    assert summary.loc["mct-nb", ["accuracy", "augrc", "R", "R_a", "R_b"]].to_dict() == {
        "accuracy": 1,
        "augrc": 0,
        "R": 0,
        "R_a": 0,
        "R_b": 0,
    }


@pytest.mark.parametrize("rows", [4, 24])
def test_a_class_or_a_table_may_have_fewer_rows_than_folds(rows):
    features, truth = separable(rows)
    truth[0] = "c"
    prepared = prepared_of(features, truth)
    scores = compare(prepared, n_folds=5, with_scores=SCORES)[1]
    for method in scores.values():
        assert sorted(method["row"]) == list(prepared.rows)
        assert method.notna().all(axis=None)
    assert tables_of(prepared, scores)["summary"]["R_c"].isna().all()


def test_two_rows_are_too_few():
    with pytest.raises(InputError, match="three or more rows"):
        compare(prepared_of(*separable(2)))


def test_under_time_a_fold_is_tested_once_its_past_can_be_split():
    times = np.arange(40) // 10
    folds, scores, _ = compare(prepared_of(*separable(40), times=times), ["nb"], with_scores=SCORES)
    assert [(set(times[f.train]), set(times[f.test])) for f in folds] == [
        ({0, 1}, {2}),
        ({0, 1, 2}, {3}),
    ]
    assert all(method.notna().all(axis=None) for method in scores.values())


def test_no_group_straddles_an_outer_or_inner_split():
    groups = np.arange(60) // 4
    for fold in compare(prepared_of(*separable(60), groups=groups), ())[0]:
        inner = [(fold.train[train], fold.train[test]) for train, test in fold.inner]
        for train, test in [(fold.train, fold.test), *inner]:
            assert not set(groups[train]) & set(groups[test])


def test_confidence_can_rank_the_typicalness_methods_but_not_a_base():
    scores = compare(sample_of("birdstrikes", 90), ["nb"], reliability="confidence")[1]
    for method, rows in scores.items():
        assert rows["reliability"].equals(rows["credibility" if method == "nb" else "confidence"])


def test_meta_data_say_where_the_base_was_right():
    def rows(row, truth, p_a):
        return pd.DataFrame({"row": row, "fold": 0, "truth": truth, "p_a": p_a}).eval(
            "p_b = 1 - p_a"
        )

    meta_data = stack(rows([0, 1], ["a", "b"], [0.5, 0.5]), rows([2], ["b"], [0.1]))
    assert list(meta_data["part"]) == ["train", "train", "test"]
    assert list(meta_data["correct"]) == [True, False, True]
