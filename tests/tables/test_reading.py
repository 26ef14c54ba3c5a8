import csv
import datetime
import gzip
import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from demur.errors import InputError
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.io.reading import iter_cells, read_cells, read_table

NAMES = ["brand", "price", "note", "status"]
ROWS = [
    ["Müller", "12.5", "£5, crème", "Fixed"],
    ["Acme", "7", 'a 5" screen', "None"],
    ["007", "-3", "won't\nstart", "NA"],
]


def saved(rows=(NAMES, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = saved()


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def rows_of(cells):
    return [list(cells.columns), *cells.to_numpy().tolist()]


FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": saved(delimiter="\t").encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": saved(delimiter=";"),
    "pipes": saved(delimiter="|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "old mac": saved(quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "padded quotes": saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title": "Repairs in March\n\n" + CLEAN,
    "padded title": "Repairs,,,\nExported,2024-03-01,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + saved(delimiter=";"),
    "group names": "Item,,Outcome,\n" + CLEAN,
    "units": saved([NAMES, ["", "€", "", ""], *ROWS]),
    "survey": saved([NAMES, ["", "Response", "Response", "Response"], *ROWS]),
    "empty rows": saved([NAMES, ROWS[0], [], [" "], [""] * 4, *ROWS[1:], [""] * 4]),
    "empty columns": saved([["", *row, ""] for row in (NAMES, *ROWS)]),
    "trailing separator": saved([NAMES, *([*row, ""] for row in ROWS)]),
    "padded names": saved([[f" {name} " for name in NAMES], *ROWS]),
    "second section": saved([NAMES, ROWS[0], ["Second region"], NAMES, *ROWS[1:]]),
    "sqlcmd": saved([NAMES, ["-" * len(name) for name in NAMES], *ROWS]) + "\n(3 rows affected)\n",
    "psql": saved(delimiter="|") + "(3 rows)\n",
    "total": CLEAN + "Total,16.5,,\n",
    "notes beside": saved([[*NAMES, "", "Key"], *([*row, "", ""] for row in ROWS)]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("expected", [(), ("STATUS",)])
def test_each_form_gives_the_clean_cells(file, form, expected):
    assert rows_of(read_cells(file(FORMS[form]), None, expected)) == [NAMES, *ROWS]


@pytest.mark.parametrize("form", ["title", "units", "second section", "total", "cp1252"])
def test_what_is_left_out_or_assumed_is_told(file, form):
    assert len(read_cells(file(FORMS[form])).attrs["notices"]) == 1
    assert read_cells(file(CLEAN)).attrs["notices"] == []


@pytest.mark.parametrize("word", ["£5", "crème", "Müller", "Ærø", "ñ", "20°C", "€"])
def test_one_western_word_survives_far_down_a_file(file, word):
    text = "name,age\n" + "Acme,3\n" * 12_000 + f"{word},4\n"
    assert read_cells(file(text.encode("cp1252"))).iloc[-1, 0] == word


def towns(words):
    rows = ([str(n), words[n % len(words)], "Fixed", f"{n / 7:.2f}"] for n in range(300))
    return [["id", "town", "status", "amount"], *rows]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["España", "Muñoz", "año"]),
        ("cp1252", ["Škoda", "Ford"]),
        ("cp1252", ["€5", "20 °C", "µm"]),
        ("cp1252", ["€€", "€€€"]),
        ("cp1252", ["it’s", "“so”"]),
        ("cp1251", ["Москва", "Казань", "Омск"]),
        ("cp1253", ["Αθήνα", "Πάτρα", "Λάρισα"]),
        ("cp932", ["とうきょう", "大阪", "髙島屋①"]),
        ("cp949", ["서울특별시", "부산광역시", "똠방각하"]),
        ("gb18030", ["北京市", "上海市", "广州市"]),
        ("utf-8", ["Łódź", "€€"]),
    ],
)
def test_a_code_page_is_known_by_its_few_words(file, encoding, words):
    table = towns(words)
    assert rows_of(read_cells(file(saved(table).encode(encoding)))) == table


def test_every_western_character_survives_alone(file):
    for character in bytes(range(128, 256)).decode("cp1252", "ignore"):
        table = towns([f"a{character}b", f"12 {character}", character])[:9]
        assert rows_of(read_cells(file(saved(table).encode("cp1252")))) == table


def test_settings_settle_the_layout(file):
    path = file("a:b\nŁódź:1\nx:2\n".encode("cp1250"))
    given = FileSettings(encoding="cp1250", separator=":", header=2)
    assert rows_of(read_cells(path, given)) == [["Łódź", "1"], ["x", "2"]]


@pytest.mark.parametrize(
    ("text", "expected", "table"),
    [
        ("1.5  2 a\n 2.5 3   b\n", ["3"], [["1", "2", "3"], ["1.5", "2", "a"], ["2.5", "3", "b"]]),
        ("low,acc\nlow,good\n", ["2"], [["1", "2"], ["low", "acc"], ["low", "good"]]),
        ("x,y\n1,a\n2,b\n", ["2"], [["x", "y"], ["1", "a"], ["2", "b"]]),
        ("5,7\n", ["2", "3"], [["2", "3"], ["5", "7"]]),
        ("a,b\n", ["a"], [["a", "b"]]),
        ("a,a,\n1,2,3\n", [], [["a", "a (2)", "3"], ["1", "2", "3"]]),
        ("n,label\n1,spam\n2,spam\n", ["spam"], [["n", "label"], ["1", "spam"], ["2", "spam"]]),
        ("the note\nno power\n", ["the note"], [["the note"], ["no power"]]),
        ("a,b\nabc,xyz\n1,2\n", ["a"], [["a", "b"], ["abc", "xyz"], ["1", "2"]]),
        ("a,b\nx\0,1\n", ["a"], [["a", "b"], ["x\0", "1"]]),
    ],
)
def test_headers(file, text, expected, table):
    assert rows_of(read_cells(file(text), FileSettings(encoding="utf-8"), expected)) == table


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cell"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cell"),
        ("a,b\n1,2,\n3,4,5\n6,7,\n", "line 3 has 3 cell"),
        ('a,b\n1,2\n1,2\n3,"open\n4,5\n', "line 4 has a quote"),
        ("a,b\n1,2\n1," + "x" * 140_000, "131,072 characters"),
        (",".join(map(str, range(20_001))), "20,000 columns"),
        (CLEAN.encode("utf-16-le"), "set encoding"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not CSV"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (b"PK\x03\x04 cut", "workbook"),
        (b"PAR1 cut", "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(file, content, message):
    with pytest.raises(InputError, match=message):
        read_cells(file(content))


def test_a_missing_file_names_the_nearest(file):
    with pytest.raises(InputError, match=r"Did you mean 'table\.csv'"):
        read_cells(file(CLEAN).with_name("tabel.csv"))


def test_the_unpacked_size_is_limited(file, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    with pytest.raises(InputError, match="10,000 bytes unpacked"):
        read_cells(file(gzip.compress(b"a,b\n" + b"1,2\n" * 3000)))


CELL = st.text('ab1 ,;"\n\r\u00e9\u00a0', max_size=4)


@given(st.lists(st.just(["x", "y"]) | st.lists(CELL, min_size=2, max_size=2)), st.integers(1, 4))
def test_chunks_of_any_size_give_the_rows_that_were_written(tmp_path_factory, rows, size):
    path = tmp_path_factory.getbasetemp() / "chunks.csv"
    path.write_bytes(saved([["x", "y"], *rows], lineterminator="\r\n").encode())
    layout = FileSettings(separator=",", header=1, encoding="utf-8")
    chunks = list(iter_cells(path, layout, (), size))
    data = [row for row in rows if "".join(row).strip() and row != ["x", "y"]]
    assert rows_of(pd.concat(chunks)) == [["x", "y"], *data]
    assert max(map(len, chunks)) <= size
    assert pd.concat(chunks).index.tolist() == list(range(len(data)))


@pytest.mark.parametrize("bad", ["3", '"3"x,4', '3,"4'])
def test_a_bad_line_is_named_after_flawless_blocks(file, bad):
    path = file("a,b\n" + '1,"2"\n' * 300 + bad + "\n" + "1,2\n" * 300)
    with pytest.raises(InputError, match="line 302 "):
        list(iter_cells(path, None, (), 50))


def test_a_later_chunk_keeps_the_date_order_of_an_earlier_one(file):
    chunks = list(iter_cells(file("a,day\n1,1/31/2024\n2,1/2/2024\n"), None, (), 1))
    assert chunks[-1].attrs["habits"]["date_order"] == "mdy"


def test_files_join_by_column_name(file):
    first, second = file("a,b\n1,x\n", "jan.csv"), file("B ;c;A\ny;3;2\n", "feb.csv")
    cells = read_cells([first, second])
    assert rows_of(cells) == [["a", "b", "c"], ["1", "x", ""], ["2", "y", "3"]]
    assert "jan.csv lacks the column(s) 'c'" in cells.attrs["notices"][0]


def test_arff(file):
    text = (
        "% remark\n@RELATION r\n@attribute 'the age' real\n@ATTRIBUTE code\t{1,2}\n"
        "@attribute note string\n@data\n1.5, 1, 'it\\'s, so'\n% remark\n?,2,\"x\"\n"
    )
    table = read_table(file(text, "table.ARFF"))
    assert table["the age"].tolist() == pytest.approx([1.5, float("nan")], nan_ok=True)
    assert table["code"].cat.categories.tolist() == ["1", "2"]
    assert table["note"].tolist() == ["it's, so", "x"]


def workbook(path, **sheets):
    with Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def test_a_sheet_keeps_its_types(tmp_path):
    days = [datetime.datetime(2024, 2, 1), datetime.datetime(2024, 3, 1, 12, 30)]
    rows = [["day", "n", "mixed", "code"], [days[0], 3, 1.234, "007"], [days[1], None, "2,5", 12]]
    table = read_table(workbook(tmp_path / "t.xlsx", Data=[["A title"], [], *rows]))
    assert table["day"].tolist() == days
    assert table["n"].fillna(0).tolist() == [3, 0]
    assert table["mixed"].tolist() == [1.234, 2.5]
    assert table["code"].tolist() == ["007", "12"]


def test_a_sheet_is_chosen_by_setting_or_by_its_columns_or_not_at_all(tmp_path):
    path = workbook(tmp_path / "t.xlsx", About=[["prose"]], Old=[["a"], [1]], New=[["b"], [2]])
    assert rows_of(read_cells(path, None, ["B"])) == [["b"], [2]]
    assert rows_of(read_cells(path, FileSettings(sheet="old"))) == [["a"], [1]]
    assert rows_of(read_cells(path, FileSettings(sheet=3))) == [["b"], [2]]
    with pytest.raises(InputError, match=r"'About', 'Old', 'New'.*--sheet"):
        read_cells(path)


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "site")
        sheet.merge_range("A2:A3", "North")
        sheet.write_column("B1", ["n", 1, 2])
    assert rows_of(read_cells(tmp_path / "t.xlsx"))[1:] == [["North", 1], ["North", 2]]


def test_a_formulas_error_is_not_taken_for_an_empty_cell(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["ratio", 0.5])
        sheet.write_formula("A3", "=1/0", value="#DIV/0!")
    assert read_cells(tmp_path / "t.xlsx")["ratio"].tolist() == [0.5, "#DIV/0!"]


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1000000", "stray")
    with pytest.raises(InputError, match="cells in a sheet"):
        read_cells(tmp_path / "t.xlsx")


def test_xls():
    table = read_table(Path(__file__).with_name("repairs.xls"))
    assert rows_of(table)[1:] == [["Müller", 12.5, "Fixed"], ["Acme", 7, "None"]]


@pytest.mark.parametrize("length", [0, 5])
def test_parquet_in_chunks(tmp_path, length):
    frame = pd.DataFrame({"n": pd.array([2**60, None, 3, 4, 5], "Int64"), "t": list("abcde")})
    frame[:length].set_axis(list("vwxyz")[:length]).to_parquet(tmp_path / "t.parquet")
    cells = pd.concat(iter_cells(tmp_path / "t.parquet", None, (), 2))
    pd.testing.assert_frame_equal(cells, frame[:length])


def test_read_table_keeps_every_column_and_cell(file):
    lines = [f"{n};{n:03};1;{n},5;{'abc' if n == 9 else n % 12};" for n in range(30)]
    table = read_table(file("\n".join(["id;code;same;size;stray;void", *lines])))
    assert table.iloc[9, :5].tolist() == [9, "009", 1, 9.5, "abc"]
    assert table["void"].isna().all()
    with pytest.raises(InputError, match="Did you mean 'sheet'"):
        read_table(file(CLEAN), shet="a")


def test_reading_and_writing_import_no_learning_library(file):
    script = (
        "import sys, demur.tables.dataset, demur.tables.encoding.encoder;"
        "demur.read_table(sys.argv[1]); print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, file(CLEAN)], capture_output=True)
    assert done.stdout.strip() == b"set()"
