import numpy as np
import pandas as pd
import pytest

from demur._core.serialization import deserialize, serialize
from demur.tables.encoding.encoded import UNSEEN
from demur.tables.encoding.encoder import Encoder


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": random.normal(size=80),
            "make": pd.Categorical(random.choice(["b", "a"], 80), ["never", "b", "a"]),
            "day": pd.date_range("2019-01-01", periods=80, freq="5D"),
        }
    )


@pytest.fixture(scope="module")
def encoder(table):
    return Encoder.fit(table)


def test_columns_know_their_feature(table, encoder):
    data = encoder.transform(table)
    assert data.source.tolist() == [0, 1, 2, 2, 2, 2, 2]
    assert data.levels[:3].tolist() == [0, 2, 0]
    assert data.prescaled.tolist() == (data.source >= 2).tolist()
    assert 0.8 < 2 * data.values[:, 2:].var(axis=0).sum() < 2  # the mean squared distance


def test_neither_row_order_nor_batch_nor_storage_changes_a_row(table, encoder):
    other = deserialize(serialize(Encoder.fit(table[::-1]), np.copy), np.asarray)
    alone = np.vstack([other.transform(table[row : row + 1]).values for row in range(70, 80)])
    assert np.array_equal(alone, encoder.transform(table).values[70:])
    assert len(encoder.transform(table[:0])) == 0


def test_a_later_year_looks_the_same_and_ranks_as_the_latest_known_day(table, encoder):
    later = table.assign(day=table["day"] + pd.DateOffset(years=28))  # the calendar's own cycle
    expected = encoder.transform(table).values
    assert (np.diff(expected[:, 6]) > 0).all()
    expected[:, 6] = expected[-1, 6]
    assert np.array_equal(encoder.transform(later).values, expected)


def test_equal_values_are_one_category():
    encoder = Encoder.fit(np.array([[3], ["x"], [True]], object))
    new = np.array([[3.0], ["3"], [1], [np.True_], ["y"], [None]], object)
    codes = encoder.transform(new).values[:, 0]
    assert codes.tolist() == pytest.approx([1, 1, 0, 0, UNSEEN, np.nan], nan_ok=True)


@pytest.mark.parametrize("kind", [object, str])
def test_numbers_beside_labels_in_an_array_stay_numbers(kind):
    table = np.array([[1.5, "b"], [2, "a"]], kind)
    assert Encoder.fit(table).transform(table).values.tolist() == [[1.5, 1], [2, 0]]


def test_floats_are_copied_and_infinity_is_refused():
    table = np.array([[1.0, np.nan]])
    encoder = Encoder.fit(table)
    assert not np.shares_memory(encoder.transform(table).values, table)
    with pytest.raises(ValueError, match="infinity in column 1"):
        encoder.transform(np.array([[1.0, np.inf]]))
    with pytest.raises(ValueError, match="held numbers"):
        encoder.transform(np.array([[1.0, "x"]], object))
