import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from demur.certified.holdout import set_aside, shortfall
from demur.settings.certify import Promise
from demur.tables.folds import Labels


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 200))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    groups, times = (
        random.integers(0, draw(st.integers(1, 90)), rows) if draw(st.booleans()) else None
        for _ in "gt"
    )
    repeats = (random.random(rows) < 0.1) & (np.arange(rows) > 0)
    return Labels(random.integers(0, 3, rows), 3, groups, times), repeats


@given(tables(), st.sampled_from([0.1, 0.3, 0.8]))
def test_nothing_straddles_the_split(table, share):
    labels, repeats = table
    division = set_aside(labels, repeats, share, seed=0)
    rest, tested = labels.take(division.rest), labels.take(division.tested)
    assert len(rest)
    assert not set(division.rest) & set(division.tested)
    assert not repeats[[*division.rest, *division.tested]].any()
    if labels.groups is not None:
        assert not set(rest.groups) & set(tested.groups)
        assert len(set(tested.groups)) == len(tested)
    if labels.times is not None:
        assert (tested.times > rest.times.max()).all()


@given(tables())
def test_classes_play_no_part(table):
    labels, repeats = table
    other = Labels(labels.y * 0, 1, labels.groups, labels.times)
    assert (
        set_aside(labels, repeats, 0.3, 5).tested == set_aside(other, repeats, 0.3, 5).tested
    ).all()


def test_the_share_is_kept_and_the_seed_draws_it():
    labels, repeats = Labels(np.zeros(1000, int), 1), np.zeros(1000, bool)
    first, second = (set_aside(labels, repeats, 0.3, seed).tested for seed in (0, 1))
    assert len(first) == len(second) == 300
    assert set(first) != set(second)


def test_a_shortfall_names_the_rows_or_groups_needed():
    y = np.zeros(9, int)
    assert shortfall(Labels(y, 1), 45, Promise()) is None
    assert "45 hold-out rows" in shortfall(Labels(y, 1), 44, Promise())
    assert "150 groups" in shortfall(Labels(y, 1, groups=y), 3, Promise())
