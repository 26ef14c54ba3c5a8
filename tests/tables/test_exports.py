"""Files as other programs export them: nothing that may be data is dropped or misread."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.errors import InputError
from demur.settings.table import FileSettings
from demur.tables.io.delimited import Dialect
from demur.tables.io.margins import ends_in_total
from demur.tables.io.reading import iter_cells, read_cells, read_table


@pytest.fixture
def file(tmp_path):
    def write(*lines, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / name

    return write


def lines_of(cells):
    return [",".join(row) for row in [list(cells), *cells.to_numpy().tolist()]]


def to_decide(path, rows_per_chunk=50_000):
    return pd.concat(chunk.cells for chunk in iter_cells(path, None, (), rows_per_chunk))


PARTS = [f"{n},{('bolt', 'nut')[n % 2]},{n / 4}" for n in range(1, 301)]


@pytest.mark.parametrize("size", [70, 50_000])
def test_rows_to_decide_keep_every_cell(file, size):
    rows = [f"{row},,," for row in PARTS]
    rows[1] = "2,nut,1,,see key,"
    rows[280] = "9,nut,1,late,,"
    rows[290] = ",,,,,alone"
    rows += ["Checked by the desk,,,,,", "Total,,11287.5,,,"]
    cells = to_decide(file("id,part,mass,,note,", *rows), size)
    assert lines_of(cells) == ["id,part,mass,4,note,6", *rows]


def test_a_name_alone_on_its_line_is_a_row(file):
    cells = to_decide(file("name,age", "Ann Lee,30", "Bo Chan", "Cy Ortiz,41", "Di Park"))
    assert cells["name"].tolist() == ["Ann Lee", "Bo Chan", "Cy Ortiz", "Di Park"]


def test_a_row_after_an_empty_line_is_no_footer(file):
    assert len(to_decide(file("id,part,mass", *PARTS, "", "301,,"))) == 301
    assert len(to_decide(file("id,part,mass", *PARTS, "to come,,", ""))) == 301


def test_an_unnamed_column_leaves_a_name_to_its_owner(file):
    assert lines_of(read_cells(file(",1,part", "7,a,bolt", "8,a,nut"), None, ["part"]).cells)[
        0
    ] == ("1 (2),1,part")


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (["Partial,1.5,0", "Partial,2,1", "Total,7,1"], 3),
        (["Total,1.5,0", "Partial,2,1", "Total,3.5,1"], 3),
        (["North,1.5,0", "South,2,1", "Total,3.5,1"], 2),
        (["North,1.5,0", "South,2,1", "Total,1.75,"], 3),
        (["North,1.5,0", "South,2,1", "Razem,3.5,0.5"], 2),
        (["North,1.5,0", "South,2,1", ",3.5,"], 2),
        (["North,10,1", "South,20,2", "West,30,3"], 3),
        (["North,1,0", "South,-1,1", "East,1,1", "West,1,0"], 4),
    ],
)
def test_learning_drops_only_a_total_that_shows_itself(file, rows, kept):
    assert lines_of(read_cells(file("loss,load,paid", *rows)).cells)[1:] == rows[:kept]


@pytest.mark.parametrize("label", ["合计", "Итого:", "Yhteensä", "All 40 rows", ""])
@pytest.mark.parametrize("form", ["{}", "{} zł"])
@pytest.mark.parametrize("end", ["", ",,"], ids=["short", "whole"])
def test_a_row_of_totals_is_known_by_its_sums(file, label, form, end):
    amounts = np.random.default_rng(0).integers(-200, 900, 40)
    rows = [
        f"2025-03-{n % 28 + 1:02},bus,{form.format(a)},desk,paid" for n, a in enumerate(amounts)
    ]
    path = file("day,kind,amount,way,state", *rows, f"{label},,{form.format(amounts.sum())}{end}")
    assert lines_of(read_cells(path).cells)[1:] == rows
    assert len(read_cells(path).notices) == 1
    assert len(to_decide(path, rows_per_chunk=7)) == 41


@pytest.mark.parametrize("read", [read_cells, to_decide])
def test_a_last_row_that_was_cut_off_does_not_pass_for_totals(file, read):
    rows = [f"case {n},{n * n},paid" for n in range(40)]
    with pytest.raises(InputError, match="line 42 has 2 cell"):
        read(file("name,amount,state", *rows, "Total,16"))


@pytest.mark.parametrize("width", [1, 2, 30])
def test_no_case_of_a_random_table_is_taken_for_totals(width):
    random = np.random.default_rng(width)
    for _ in range(50):
        counts = pd.DataFrame(random.integers(-2, 3, (30, width))).add_prefix("x")
        cells = counts.assign(name=[f"case number {n}" for n in range(30)])
        assert not ends_in_total(cells, FileSettings(), {})


@given(
    st.lists(st.lists(st.text('a,;" \n'), min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from([" ", "\t", "  \t", "\xa0"]),
    st.sampled_from(",;|"),
)
def test_padding_may_follow_a_closing_quote(rows, padding, separator):
    quoted = [['"' + cell.replace('"', '""') + '"' + padding for cell in row] for row in rows]
    lines = io.StringIO("".join(separator.join(row) + "\r\n" for row in quoted), newline="")
    read = [cells for _, cells in Dialect(separator, is_padded=False).rows(lines)]
    assert read == [[cell + padding for cell in row] for row in rows]


@pytest.mark.parametrize("cell", ['"5" x', '"open', '"a" "b"'])
def test_nothing_else_may_follow_a_closing_quote(file, cell):
    with pytest.raises(InputError, match="line 302 has a quote"):
        read_cells(file("id,part,mass", *PARTS, f"7,{cell},1", "8,nut,2"))


@pytest.mark.parametrize("orient", ["list", "dict"])
def test_json_that_holds_its_rows_by_column_is_refused(file, orient):
    by_column = pd.DataFrame({"part": ["nut", "bolt"], "mass": [1, 2]}).to_dict(orient)
    with pytest.raises(InputError, match="one row a line"):
        to_decide(file(json.dumps(by_column)))


def test_learning_keeps_a_column_after_a_spacer_unless_it_is_a_key_at_the_top(file):
    def names(at):
        rows = [f"{row},,{'word' * (n in at)}" for n, row in enumerate(PARTS)]
        return list(read_cells(file("id,part,mass,,note", *rows)).cells)

    assert names({0, 1, 2}) == ["id", "part", "mass"]
    assert names({5}) == names({0, 250}) == ["id", "part", "mass", "note"]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("id,part,mass", [*PARTS[:250], "7,nut", *PARTS[250:]]),
        ("id,mass,size", ["1,2,3", "4,5", "6", "7,8,9", "1,2"]),
        ("code,note", ["A1,worn", "A2", "A3", "A4,new", "A5"]),
        ("id,part,mass,note", PARTS),
    ],
)
def test_short_rows_end_in_empty_cells(file, header, rows):
    padded = [row + "," * (header.count(",") - row.count(",")) for row in rows]
    assert lines_of(read_cells(file(header, *rows)).cells) == [header, *padded]


@pytest.mark.parametrize("rows", [["7,1.5", "8,nut,2"], ["nut,1.5", "8,nut,2"], ["7,nu"]])
def test_a_row_that_lost_a_cell_or_was_cut_off_is_refused(file, rows):
    with pytest.raises(InputError, match="line 302 has 2 cell"):
        read_cells(file("id,part,mass", *PARTS, *rows))


@pytest.mark.parametrize("expected", [(), ["Again?"], ["Seen: Fox"]])
@pytest.mark.parametrize("title", [[], ["Garden survey"]])
def test_a_grid_names_columns_by_question_and_choice(file, title, expected):
    header = ["Id,Start,End,Mail,Seen,,,Again?", ",,,,Fox,Owl,Other,Response"]
    rows = [f"{n},1/2/24,1/3/24,m{n},{'Fox' * (n % 2)},Owl,,Yes" for n in range(9)]
    names = "Id,Start,End,Mail,Seen: Fox,Seen: Owl,Seen: Other,Again?"
    assert lines_of(read_cells(file(*title, *header, *rows), None, expected).cells) == [
        names,
        *rows,
    ]


@pytest.mark.parametrize("title", [[], ["Notes of March"]])
@pytest.mark.parametrize(("separator", "word"), [(",", "worn"), (";", "worn,"), ("\t", "worn,")])
def test_long_notes_do_not_choose_the_separator(file, separator, word, title):
    rows = [f"{' '.join([word] * 400)}{separator}{n}" for n in range(60)]
    cells = read_cells(file(*title, f"the note{separator}load", *rows)).cells
    assert (list(cells), len(cells)) == (["the note", "load"], 60)


@pytest.mark.parametrize("word", ["tea", "café"])
@pytest.mark.parametrize("at", [3, 20_000])
def test_an_undefined_byte_is_a_control_character(file, word, at):
    rows = [f"{n},{word}" + "\x81" * (n == at) for n in range(20_001)]
    assert lines_of(read_cells(file("n,drink", *rows, encoding="latin-1")).cells)[1:] == rows


def test_joined_files_keep_their_own_conventions(file):
    days = pd.date_range("2023-01-01", periods=400).strftime("%d/%m/%Y")
    first = [f'"{1000 + n:,}.25",{day}' for n, day in enumerate(days)]
    second = [f"1.{200 + n};03/{n + 1:02}/2025" for n in range(28)] + ["1,125;", "2,5;", "3,5;"]
    files = file("cost,day", *first, name="a.csv"), file("cost;day", *second, name="b.csv")
    table = read_table(files)
    assert table["cost"].tolist() == [
        *np.arange(1000.25, 1400),
        *range(1200, 1228),
        1.125,
        2.5,
        3.5,
    ]
    expected = [*pd.date_range("2023-01-01", periods=400), *pd.date_range("2025-03-01", periods=28)]
    assert table["day"][:428].tolist() == expected


def test_a_text_file_keeps_its_convention_beside_typed_numbers(file, tmp_path):
    first = file("cost;mass", *(f"1.{200 + n};{n},5" for n in range(30)))
    pd.DataFrame({"cost": [1.234, 2.5], "mass": 1.125}).to_parquet(tmp_path / "b.parquet")
    table = read_table([first, tmp_path / "b.parquet"])
    assert table["cost"].tolist() == [*range(1200, 1230), 1.234, 2.5]
    assert table["mass"].tolist()[-3:] == [29.5, 1.125, 1.125]


@pytest.mark.parametrize(
    "footer", [["Confidential"], ["Run by,Desk", "Page 1 of 1"], ["2024-03-01", "By Acme, Inc."]]
)
def test_a_footer_is_left_out(file, footer):
    rows = [f"A{n},{n / 4},nut" for n in range(30)]
    assert lines_of(to_decide(file("code,mass,part", *rows, "", *footer)))[1:] == rows


@pytest.mark.parametrize("rows", [1, 40])
def test_an_ambiguous_file_does_not_follow_files_of_another_make(file, rows):
    first = file("cost,part", *(f"{n}.25,nut" for n in range(40)), name="a.csv")
    second = file("cost;part", *(f"1.{200 + n};nut" for n in range(rows)), name="b.csv")
    with pytest.raises(InputError, match=r"b\.csv.*decimal"):
        read_table([first, second])


def test_a_zip_archive_holds_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "parts.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("out/parts.csv", "\n".join(["id,part,mass", *PARTS]))
        archive.writestr("__MACOSX/out/._parts.csv", b"\0")
    assert lines_of(read_cells(path).cells)[1:] == PARTS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", "id\n1")
    with pytest.raises(InputError, match=r"'out/parts\.csv', 'more\.csv'"):
        read_cells(path)


def test_json_lines(file):
    path = file('{"id": 9007199254740993, "code": "007"}', "", '{"tags": ["é"], "id": null}')
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert read_cells(path).cells.astype(object).fillna("").to_dict("list") == {
        "id": ["9007199254740993", ""],
        "code": ["007", ""],
        "tags": ["", '["é"]'],
    }
    with pytest.raises(InputError, match="line 2 is not a JSON object"):
        read_cells(file('{"id": 1}', '{"id": '))


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (["```json"], ["```"]),
        (["", "```", ""], ["```", ""]),
        (["# exported, in full", "#1 of 2", "", "# by hand"], []),
        (['  // {"part": "screw"}'], ["// end"]),
    ],
)
@pytest.mark.parametrize("end", ["", "\r"])
def test_json_lines_may_have_comments_and_a_code_fence(file, above, below, end):
    lines = [*above, '{"part": "nut", "mass": 1}', '{"part": "# 7", "mass": 2}', *below]
    table = read_cells(file(*(line + end for line in lines)))
    assert table.cells.to_dict("list") == {"part": ["nut", "# 7"], "mass": [1, 2]}
    assert "left out: line" in table.notices[0]


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        (["Here are the rows:", "```json", '{"a": 1, "b": "x"}', "```"], 1),
        (["```json", "[", '{"a": 1, "b": "x"}', "]", "```"], 2),
        (["# rows", '{"a": 1, "b": "x"}', "and so on"], 3),
    ],
)
def test_what_is_no_json_object_is_named_as_such(file, lines, number):
    with pytest.raises(InputError, match=f"line {number} is not a JSON object"):
        read_cells(file(*lines))


def test_fenced_json_in_a_cell_leaves_a_file_delimited(file):
    cells = read_cells(file("id,answer", '1,"See', "```json", '{""a"": 1}', '```"', "2,no")).cells
    assert cells["id"].tolist() == ["1", "2"]


def test_lines_keep_their_numbers_after_padding_behind_a_quote():
    lines = ['"a\n', 'b",1\n', '"c\n', 'd" ,"e\n', 'f"\n', "g,2\n", '"h" i,3\n']
    rows = Dialect(",", is_padded=False).rows(iter(lines))
    expected = [(1, ["a\nb", "1"]), (3, ["c\nd ", "e\nf"]), (6, ["g", "2"])]
    assert [next(rows) for _ in expected] == expected
    with pytest.raises(InputError, match="line 7 has a quote"):
        next(rows)


@pytest.mark.parametrize("version", [114, 118])
def test_stata(tmp_path, version):
    frame = pd.DataFrame({"mass": np.float32([0.1, np.nan, 2.7]), "state": [1, 2, 1]})
    labels = {"state": {1: "worn", 2: "new"}}
    frame.to_stata(
        path := tmp_path / "t.dta", write_index=False, version=version, value_labels=labels
    )
    table = read_table(path)
    assert table["mass"].fillna(0).tolist() == [0.1, 0, 2.7]
    assert table["state"].tolist() == ["worn", "new", "worn"]
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="Stata"):
        read_table(path)
