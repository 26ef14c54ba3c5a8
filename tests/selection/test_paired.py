import numpy as np
import pandas as pd
import pytest
from scipy import stats

from demur.methods.select.paired import differences
from demur.reports.ruta.differences import difference_rows


def synthetic(runs):
    """Runs and folds whose luck, which both designs share, is far above their difference."""
    random = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product([range(runs), ["a", "b"], range(5)])
    folds = keys.to_frame(index=False, name=["run", "design", "fold"]).assign(rows=100)
    luck = random.integers(60, size=(runs, 1, 5))
    folds["errors"] = (luck + random.integers(9, size=(runs, 2, 5))).ravel()
    searched = random.random((runs, 1)) / 2 + random.random((runs, 2)) / 50
    return folds[::5].assign(search_error=searched.ravel()), folds


def test_search_errors_have_the_interval_of_the_paired_t_test():
    runs, folds = synthetic(8)
    found = differences(runs, folds).iloc[0]
    test = stats.ttest_rel(runs.search_error[1::2], runs.search_error[::2])
    assert found[:4].tolist() == ["b", "a", "search_error", 8]
    assert (found.low, found.high) == pytest.approx(test.confidence_interval())


def test_held_out_errors_have_the_interval_of_nadeau_and_bengio():
    runs, folds = synthetic(8)
    gaps = np.diff(folds.errors.to_numpy().reshape(8, 2, 5), axis=1).ravel() / 100
    error = np.sqrt((1 / 40 + 100 / 400) * gaps.var(ddof=1))
    found = differences(runs, folds).iloc[1]
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 39, gaps.mean(), error))


def test_one_run_gives_an_interval_for_the_held_out_error_alone():
    _, (pair, searched, held_out) = difference_rows(differences(*synthetic(1)))
    assert (pair, " to " in searched, " to " in held_out) == ("b − a", False, True)
