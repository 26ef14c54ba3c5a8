import numpy as np
import pandas as pd
import pytest

from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of, load_dataset, match_classes
from demur.tables.parsing.kinds import later_repeats
from demur.tables.preprocessor import Features


def cases(y, columns=None, **settings):
    cells = pd.DataFrame({"x": [str(n % 3) for n in range(len(y))], "y": y, **(columns or {})})
    return dataset_of(cells, TableSettings(**{"target": "y", **settings}))


def test_spellings_merge_and_rows_without_a_class_are_counted():
    found = cases(["Fixed", "fixed ", "", "FIXED", "None", "Fixed", "?"], target=" Y")
    assert (found.column("target"), found.classes) == ("y", ("Fixed", "None"))
    assert found.labels.y.tolist() == [0, 0, 0, 1, 0]
    assert found.rows.tolist() == [0, 1, 3, 4, 5]
    assert found.cells["x"].tolist() == ["0", "1", "0", "1", "2"]
    assert "'Fixed', 'FIXED', 'fixed'" in found.notices[0]
    assert found.notices[1].startswith("2 rows without a class")


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["1.0", "2", "2.0", "NaN"], ("1", "2")),
        ([1.0, 2.0, np.nan], ("1", "2")),
        (["EU", "NA"], ("EU", "NA")),
        (["1.1", "1.10", "01"], ("01", "1.1", "1.10")),
        (["0", "1", "unknown", "-", "NA", ""], ("-", "0", "1", "unknown")),
        (["AA", "Aa", "aa"] * 5, ("AA", "Aa", "aa")),
        (["250", "250.0", "250.00", "401.9"] * 5, ("250", "250.0", "250.00", "401.9")),
        (["0", "1", "0.0", "1.0", "0.00", "1.00"] * 5, ("0", "1")),
        (["Y", "y", "N", "n"] * 5, ("N", "Y")),
    ],
)
def test_classes(y, classes):
    assert cases(y).classes == classes


def test_a_categorical_target_is_taken_as_written():
    y = ["-", "1", "1.0", "2", "NA", "No", "no"]
    found = cases([*y, " no ", ""], categorical="y")
    assert found.classes == tuple(y)
    assert found.labels.y.tolist() == [*range(7), 6]


def test_match_classes():
    column = pd.Series([" FIXED", 3.0, None, "", "other"], dtype=object)
    assert match_classes(column, ("3", "Fixed")).tolist() == [1, 0, -1, -1, -2]


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        (["a", "b"], {"target": "yy"}, r"no column 'yy' \(target\). Did you mean 'y'"),
        (["a", "b"], {"ignore": "nope"}, r"no column 'nope' \(ignore\)"),
        (["a", "b"], {"ignore": "y"}, "is the target"),
        (["a", "b"], {"ignore": "x"}, "No column is left"),
        (["a", "b"], {"text": "x", "numeric": "X"}, "both numeric and text"),
        (["a", "A", ""], {}, "only the class"),
        (["", ""], {}, "no row with a class"),
        ([f"T{n}" for n in range(40)], {}, "identifier"),
        ([n % 30 / 7 for n in range(900)], {}, "measurement"),
        ([f"c{n % 1001}" for n in range(4004)], {}, "1,000 classes"),
    ],
)
def test_refusals(y, settings, message):
    with pytest.raises(InputError, match=message):
        cases(y, **settings)


def test_many_numbers_are_classes_if_declared():
    assert len(cases([n % 60 for n in range(600)], categorical="y").classes) == 60


def test_groups_and_times_are_labels_and_not_features():
    columns = {
        "who": ["Ann", "", "ann ", "", "Bo"],
        "day": ["2/1/24", "13/1/24", "2/1/24", "1/2/24", ""],
    }
    found = cases(list("ababa"), columns, group="who", time="day")
    assert list(found.cells) == ["x"]
    assert found.labels.groups.tolist() == [0, 1, 0, 2]
    assert found.labels.times.tolist() == [0, 1, 0, 2]
    assert found.notices == ("1 row without a time is set aside.",)
    assert found.take(np.array([3])).labels.times.tolist() == [2]
    assert cases(["a", "b"], {"year": ["2010", "999"]}, time="year").labels.times.tolist() == [1, 0]
    with pytest.raises(InputError, match="'soon', which is neither"):
        cases(["a", "b"], {"day": ["2024-01-01", "soon"]}, time="day")


def test_a_column_named_by_number_is_counted_in_the_whole_table():
    settings = TableSettings(target=1, categorical=3)
    found = dataset_of(pd.DataFrame({"y": ["a", "b"], "p": [1, 2], "q": [3, 4]}), settings)
    assert [c.kind for c in found.schema(settings).columns] == ["number", "category"]


def test_later_repeats_agree_with_pandas():
    cells = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (300, 6)))
    assert later_repeats(cells).tolist() == cells.duplicated().tolist()


def test_cases_keep_the_conventions_that_only_an_ignored_column_showed(tmp_path):
    rows = [f"0{n}/03/2024;2{n}/03/2024;{'ab'[n % 2]}" for n in range(1, 9)]
    (tmp_path / "t.csv").write_text("\n".join(["opened;closed;y", *rows]))
    settings = TableSettings(data=str(tmp_path / "t.csv"), target="y", ignore="closed")
    cases = load_dataset(settings).take(slice(2, 6))
    opened = Features.parse(cases, settings).typed["opened"]
    assert opened.tolist() == pd.date_range("2024-03-03", periods=4).tolist()
