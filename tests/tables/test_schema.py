import datetime
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur._core.serialization import deserialize, serialize
from demur.errors import InputError
from demur.settings.table import FileSettings, TableSettings
from demur.tables.io.reading import read_cells
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.settling import settled

RANDOM = np.random.default_rng(0)
WORDS = ["fan", "is", "loud", "screen", "cracked", "no", "power", "after", "drop"]
NOTES = [" ".join(RANDOM.choice(WORDS, 6)) for _ in range(60)]


def frame(values, name="x"):
    return pd.DataFrame({name: list(values)})


def parsed(training, new, **given):
    """The new cells are a whole file."""
    schema = Schema.infer(frame(training))
    stated = FileSettings(**given)
    result = schema.parse(frame(new), stated, settled(schema, [(frame(new), {})], stated))
    return result.features["x"].tolist(), result.problems.tolist()


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", ["1", " 2.5", "NA", "?", "#DIV/0!"], "number"),
        ("x", ["5 kg", "7.5 kg"], "number"),
        ("x", [*map(str, range(0, 4000, 100)), *["not measured"] * 20], "number"),
        ("x", RANDOM.choice(10**6, 60, replace=False), "number"),
        ("x", ["2", "3", "4", "5more"] * 5, "category"),
        ("x", ["007", "012", "120"], "category"),
        ("x", ["1.2.10", "1.3.11"], "category"),
        ("x", ["None", "NA"], "category"),
        ("x", ["yes", ""], "category"),
        ("x", [True, False], "category"),
        ("x", ["Some college or a degree", "No degree at all"] * 30, "category"),
        ("x", [f"Brand{n % 40}" for n in range(60)], "category"),
        ("x", [f"E{n % 30}" for n in range(600)], "category"),
        ("x", ["2024-01-31", "2024-02-01 10:00"], "date"),
        ("x", ["09:30", "5:15 pm"], "date"),
        ("x", [20240131, 20240201], "date"),
        ("opened_at", [45296, 45339], "date"),
        ("created_at", [1707753911, 1708541732], "date"),
        ("Timestamp", [1707753911123, 1708541732456], "date"),
        ("revenue", [1707753911, 1708541732], "number"),
        ("x", [f"{hours}:10:05" for hours in range(25)], "number"),
        ("x", [2**62 + n % 3 for n in range(9)], "category"),
        ("x", NOTES, "text"),
        ("x", range(100, 160), "identifier"),
        ("x", [f"T-{n}" for n in range(30)], "identifier"),
        ("TicketId", [5, 900, 77], "identifier"),
        ("x", ["Same", "same "], "constant"),
        ("x", [3.0, 3.0], "constant"),
        ("x", ["", " ", "?"], "empty"),
        ("x", [np.nan, np.nan], "empty"),
    ],
)
def test_kinds_of_typed_cells_and_of_their_text(name, values, kind):
    cells = frame(values, name)
    for form in (cells, cells.astype(object), cells.astype(str).fillna("")):
        assert Schema.infer(form).columns[0].kind == kind


def test_an_identifier_is_judged_among_distinct_records():
    records = pd.DataFrame(
        {"x": [f"T-{n}" for n in range(30)], "a": [0, 1] * 15, "b": [0, 1, 2] * 10}
    )
    assert Schema.infer(pd.concat([records] * 2)).features == ("a", "b")
    assert Schema.infer(pd.concat([records] * 20)).features == ("x", "a", "b")


def test_settings_override_kinds():
    cells = pd.DataFrame(
        {"a": ["1", "2"], "b": ["01", "02"], "c": ["45296", "45297"], "d": NOTES[:2]}
    )
    given = TableSettings(target="y", categorical="A", numeric="b", dates="c", text="d")
    schema = Schema.infer(cells, given)
    assert [column.kind for column in schema.columns] == ["category", "number", "date", "text"]
    assert schema.text == ("d",)
    with pytest.raises(InputError, match="No number found"):
        Schema.infer(cells, TableSettings(target="y", numeric="d"))


@pytest.mark.parametrize(
    "text",
    [
        *("-1234.5", " -1234,5", "-1,234.50", "-1.234,5", "-1 234,5", "-1\u202f234,5", "-1'234.5"),
        *(
            "(1,234.5)",
            "1234.5-",
            "−1234.5",
            "-$1,234.5",
            "-1.234,50 €",
            "-1.2345E+3",
            "-１２３４.５",
        ),
    ],
)
def test_spellings_of_a_number(text):
    assert parsed([1.5, 2.0], [text]) == ([-1234.5], [""])


@pytest.mark.parametrize("text", ["abc", "1.2.3", "12,34.5", "inf", "1e999", "5 kg", "10²", "(5"])
def test_an_unreadable_value_is_its_rows_problem_alone(text):
    values, problems = parsed([1.5, 2.0], [text, "3", "n/a"])
    assert values == pytest.approx([np.nan, 3, np.nan], nan_ok=True)
    assert problems == [f"cannot read {text!r} in column 'x'", "", ""]


def test_an_accountants_dash_is_zero_beside_a_currency_and_missing_alone():
    values, problems = parsed(["$1.50", " $-   "], [" $ -   ", "-   €", "-", "($2.50)"])
    assert values == pytest.approx([0, np.nan, np.nan, -2.5], nan_ok=True)
    assert [bool(problem) for problem in problems] == [False, True, False, False]
    assert parsed(["1,50 €", "2,00 €"], ["-   €"]) == ([0], [""])


def test_durations_are_hours_and_fit_only_their_own_form():
    assert parsed(["0:10:00", "72:00:00"], ["100:30:36"]) == ([pytest.approx(100.51)], [""])
    assert parsed(["0:10:00", "72:00:00"], ["59:10"])[1] != [""]
    typed = pd.to_timedelta(["10min", "72h", "90.5s"])
    assert parsed(typed, ["100:30:36"]) == parsed(["0:10:00", "72:00:00"], typed[1:2] * 100.51 / 72)
    assert parsed([1.5, 2.0], ["1:30"])[1] != [""]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("10MAY2024", "2024-05-10"),
        ("10may2024:08:30:00", "2024-05-10 08:30"),
        ("2024年5月10日", "2024-05-10"),
        ("2024年5月10日 8:30", "2024-05-10 08:30"),
        ("1715329800", "2024-05-10 08:30"),
        ("1715329800999", "2024-05-10 08:30"),
    ],
)
def test_dates_as_other_programs_write_them(text, moment):
    assert parsed(["2024-01-31", "2024-02-01"], [text]) == ([pd.Timestamp(moment)], [""])


def test_units_and_usual_words_are_remembered():
    assert parsed(["5 kg", "7kg"], ["6 KG", "6"]) == ([6, 6], ["", ""])
    assert parsed(["5 kg", "7kg"], ["6 lb"])[1] != [""]
    assert parsed(["0.7%", "45%"], ["0.7%", "0.45", "1,200.5%"])[0] == [0.007, 0.45, 12.005]
    assert parsed(["0.7%", "45%"], ["45"])[1] != [""]
    training = [*map(str, range(0, 4000, 100)), *["not measured"] * 20]
    assert parsed(training, ["Not measured", "abc"])[1] == ["", "cannot read 'abc' in column 'x'"]


@pytest.mark.parametrize(
    ("training", "new", "given", "value"),
    [
        (["1.5", "2"], ["1.234"], {}, 1.234),
        (["1,5", "2"], ["1,234"], {}, 1.234),
        (["1,500.5", "2"], ["1,234"], {}, 1234),
        (["1.500,5", "2"], ["1.234"], {}, 1234),
        (["1.5", "2"], ["1.234", "2,5", "3,5"], {}, 1234),
        (["1.5", "2"], ["1.234", "2,5"], {}, None),
        (["1.5", "2"], ["1.234", "2.5"], {"decimal": ","}, 1234),
        (["1.5", "2"], ["1,234"], {}, None),
        (["1.5", "2"], ["1.234", "2.5", "2,5"], {}, None),
        (["31/01/2024", "1/2/2024"], ["03/04/2024"], {}, "2024-04-03"),
        (["31/01/2024", "1/2/2024"], ["03/04/2024", "12/31/2024"], {}, None),
        (["31/01/2024", "1/2/2024"], ["03/04/2024", "12/30/2024", "12/31/2024"], {}, "2024-03-04"),
        (["2024-01-31", "2024-02-01"], ["03/04/05"], {"date_order": "ymd"}, "2003-04-05"),
        (["2024-01-31", "2024-02-01"], ["03/04/2024"], {"date_order": "mdy"}, "2024-03-04"),
        (["2024-01-31", "2024-02-01"], ["03/04/2024"], {}, None),
    ],
)
def test_an_ambiguous_value_is_settled_by_evidence_or_not_at_all(training, new, given, value):
    values, problems = parsed(training, new, **given)
    if value is None:
        assert pd.isna(values[0])
        assert "ambiguous" in problems[0]
    else:
        assert values[0] == (pd.Timestamp(value) if isinstance(value, str) else value)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("x,y\n1.234,a\n2.345,b\n", 1.234),
        ('x,y\n"1,234",a\n"2,345",b\n', 1234),
        ("x;y\n1.234;0,5\n2.345;1,5\n", 1234),
        ("x;y\n1.234;a\n2.345;b\n", "--decimal"),
        ("x,y\n01/02/2024,a\n01/03/2024,b\n", "--date-order"),
    ],
)
def test_the_rest_of_a_training_file_settles_a_column_or_it_is_refused(tmp_path, text, result):
    (tmp_path / "t.csv").write_text(text)
    table = read_cells(tmp_path / "t.csv")
    read = (table.cells, None, table.conventions)
    if isinstance(result, str):
        with pytest.raises(InputError, match=result):
            Schema.infer(*read)
    else:
        assert Schema.infer(*read).parse(*read).features["x"][0] == result


DATES = Schema.infer(frame(["2024-01-31", "2024-02-01"]))
FORMATS = ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%a, %d %b %y %H:%M", "%B %d, %Y %I:%M %p"]


@settings(max_examples=15)
@given(st.datetimes(datetime.datetime(1969, 1, 1), datetime.datetime(2068, 1, 1)))
def test_dates_read_as_strftime_wrote_them(moment):
    moment = moment.replace(second=0, microsecond=0)
    cells = frame(moment.strftime(form) for form in FORMATS)
    assert (DATES.parse(cells, FileSettings(date_order="dmy")).features["x"] == moment).all()


def test_other_dates():
    texts = ["45352", "20240301", "1 März 2024", "1st March 2024", "2024-03", "Mar 2024"]
    assert (DATES.parse(frame(texts)).features["x"] == pd.Timestamp("2024-03-01")).all()
    assert all(DATES.parse(frame(["2023-02-29", "13/13/2024", "2024-01-01 25:00", "7"])).problems)


def test_labels_take_trainings_spelling():
    training = ["Ford", "Ford", "FORD", "Citroën", "30", "007", "None", "it's", "=A"]
    new = [" ford", "Citroe\u0308n", "30.0", "7", "none", "it’s", "'=A", "Kia", "KIA"]
    known = ["Ford", "Citroën", "30", "007", "None", "it's", "=A"]
    assert parsed(training, new)[0] == [*known, "KIA", "KIA"]
    assert pd.isna(parsed(training, ["", "?", "NaN"])[0]).all()
    assert parsed([True, False], ["TRUE", "0"])[0] == ["True", "False"]


def test_columns_match_by_name_and_missing_ones_are_named():
    schema = Schema.infer(pd.DataFrame({"Age": [1, 2], "a": [3, 4], "A": [5, 6], "same": 0}))
    new = pd.DataFrame({"A": ["5"], "extra": ["x"], " age ": ["1"], "a": ["3"]})
    assert schema.parse(new).features.iloc[0].to_dict() == {"Age": 1, "a": 3, "A": 5}
    assert schema.parse(new[:0]).features.shape == (0, 3)
    with pytest.raises(InputError, match="lacks the columns 'Age', 'a',"):
        schema.parse(new[["A"]])


@pytest.fixture(scope="module")
def typed():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "ticket": [f"secret-{n}" for n in range(60)],
            "size": random.normal(size=60),
            "small": random.normal(size=60).astype(np.float32),
            "count": pd.array([*random.integers(0, 5, 59), None], "Int64"),
            "flag": random.random(60) < 0.5,
            "code": pd.Categorical(random.integers(0, 3, 60)),
            "mixed": pd.Series([1, "two", 3.0, None] * 15, dtype=object),
            "when": pd.date_range("2024-01-01", periods=60, freq="31h", tz="Europe/Paris"),
            "note": NOTES,
        }
    )


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}])
def test_a_typed_frame_and_its_csv_read_alike_under_either_schema(typed, tmp_path, saving):
    typed.to_csv(tmp_path / "t.csv", index=False, **saving)
    table = read_cells(tmp_path / "t.csv")
    for schema in (Schema.infer(typed), Schema.infer(table.cells, None, table.conventions)):
        assert len(schema.features) == 8
        whole = schema.parse(typed).features
        for rows in (slice(None), slice(7, 8)):
            parsed = schema.parse(table.cells[rows], None, table.conventions)
            pd.testing.assert_frame_equal(parsed.features, whole[rows], check_exact=True)


def test_a_schema_is_plain_data_without_the_values_of_unused_columns(typed):
    schema = Schema.infer(typed)
    text = json.dumps(serialize(schema, None))
    assert deserialize(json.loads(text), None) == schema == Schema.infer(typed[::-1])
    assert "secret" not in text
