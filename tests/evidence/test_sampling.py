import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sides import certification_of, division_of


def measured(rows, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)).round(6), columns=["a", "b"])
    return table.assign(kind=random.choice(["Red", "Blue"], rows), y=np.arange(rows) % 2)


def categorical(rows, levels, noise, seed=0):
    random = np.random.default_rng(seed)
    codes = random.integers(levels, size=(rows, len(levels)))
    table = pd.DataFrame(codes, columns=[f"c{n}" for n in range(len(levels))]).map("v{}".format)
    return table.assign(y=(codes[:, 0] % 2) ^ (random.random(rows) < noise))


@st.composite
def tables(draw):
    rows = draw(st.integers(4, 120))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    table = measured(rows)
    ties = {}
    for role in ("group", "time"):
        if draw(st.booleans()):
            table[role], ties[role] = random.integers(0, draw(st.integers(1, 90)), rows), role
    return pd.concat([table, table.sample(frac=0.3, replace=True, random_state=random)]), ties


@given(tables(), st.sampled_from([0.1, 0.3, 0.8]), st.sampled_from(["auto", "copies"]))
def test_nothing_straddles_the_split(drawn, share, repeats):
    table, ties = drawn
    division = division_of(table, certify={"holdout": share, "repeats": repeats}, **ties)
    rest = table.iloc[division.rest]
    tested = table.iloc[division.tested]
    independent = tested[division.sampling.take(division.tested).readings()[-1].rows]
    assert len(rest)
    assert not set(division.rest) & set(division.tested)
    if division.sampling.repeats != "natural":
        assert independent.index.is_unique
        assert not set(independent.index) & set(rest.index)
    assert repeats == "auto" or rest.index.is_unique
    if "group" in ties:
        assert not set(rest["group"]) & set(tested["group"])
        assert independent["group"].is_unique
    if "time" in ties:
        assert (tested["time"] > rest["time"].max()).all()


@given(tables())
def test_classes_play_no_part(drawn):
    table, ties = drawn
    other = table.assign(y=np.arange(len(table)) < 2)
    assert list(division_of(table, **ties).tested) == list(division_of(other, **ties).tested)


def test_the_share_is_kept_and_the_seed_draws_it():
    first, second = (set(division_of(measured(10_000), seed).tested) for seed in (0, 1))
    assert len(first) == pytest.approx(3000, abs=150)
    assert len(first & second) == pytest.approx(900, abs=100)


@pytest.mark.parametrize("ties", [{}, {"group": "name"}, {"id": "name"}])
def test_a_row_keeps_its_side_as_the_table_grows_and_is_saved_again(ties):
    table = measured(900).assign(flag=0.0, remark=None)
    table.loc[800:, ["flag", "remark"]] = 1.0, "late"
    if ties:
        table["name"] = [f"n{n // (3 if 'group' in ties else 1)}" for n in table.index]
    before = set(division_of(table[:600], **ties).tested)
    grown = table.sample(frac=1, random_state=0)[table.columns[::-1]]
    grown = grown.astype(str).assign(kind=grown["kind"].str.upper()).mask(grown.isna(), "")
    after = set(grown.index[division_of(grown, **ties).tested])
    assert before == after & set(range(600))


def with_linked_columns(table):
    return table.assign(**{f"like_{name}": table[name] + "x" for name in table.columns[:-1]})


@pytest.mark.parametrize(
    ("table", "repeats"),
    [
        (categorical(3000, [4, 5, 3], 0), "natural"),
        (categorical(1000, [6, 6, 6, 6], 0), "natural"),
        (with_linked_columns(categorical(3000, [4, 5, 3], 0)), "natural"),
        (with_linked_columns(categorical(2000, [6, 6, 6, 4], 0.15)), "natural"),
        (pd.concat([categorical(1000, [6, 6, 8], 0.2)] * 2), "auto"),
        (categorical(1000, [8] * 4, 0.2).sample(4000, replace=True, random_state=0), "auto"),
        (measured(500).sample(900, replace=True, random_state=0), "auto"),
    ],
    ids=["few", "chance", "linked", "noisy", "doubled", "resampled", "measurements"],
)
def test_twins_are_natural_only_where_that_is_plain(table, repeats):
    assert division_of(table).sampling.repeats == repeats


def test_rows_that_repeat_with_their_identifier_are_not_natural_by_chance():
    table = categorical(600, [3, 3], 0.2).assign(ticket_id=[f"T{n}" for n in range(600)])
    assert division_of(table).sampling.repeats == "natural"
    sampling = division_of(table.sample(1500, replace=True, random_state=0)).sampling
    assert sampling.repeats == "auto"
    assert sampling.is_original.sum() > 500


def test_copies_are_found_behind_a_fresh_index():
    table = pd.concat([measured(400)] * 3).assign(row_id=np.arange(1200))
    assert division_of(table).sampling.is_original.sum() == 400


def test_an_oversampled_class_has_its_true_share_among_distinct_records():
    table = measured(4000).assign(y=np.arange(4000) % 10 == 0)
    table = pd.concat([table, *[table[table["y"]]] * 8])
    division = division_of(table)
    every, distinct = division.sampling.take(division.tested).readings()
    y = table["y"].to_numpy()[division.tested]
    assert y[every.rows].mean() == pytest.approx(0.5, abs=0.03)
    assert y[distinct.rows].mean() == pytest.approx(0.1, abs=0.03)


def test_a_shortfall_names_the_rows_or_groups_needed():
    assert certification_of(measured(300)).check() is None
    assert "45 hold-out rows" in certification_of(measured(90)).check()
    assert "150 groups" in certification_of(measured(300), group="kind").check()
