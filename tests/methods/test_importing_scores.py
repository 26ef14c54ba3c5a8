import numpy as np
import pandas as pd
import pytest
from compared import prepared_of

from demur._core.files import write_frame
from demur.errors import InputError
from demur.methods.compare.folds import exported_folds, folds_of, plan_folds
from demur.methods.compare.importing import import_scores

FEATURES = pd.DataFrame({"x": np.arange(40.0)})
PREPARED = prepared_of(FEATURES, ["007", "None"] * 20)
FOLDS = folds_of(plan_folds(PREPARED, 4, 2, seed=5), PREPARED.labels, range(4))
THEIRS = (
    exported_folds(PREPARED, FOLDS)
    .eval("reliability = -row")
    .rename(columns={"truth": "prediction"})
)


def imported(table, file):
    write_frame(file, table)
    return import_scores(file, 5, PREPARED, FOLDS)


@pytest.mark.parametrize("name", ["theirs.csv", "theirs.parquet"])
def test_lines_are_matched_by_row_and_seed_in_any_order(name, tmp_path):
    both = pd.concat([THEIRS.assign(seed=5), THEIRS.assign(seed=6, reliability=0)])
    scores = imported(both.sample(frac=1, random_state=0), tmp_path / name)
    assert list(scores["row"]) == [row for fold in FOLDS for row in PREPARED.rows[fold.test]]
    assert list(scores["reliability"]) == list(-scores["row"])
    assert list(scores["prediction"]) == list(scores["truth"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (THEIRS.drop(columns="fold"), "no column 'fold'"),
        (THEIRS[1:], "row 0 is missing"),
        (pd.concat([THEIRS, THEIRS[:2]]), "2 rows, such as row 0, are there twice"),
        (THEIRS.eval("row = row + 1"), "40 rows, such as row 1, are not among"),
        (THEIRS.eval("fold = (fold + 1) % 4"), "in another fold"),
        (THEIRS.assign(prediction=7), "predicted as '7'. The classes are '007', 'None'"),
        (THEIRS.assign(reliability="high"), "without a finite number"),
        (THEIRS.assign(reliability=np.inf), "without a finite number"),
        (THEIRS.assign(seed=1), "no line for the seed 5"),
        (pd.DataFrame(), "cannot be read"),
    ],
)
def test_a_file_that_does_not_match_is_refused_with_its_cause(table, message, tmp_path):
    with pytest.raises(InputError, match=rf"scores in 'theirs\.csv': .*{message}"):
        imported(table, tmp_path / "theirs.csv")


def test_under_time_the_export_trains_on_earlier_rows_alone():
    times = np.arange(40) // 10
    prepared = prepared_of(FEATURES, ["a", "b"] * 20, times=times)
    folds = folds_of(plan_folds(prepared, 3, 2, seed=0), prepared.labels, range(3))
    exported = exported_folds(prepared, folds)
    assert list(exported["fold"][::10]) == [-1, -1, 1, 2]
    assert list(exported["train_1"]) == list(times < 2)
    assert list(exported["train_2"]) == list(times < 3)
