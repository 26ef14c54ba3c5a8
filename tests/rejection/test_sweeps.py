import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from demur.rejection.metrics import augrc, augrc_influence, margin_of_error
from demur.rejection.sweeps import all_thresholds, faultless_rejection, spaced_thresholds, sweep
from demur.rejection.validity import observed_error

answers = st.lists(st.tuples(st.integers(0, 8), st.booleans()), min_size=1, max_size=40).map(
    lambda rows: (np.array([r for r, _ in rows]) / 8, np.array([right for _, right in rows]))
)


@given(answers)
def test_a_sweep_accepts_each_set_of_most_reliable_rows_once(answers):
    reliability, correct = answers
    accepted = [reliability >= least for least in sorted(set(reliability))]
    rates = sweep(reliability, correct, all_thresholds(reliability))
    assert rates.rejection == pytest.approx([1 - rows.mean() for rows in accepted])
    assert rates.accuracy == pytest.approx([correct[rows].mean() for rows in accepted])


@given(answers)
def test_r_is_the_first_point_of_the_sweep_with_accuracy_one(answers):
    rates = sweep(*answers, all_thresholds(answers[0]))
    expected = min(rates.rejection[rates.accuracy == 1], default=np.nan)
    assert faultless_rejection(*answers) == pytest.approx(expected, nan_ok=True)


@given(answers, st.integers(1, 5))
def test_spaced_thresholds_are_few_of_all_and_keep_both_ends(answers, steps):
    every = all_thresholds(answers[0])
    spaced = spaced_thresholds(answers[0], steps)
    assert {every[0], every[-1]} <= set(spaced) <= set(every)
    assert len(spaced) <= steps + 1


def test_a_class_without_rows_has_no_rates():
    none = np.empty(0), np.empty(0, bool)
    assert np.isnan(sweep(*none, np.zeros(1))).all()
    assert np.isnan(faultless_rejection(*none))
    assert np.isnan(observed_error(none[0])).all()


@given(answers)
def test_augrc_equals_its_form_in_auroc_and_accuracy(answers):
    reliability, correct = answers
    accuracy = correct.mean()
    auroc = roc_auc_score(correct, reliability) if 0 < accuracy < 1 else 1
    expected = (1 - auroc) * accuracy * (1 - accuracy) + (1 - accuracy) ** 2 / 2
    assert augrc(reliability, correct) == pytest.approx(expected)


def two_methods(random, groups, copies):
    """They are right on mostly the same rows, and the second has ties."""
    chance = random.random(groups)
    luck = random.random(groups)
    first = chance, luck < 0.5 + chance / 2
    second = (chance + random.normal(0, 0.3, groups)).round(1), luck < 0.45 + chance / 2
    return [[values.repeat(copies) for values in method] for method in (first, second)]


@pytest.mark.parametrize("copies", [1, 4])
def test_the_paired_interval_covers_the_true_difference_95_times_in_100(copies):
    random = np.random.default_rng(0)
    differences, margins = np.empty((2, 600))
    for trial in range(600):
        first, second = two_methods(random, 400, copies)
        differences[trial] = augrc(*first) - augrc(*second)
        groups = np.arange(400).repeat(copies) if copies > 1 else None
        margins[trial] = margin_of_error(augrc_influence(*first) - augrc_influence(*second), groups)
    covered = abs(differences - differences.mean()) <= margins
    assert covered.mean() == pytest.approx(0.95, abs=0.025)
