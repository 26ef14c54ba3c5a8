import datetime
import sqlite3
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from databases import execute, store
from hypothesis import given
from hypothesis import strategies as st

from demur import InputError, read_table
from demur.settings.passwords import without_password
from demur.settings.sources import Query
from demur.tables.io.reading import iter_cells, read_cells
from demur.tables.io.snapshots import rows_checksum, take_snapshot
from demur.tables.parsing.labels import Levels
from demur.tables.parsing.spelling import UNKNOWN, arrow_text, spelled

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
LONG = 2**53 + 1


def chunks_of(url, query, size=50_000):
    return list(iter_cells(Query(url, query), rows_per_chunk=size))


def rows_of(url, query):
    return [row for chunk in chunks_of(url, query) for row in chunk.arrow.to_pylist()]


def test_a_column_has_one_type_in_every_chunk_even_where_it_is_all_null(url):
    execute(
        url,
        "CREATE TABLE t (n int, long bigint, real float8, price numeric(8, 3), paid boolean, "
        "day date, moment timestamp, word text, never text)",
        "INSERT INTO t (n) VALUES (1), (2)",
        f"INSERT INTO t VALUES (3, {LONG}, 2, 1, true, '2026-03-04', '2026-03-04 05:06:07', 'NA', "
        f"NULL), (4, NULL, 0.1, 7, NULL, NULL, NULL, '', NULL), (5, -{LONG}, 1e300, 1.234, false, "
        "'2026-04-03', '2026-04-03 00:00:00', '007', NULL)",
    )
    chunks = chunks_of(url, "SELECT * FROM t ORDER BY n", 2)
    assert list(map(len, chunks)) == [2, 2, 1]
    assert len({tuple(map(str, chunk.cells.dtypes)) for chunk in chunks}) == 1
    assert len({chunk.arrow.schema for chunk in chunks}) == 1
    cells = pd.concat(chunk.cells for chunk in chunks)
    assert cells["long"].dropna().tolist() == [LONG, -LONG]
    assert cells["real"].dropna().tolist() == [2, 0.1, 1e300]
    assert cells["price"].dropna().tolist() == [1, 7, 1.234]
    assert cells["paid"].dtype == "boolean"
    assert cells["paid"].dropna().tolist() == [True, False]
    assert cells["word"].dropna().tolist() == ["NA", "", "007"]
    table = read_table(url, query="t")
    assert table["day"].dropna().tolist() == list(pd.to_datetime(["2026-03-04", "2026-04-03"]))
    assert table["moment"][2] == pd.Timestamp("2026-03-04 05:06:07")


@pytest.mark.postgres
def test_postgres_types_keep_their_values_whatever_the_servers_settings(postgres):
    url = postgres() + "?options=-cDateStyle%3DGerman%20-cTimeZone%3DAsia/Kolkata"
    cells = {
        f"'{UUID}'::uuid": UUID,
        "12345678901234567890123.45::numeric(30, 2)": Decimal("12345678901234567890123.45"),
        "123456789012345678901234567890::numeric": "123456789012345678901234567890",
        "1.234::numeric": "1.2340",
        "'NaN'::numeric(5, 2)": None,
        "0.1::real": 0.1,
        "'-Infinity'::float8": -np.inf,
        "1234.5::money": 1234.5,
        "'infinity'::date": None,
        "'9999-12-31'::date": datetime.date(9999, 12, 31),
        "'2026-03-04 05:06:07.5+02'::timestamptz": datetime.datetime(
            2026, 3, 4, 3, 6, 7, 500_000, datetime.UTC
        ),
        "'05:06'::time": "05:06:00",
        "ARRAY[1, 2]": "{1,2}",
        """'{"a": 1}'::jsonb""": '{"a": 1}',
        "NULL": None,
    }
    (row,) = rows_of(url, f"SELECT {', '.join(cells)}")
    assert list(row.values()) == list(cells.values())
    assert len(read_table(url, query=f"SELECT {', '.join(cells)}")) == 1


@pytest.mark.parametrize(
    ("labels", "codes"),
    [(["f", "t"], [1, 0, 1]), (["False", "True"], [1, 0, 1]), (["0", "1"], [1, UNKNOWN, UNKNOWN])],
)
def test_postgres_exports_of_true_and_false_match_its_typed_values(labels, codes):
    assert list(map(Levels(labels).code, ["True", "f", "t"])) == codes
    assert Levels(["f", "m"]).code("False") == UNKNOWN


def test_sqlite_cells_of_several_types_lose_nothing(tmp_path):
    url = f"sqlite:///{tmp_path}/a #1 50%.db"
    execute(
        url,
        "CREATE TABLE t (mixed, wide, flag boolean)",
        f"INSERT INTO t VALUES (1, {LONG}, 0), ('two', 0.5, 2), (x'00ff', NULL, 1)",
    )
    columns = pa.concat_tables(chunk.arrow for chunk in chunks_of(url, "t", 1)).to_pydict()
    assert columns == {
        "mixed": ["1", "two", "\\x00ff"],
        "wide": [str(LONG), "0.5", None],
        "flag": [0, 2, 1],
    }


def test_any_text_comes_back_as_it_was_stored(url):
    texts = ["\ufeffa", None, "", '"', "a,b", "\n", "\r", "a\r\nb", "\\.", "\\N", " é😀 ", None]
    store(url, "t", pd.DataFrame({"text": texts}))
    assert [row["text"] for row in rows_of(url, "t")] == texts


@pytest.mark.parametrize(
    "name", ["Mixed Case", "a.b", "select 1", 't"; DROP TABLE other; --', "100% :sure", "order"]
)
def test_a_tables_name_stays_a_name(url, name):
    quoted = '"' + name.replace('"', '""') + '"'
    execute(url, f"CREATE TABLE {quoted} AS SELECT 7 AS n", "CREATE TABLE other (n int)")
    assert rows_of(url, name) == [{"n": 7}]
    assert execute(url, "SELECT * FROM other") == []


def test_queries_as_people_type_them(url):
    execute(url, "CREATE TABLE t AS SELECT 'a:b%' AS w", "CREATE VIEW v AS SELECT * FROM t")
    schema = "main" if url.startswith("sqlite") else "public"
    for query in (
        *("T", "v", '"t"', f"{schema}.t", f'"{schema}"."t"'),
        "SELECT * FROM t WHERE w LIKE '%:b%';\n",
        "-- all\nselect*from t -- of them",
        "/* a */ WITH u AS (SELECT * FROM t) SELECT * FROM u; -- done",
        "SELECT * FROM t WHERE w <> '; --'",
    ):
        assert rows_of(url, query) == [{"w": "a:b%"}], query
    (empty,) = chunks_of(url, "SELECT w, w FROM t WHERE false")
    assert empty.cells.shape == (0, 2)
    with pytest.raises(InputError, match="Did you mean 'v'"):
        rows_of(url, "vv")
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        rows_of(url, "SELECT absent FROM t")


def test_reading_never_changes_the_database(url):
    execute(url, "CREATE TABLE t AS SELECT 1 AS n")
    changes = [
        "DELETE FROM t",
        "t; DELETE FROM t",
        "SELECT 1; COMMIT; DELETE FROM t; COMMIT",
        "SELECT * INTO u FROM t",
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone",
        "WITH u AS (SELECT 1) DELETE FROM t RETURNING *",
        "SELECT 1) q) TO STDOUT; COMMIT; DELETE FROM t; COMMIT; COPY (SELECT * FROM (SELECT 1",
    ]
    if url.startswith("postgres"):
        execute(url, "CREATE FUNCTION f() RETURNS int AS 'DELETE FROM t RETURNING n' LANGUAGE sql")
        changes.append("SELECT f()")
    for change in changes:
        with pytest.raises(InputError):
            rows_of(url, change)
        assert execute(url, "SELECT * FROM t") == [(1,)]


def test_a_sqlite_file_is_not_created_and_is_no_table_by_itself(tmp_path):
    file = tmp_path / "cases.db"
    with pytest.raises(InputError, match="no file"):
        read_table(f"sqlite:///{file}", query="t")
    assert not file.exists()
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE TABLE t (n)")
    with pytest.raises(InputError, match="sqlite:///FILE"):
        read_table(file)
    with pytest.raises(InputError, match="goes with a database's URL"):
        read_table(file, query="t")
    with pytest.raises(InputError, match="a table's name or a SELECT"):
        read_table(f"sqlite:///{file}")


def test_reading_may_stop_early(url):
    store(url, "t", pd.DataFrame({"n": range(3000)}))
    chunks = iter_cells(Query(url, "SELECT * FROM t a, t b LIMIT 100000"), rows_per_chunk=10_000)
    assert len(next(chunks)) == 10_000
    chunks.close()
    execute(url, "DROP TABLE t")  # which would wait for a reader that was still there


def test_rows_are_sorted_alike_whatever_the_collation(url):
    loosely = "NOCASE" if url.startswith("sqlite") else '"default"'
    execute(
        url,
        f"CREATE TABLE t (word text COLLATE {loosely}, n numeric)",
        "INSERT INTO t VALUES (NULL, 1), ('a', 10), ('B', 1), ('a', 9), ('A', 20), ('é', 1)",
    )
    cells = read_cells(Query(url, "SELECT * FROM t ORDER BY n DESC")).cells
    assert cells["word"].fillna("").tolist() == ["A", "B", "a", "a", "é", ""]
    assert cells["n"].astype(int).tolist() == [20, 1, 9, 10, 1, 1]


def test_a_snapshot_depends_on_the_rows_and_not_on_their_order(url, callouts, tmp_path):
    rows = callouts(300, seed=1)[0].assign(zero=[0.0, -0.0, np.nan] * 100)
    rows = pd.concat([rows, rows[:40].assign(zero=-0.0), rows[:40].assign(brand=None)])
    swapped = rows.assign(year=rows["year"].to_numpy()[::-1])
    seen = []
    for frame in (rows, rows.sample(frac=1, random_state=0), swapped, pd.concat([rows, rows])):
        store(url, "t", frame)
        take_snapshot(Query(url, "t"), tmp_path / "t.parquet")
        seen.append((rows_checksum(Query(url, "t")), (tmp_path / "t.parquet").read_bytes()))
        pd.testing.assert_frame_equal(
            read_table(url, query="t"), read_table(tmp_path / "t.parquet")
        )
    assert seen[0] == seen[1]
    assert len({checksum for checksum, _ in seen}) == 3


@given(st.text("@:/?&=#% a", max_size=4), st.sampled_from(["ann:{}@db/c", "db:1/c?password={}"]))
def test_no_part_of_a_password_is_kept_or_quoted(marks, form):
    try:
        told = without_password("postgresql://" + form.format(f"ZZ{marks}ZZ"))
    except InputError as error:
        told = str(error)
    assert "ZZ" not in told


@given(
    st.lists(st.none() | st.integers(-(10**6), 10**6), min_size=1),
    st.sampled_from([1, 10**3, 10**6, 10**9, 3600 * 10**9]),
    st.sampled_from(["s", "ms", "us", "ns"]),
    st.sampled_from([None, "UTC", "Europe/Paris"]),
)
def test_moments_are_spelled_in_bulk_as_one_by_one(counts, step, unit, zone):
    nanoseconds = pa.array([count and count * step for count in counts], pa.timestamp("ns", zone))
    moments = nanoseconds.to_pandas().dt.as_unit(unit)
    assert arrow_text(moments).to_pylist() == list(map(spelled, moments))
