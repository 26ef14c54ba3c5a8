"""A guess never outranks what training or the file has shown, and merges or drops no data."""

import numpy as np
import pandas as pd
import pytest

from demur.errors import InputError
from demur.settings.table import FileSettings, TableSettings
from demur.tables.encoding.dates import Cycles
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import sampled_conventions
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.settling import settled


def frame(cells, name="x"):
    return pd.DataFrame({name: cells})


def column_of(cells, name="x", **settings):
    return Schema.infer(frame(cells, name), TableSettings(target="y", **settings)).columns[0]


def as_a_file(schema, cells):
    noted = sampled_conventions(cells, {})
    return schema.parse(cells, None, settled(schema, [(cells, noted)], FileSettings()))


def read(training, new):
    """None for a row that has a problem."""
    column = training if isinstance(training, Column) else column_of(training)
    parsed = as_a_file(Schema((column,)), frame(new))
    rows = zip(parsed.features["x"], parsed.problems, strict=True)
    return [None if problem else value for value, problem in rows]


DAY_FIRST = ["31/01/2024", "28/02/2024"]
STRAYS = [
    (["1,234.5", "2,000.25"], "7,500", "7,50"),
    (["1.234,5", "2.000,25"], "7.500", "7.50"),
    (["1.5", "2.25"], "7.125", "7,5"),
    (["1", "2"], "7,500", "7,50"),
    (DAY_FIRST, "08/03/2024", "03/13/2024"),
    (["2024-01-31", "2024-02-28"], "08/03/2024", "03/13/2024"),
]


@pytest.mark.parametrize(("training", "usual", "stray"), STRAYS)
@pytest.mark.parametrize(("rows", "strays"), [(3, 1), (30, 1), (200, 4)])
def test_strays_change_no_other_row(training, usual, stray, rows, strays):
    batch = [stray] * strays + [usual] * rows
    assert read(training, batch)[strays:] == read(training, [usual]) * rows


def test_a_stray_changes_no_other_column():
    schema = Schema.infer(pd.DataFrame({"x": ["1,234.5", "2,000.25"], "z": ["1", "2"]}))
    batch = pd.DataFrame({"x": ["7,500", "8", "9", "10"], "z": ["2,5", "3", "4", "5"]})
    assert as_a_file(schema, batch).features["x"][0] == 7500


def test_a_stray_does_not_settle_a_training_column():
    cells = frame([*(f"{n},500" for n in range(1, 9)), "7,50"])
    conventions = {"separator": ","}
    schema = Schema.infer(cells, None, conventions)
    assert schema.parse(cells, None, conventions).features["x"][0] == 1500


def test_a_file_in_another_convention_is_read_and_a_doubtful_one_is_not():
    days = pd.date_range("2024-03-01", periods=20)
    written = list(days.strftime("%m/%d/%Y"))
    assert read(DAY_FIRST, written) == list(days)
    assert read(DAY_FIRST, written[:14])[0] is None
    assert read(DAY_FIRST, written + DAY_FIRST * 4)[0] is None


def test_columns_that_differed_in_training_keep_their_own_conventions():
    schema = Schema.infer(pd.DataFrame({"x": DAY_FIRST, "z": ["01/31/2024", "02/28/2024"]}))
    batch = pd.DataFrame({"x": DAY_FIRST, "z": ["03/04/2024"] * 2})
    assert as_a_file(schema, batch).features["z"][0] == pd.Timestamp("2024-03-04")


@pytest.mark.parametrize("unseen", ["3.10", "03.1", "1E2", "0100", "100.00", "4.1", "TRUE", "7"])
def test_an_unseen_code_is_not_a_known_one(unseen):
    assert read(["3.1", "3.9", "4.10", "100", "1", "007", "beta"], [unseen]) == [unseen]


def test_typed_and_saved_again_cells_find_their_labels():
    codes = column_of(["007", "012", "120"], categorical="x")
    for cells in (["7", "120"], ["7.0", "120.0"], [7, 120], [7.0, 120.0]):
        assert read(codes, cells) == ["007", "120"]
    assert read(column_of(["1.50", "2.25"], categorical="x"), ["1.5", "2,25"]) == ["1.50", "2.25"]
    assert read(["3.9", "3.10", "beta"], pd.Series([3.1, "beta"])) == ["3.10", "beta"]
    assert read(column_of([True, False], categorical="x"), ["WAHR", "FALSE"]) == ["True", "False"]


def test_a_typed_number_cannot_choose_among_labels_of_its_value():
    codes = ["250", "250.0", "250.00", "401.9"] * 5
    assert read(codes, [250.0, 401.9]) == [None, "401.9"]


@pytest.mark.parametrize(
    "cells",
    [
        ["AA", "Aa", "aa"] * 5,
        ["AA"] * 90 + ["Aa"] * 9 + ["aa"],
        ["AaBb", "AABB", "aabb", "Aabb"] * 5,
        ["a", "A", "b", "B"] * 5,
        ["mW", "MW", "kW"] * 5,
        ["250", "250.0", "250.00"] * 5,
        ["250", "250.00", "428.0", "401.9", "V45"] * 5,
    ],
)
def test_plainly_distinct_labels_stay_apart(cells):
    assert set(column_of(cells).levels) == set(cells)
    assert read(cells, cells) == cells


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Fixed", "fixed ", "FIXED", "Broken"] * 5, 2),
        (["M", "m", "F", "f"] * 5, 2),
        (["UK", "uk", "France", "france"] * 5, 2),
        (["NY"] * 30 + ["ny"] * 3 + ["CA"] * 30, 2),
        (["1", "1.0", "2", "2.0", "more"] * 5, 3),
    ],
)
def test_spellings_of_one_label_merge_unless_the_column_is_categorical(cells, labels):
    assert len(column_of(cells).levels) == labels
    assert set(column_of(cells, categorical="x").levels) == set(map(str.strip, cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["29.4k", "914", "1.2M", "3K"], [29_400, 914, 1_200_000, 3000]),
        (["$1.5m", "$20k", "$2bn", "$900"], [1.5e6, 20_000, 2e9, 900]),
        (["1.2M", "950,000.5"], [1.2e6, 950_000.5]),
        (["5 m", "7.5 m"], [5, 7.5]),
        (["300 K", "273.5 K"], [300, 273.5]),
        (
            ["-1 days +23:00:00", "2 days 01:30:00", "-0:30:00", "1 day, 0:00:00"],
            [-1, 49.5, -0.5, 24],
        ),
        (pd.to_timedelta(["-90min", "1h", "0.36s"]), [-1.5, 1, 0.0001]),
        (pd.to_timedelta(["1h", "2h"]), [1, 2]),
        (pd.arrays.SparseArray([0, 1.5, 0], fill_value=0.0), [0, 1.5, 0]),
        (pd.arrays.SparseArray([0, 3, 0]), [0, 3, 0]),
    ],
)
def test_numbers(cells, values):
    assert read(cells, cells) == pytest.approx(values)


def test_a_value_fits_only_its_own_unit():
    assert read(["5 MB/s", "7 MB/s"], ["6 MB/s", "6 Mb/s", "6"]) == [6, None, 6]
    assert read(["5 mW", "7 mW"], ["6 mw", "6 MW"]) == [6, None]
    assert read(["29.4K", "30K"], ["914"]) == [None]
    assert read(["29.4k", "30k"], ["914"]) == [914]
    assert read(["0 days 01:00:00", "2 days 00:00:00"], ["3 days"]) == [72]
    assert read(["1 day", "3 days"], pd.to_timedelta(["36h"])) == [1.5]
    assert column_of(["5 MB", "5 Mb", "7 MB", "7 Mb"]).kind == "category"


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ("miles_to_date SalesToDate hours_on balance_at mileage_at_sale_date", "number"),
        ("to_date SaleDate date_of_birth createdAt paid_on", "date"),
    ],
)
def test_a_name_makes_dates_of_numbers_only_if_it_names_a_date(names, kind):
    assert {column_of([45296, 45339], name).kind for name in names.split()} == {kind}


INSTANTS = pd.Series(pd.date_range("2024-03-29", periods=30, freq="5h", tz="Europe/Paris"))


@pytest.mark.parametrize("training", [INSTANTS, INSTANTS.astype(str)], ids=["typed", "text"])
def test_an_instant_is_the_same_in_any_zone(training):
    schema = Schema.infer(frame(training))
    expected = schema.parse(frame(training)).features
    assert (expected["x"] == INSTANTS).all()
    tokyo = INSTANTS.dt.tz_convert("Asia/Tokyo")
    eastern = INSTANTS.dt.tz_convert("America/New_York").dt.strftime("%d %b %Y %H:%M %Z")
    unix = INSTANTS.map(lambda moment: str(int(moment.timestamp())))
    arrow = tokyo.astype("timestamp[s, tz=Asia/Tokyo][pyarrow]")
    for cells in (tokyo, tokyo.astype(str), tokyo.astype(object), eastern, unix, arrow):
        pd.testing.assert_frame_equal(schema.parse(frame(cells)).features, expected)


def test_typed_dates_are_encoded_on_trainings_clock():
    cycles = Cycles.fit(INSTANTS)
    assert np.array_equal(cycles.encode(INSTANTS.dt.tz_convert("+09:00")), cycles.encode(INSTANTS))


def test_a_time_without_a_zone_is_on_trainings_clock():
    assert read(INSTANTS, INSTANTS.dt.tz_localize(None)) == list(INSTANTS)


@pytest.mark.parametrize("cells", [INSTANTS, INSTANTS.astype(str)], ids=["typed", "text"])
def test_a_zone_cannot_be_brought_to_a_clock_that_named_none(cells):
    schema = Schema.infer(frame(INSTANTS.dt.tz_localize(None)))
    assert all("has a time zone" in problem for problem in schema.parse(frame(cells)).problems)


def test_columns_of_stored_models_read_as_they_did():
    local = list(INSTANTS.dt.tz_localize(None))
    assert read(Column("x", "date", ""), INSTANTS) == local
    assert read(Column("x", "date", ""), INSTANTS.astype(str)) == local
    assert read(Column("x", "number", "", ".", "k"), ["29.4k", "3K"]) == [29.4, 3]
    assert read(Column("x", "number", "", "", "mb"), ["5 MB", "6 Mb"]) == [5, 6]
    assert read(Column("x", "number", "", "", "h:mm:ss"), ["25:30:00.5"]) == [
        pytest.approx(25.5, 1e-12)
    ]
    merged = Column("x", "category", "", levels=("250", "401.9", "AA"))
    assert read(merged, ["250.00", "aa"]) == ["250", "AA"]


def test_dates_keep_their_order_beside_a_placeholder():
    born = pd.Series(np.array(["1940", "1960", "1980", "2000", "9999", "NaT"], "M8[s]"))
    ranks = Cycles.fit(born).encode(born)[:, -1]
    assert ranks == pytest.approx([-1, -0.5, 0, 0.5, 1, np.nan], nan_ok=True)


@pytest.mark.parametrize("names", [["x", "x"], ["X", " x"]])
def test_a_features_name_may_not_come_twice(names):
    schema = Schema.infer(frame([1.5, 2.5]))
    with pytest.raises(InputError, match="Several columns are named 'x'"):
        schema.parse(pd.DataFrame([[1, 2]], columns=names))
    assert schema.parse(pd.DataFrame([[1, 2, 3]], columns=["x", "z", "z"])).features["x"][0] == 1
