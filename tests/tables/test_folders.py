import uuid
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from demur import InputError, read_table
from demur._core.checksums import file_checksum
from demur.tables.io.reading import iter_cells


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_partitions_become_columns_and_markers_are_passed_over(tmp_path):
    table = pa.table({"n": [1, 2, 3, 4], "shop": ["007", "a/b c", None, "007"], "year": [2026] * 4})
    pq.write_to_dataset(table, tmp_path, partition_cols=["year", "shop"])
    checksum = file_checksum(tmp_path)
    for marker in ("_SUCCESS", "._SUCCESS.crc", "year=2026/.part-0.parquet.crc", "_metadata"):
        (tmp_path / marker).write_text("no table")
    write(tmp_path / "_temporary/0/part-0.parquet", n=[99])
    (chunk,) = iter_cells(tmp_path)
    expected = table.set_column(2, "year", pa.array(["2026"] * 4)).to_pylist()
    assert chunk.arrow.sort_by("n").to_pylist() == expected
    assert not chunk.notices
    assert file_checksum(tmp_path) == checksum
    (tmp_path / "year=2026").rename(tmp_path / "year=2027")
    assert file_checksum(tmp_path) != checksum


def test_parts_are_read_in_order_with_one_type_for_each_column(tmp_path):
    write(tmp_path / "part.0.parquet", n=[0], long=[None], kind=pa.array(["a"]).dictionary_encode())
    write(tmp_path / "part.1.parquet", n=pa.array([], pa.int8()))
    write(tmp_path / "part.2.parquet", long=[2**53 + 1], n=[2], __null_dask_index__=[0])
    write(tmp_path / "part.10", n=pa.array([10], pa.int32()), kind=["b"])
    (tmp_path / "README.md").write_text("Cases")
    first, last = iter_cells(tmp_path, rows_per_chunk=2)
    assert first.arrow.to_pydict() == {"n": [0, 2], "long": [None, 2**53 + 1], "kind": ["a", None]}
    assert last.arrow.to_pylist() == [{"n": 10, "long": None, "kind": "b"}]
    assert first.cells.dtypes.equals(last.cells.dtypes)
    assert "'README.md'" in last.notices[0]


def test_decimals_and_uuids_keep_their_values(tmp_path):
    key = uuid.UUID(int=7)
    write(
        tmp_path / "a.parquet",
        short=pa.array([Decimal("1.234"), Decimal("2.500")], pa.decimal128(8, 3)),
        long=pa.array([Decimal("1.234"), Decimal("2.500")], pa.decimal128(38, 3)),
        key=pa.array([key.bytes, None], pa.uuid()),
        german=["1,5", "1.234,5"],
    )
    table = read_table(tmp_path)
    assert table["short"].tolist() == table["long"].tolist() == [1.234, 2.5]
    assert table["key"][0] == str(key)
    assert pd.isna(table["key"][1])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "a.parquet").unlink(), "no Parquet file"),
        (lambda folder: (folder / "b.parquet").write_bytes(b"PAR1"), "'b.parquet' is damaged"),
        (lambda folder: write(folder / "b.parquet", n=["x"]), "'b.parquet' .* unlike"),
        (lambda folder: (folder / "_delta_log").mkdir(), "Delta Lake"),
    ],
)
def test_a_folder_that_is_no_table_is_refused_with_the_cause(tmp_path, spoil, cause):
    write(tmp_path / "a.parquet", n=[1])
    spoil(tmp_path)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path)
