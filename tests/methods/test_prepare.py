import numpy as np
import pandas as pd
import pytest

from demur._core.files import read_json
from demur.errors import InputError
from demur.methods.prepare import load_prepared, load_prepared_dataset, prepare
from demur.settings.table import TableSettings
from demur.tables.dataset import load_dataset

TABLE = """y;row;code;size;name;who;day
a;1.234;1;0,5;Ann;p;2024-01-02
;5;1;1,5;Bo;p;2024-01-01
b;2.345;2;2,5;Cy;q;2024-01-01
"""


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    roles = {"ignore": ["name", "size"], "group": "who", "time": "day", "categorical": "3"}
    return TableSettings(data=str(tmp_path / "t.csv"), target="Y", **roles)


def test_prepared_files_give_back_the_cases_and_their_typed_values(settings, tmp_path):
    paths = tmp_path / "cases.parquet", tmp_path / "table.json"
    prepare(settings, *paths)
    first = [path.read_bytes() for path in paths]
    prepare(settings, *paths)
    assert [path.read_bytes() for path in paths] == first
    assert b"Ann" not in first[0]

    table = read_json(paths[1])
    assert (table["target"], table["rows"], table["class_counts"]) == ("y", 2, [1, 1])
    kinds = ["number", "category", "ignored", "ignored", "group", "time"]
    assert [column["kind"] for column in table["columns"]] == kinds

    stored = load_prepared_dataset(*paths)
    read = load_dataset(settings)
    pd.testing.assert_frame_equal(stored.cells, read.cells)
    assert (stored.notices, stored.roles) == (read.notices, read.roles)
    assert (stored.rows.tolist(), stored.labels.times.tolist()) == ([0, 2], [1, 0])
    # Only an ignored column shows that the points mark thousands, and code 2 is not in training.
    assert load_prepared(*paths).encoded(np.array([0])).values.tolist() == [[1234, 0], [2345, -1]]


def test_a_table_without_a_usable_feature_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("same,y\n1,a\n1,b\n")
    with pytest.raises(InputError, match="same: constant"):
        prepare(TableSettings(data=str(tmp_path / "t.csv"), target="y"), tmp_path, tmp_path)
