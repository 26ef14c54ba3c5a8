"""Near copies and interpolated rows, in synthetic tables whose true records are known."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hard_tables import interpolate, two_clouds
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from demur import InputError
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of, load_dataset

ROWS = 1500


@pytest.fixture
def random():
    return np.random.default_rng(0)


def records(X, y, near_copies=True, **settings):
    cells = pd.DataFrame(X).rename(columns=str).assign(y=np.asarray(y))
    table = TableSettings(data="cases.csv", target="y", **settings)
    return dataset_of(cells.reset_index(drop=True), table).records(table, near_copies=near_copies)


def balanced(random, columns=12, common=1000, rare=100, nearest=5):
    X, y, _ = two_clouds(common, rare, random, columns)
    new = interpolate(X[y == 1], common - rare, random, nearest)
    return np.vstack([X, new]), np.repeat([0, 1], common)


def stamps(rows, random):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(10**7, size=rows), "s")


SAVED = {
    "exactly": lambda X: X,
    "in single precision": lambda X: X.astype(np.float32),
    "with two decimals": lambda X: X.round(2),
    "with four digits": lambda X: np.char.mod("%.4g", X),
    "cut to whole numbers": lambda X: (20 * X + 100).astype(int),
    "in other units": lambda X: X * 10.0 ** np.arange(-4, 8),
    "beside a category": lambda X: pd.DataFrame(X).assign(kind=np.where(X[:, 0] > 0, "a", "b")),
    "with gaps": lambda X: np.where(np.random.default_rng(1).random(X.shape) < 0.03, np.nan, X),
}


@pytest.mark.parametrize("saved", SAVED)
def test_interpolated_rows_are_refused_however_they_were_saved(saved, random):
    X, y = balanced(random)
    order = random.permutation(len(y))
    with pytest.raises(InputError, match="SMOTE"):
        records(SAVED[saved](X[order]), y[order])


@pytest.mark.parametrize(
    "shape",
    [
        {"columns": 3},
        {"columns": 100},
        {"nearest": 1},
        {"nearest": 20},
        {"common": 200},
        {"common": 8000, "rare": 20},
    ],
    ids=str,
)
def test_interpolated_rows_are_refused_in_any_shape(shape, random):
    with pytest.raises(InputError, match="SMOTE"):
        records(*balanced(random, **shape))


def test_interpolated_rows_are_refused_without_their_originals(random):
    X, y = (np.delete(part, range(1000, 1100), axis=0) for part in balanced(random))
    with pytest.raises(InputError, match="SMOTE"):
        records(X, y)


@pytest.mark.parametrize(("columns", "steps"), [(12, 2), (30, 1)])
def test_interpolated_rows_on_a_coarse_scale_are_refused_as_clumps(columns, steps, random):
    X, y = balanced(random, columns)
    with pytest.raises(InputError, match="class of data row 1001 lie in small clumps"):
        records((steps * X).round(), y)


@pytest.mark.parametrize(("columns", "noise"), [(5, 0.1), (12, 0.3)])
def test_copies_with_much_noise_are_refused_as_clumps(columns, noise, random):
    X = two_clouds(1000, 100, random, columns)[0]
    copies = X[1000 + random.integers(100, size=900)] + noise * random.normal(size=(900, columns))
    with pytest.raises(InputError, match="small clumps"):
        records(np.vstack([X, copies]), np.repeat([0, 1], 1000))


@pytest.mark.parametrize(
    "narrow",
    [
        lambda r: 0.2 * r.normal(size=(ROWS, 5)),
        lambda r: r.normal(size=(ROWS, 2)) @ r.normal(size=(2, 5)) / 2,
        lambda r: in_clusters(10, r) / 5,
    ],
)
def test_a_class_that_is_merely_narrower_than_another_is_not_refused(narrow, random):
    X = np.vstack([random.normal(size=(ROWS, 5)), narrow(random)])
    assert records(X, np.repeat([0, 1], ROWS)).codes.max() == 2 * ROWS - 1


def test_the_refusal_names_a_row_that_lies_between_two_others(random):
    X, y = balanced(random)
    with pytest.raises(InputError, match=r"repeats \(--repeats\) to natural") as refusal:
        records(X, np.where(np.arange(len(y)) < 7, np.nan, y))
    named = re.search(r"row (\d+) lies between rows (\d+) and (\d+)", str(refusal.value))
    row, start, end = X[np.array(named.groups(), int) - 1]
    detour = np.linalg.norm(row - start) + np.linalg.norm(end - row)
    assert detour == pytest.approx(np.linalg.norm(end - start), rel=1e-3)


def test_rows_interpolated_within_their_group_are_not_refused(random):
    ends = random.normal(size=(2, 200, 1, 8))
    X = (ends[0] + random.random((200, 6, 1)) * (ends[1] - ends[0])).reshape(-1, 8)
    cells = pd.DataFrame(X).assign(trip=np.arange(1200) // 6)
    y = cells["trip"] % 2
    assert records(cells, y, group="trip").codes.max() == 1199
    with pytest.raises(InputError, match="SMOTE"):
        records(X, y)


@pytest.mark.parametrize(
    ("columns", "noise", "copies"), [(3, 1e-6, 3), (5, 0.01, 2), (12, 0.1, 3), (50, 0.1, 20)]
)
def test_copies_with_noise_are_one_record(columns, noise, copies, random):
    X, y, _ = two_clouds(100, 100, random, columns)
    rows = random.permutation(np.tile(np.arange(200), copies))
    noisy = X[rows] + noise * random.normal(size=(len(rows), columns))
    assert adjusted_rand_score(rows, records(noisy, y[rows]).codes) > 0.98


FRESH = {
    "a timestamp": lambda X, random: X.assign(saved=stamps(len(X), random)),
    "two timestamps": lambda X, random: X.assign(
        saved=stamps(len(X), random), seen=stamps(len(X), random)
    ),
    "a running amount": lambda X, _: X.assign(total=np.arange(len(X)) / 2),
    "a batch": lambda X, _: X.assign(batch=np.repeat(["one", "two", "three"], 300)),
    "a timestamp and noise": lambda X, random: X.assign(
        saved=stamps(len(X), random), x0=X["x0"] + 0.001 * random.normal(size=len(X))
    ),
}


@pytest.mark.parametrize("fresh", FRESH)
def test_copies_with_a_fresh_column_are_one_record(fresh, random):
    X, y, _ = two_clouds(150, 150, random, 5)
    rows = np.tile(np.arange(300), 3)
    cells = FRESH[fresh](pd.DataFrame(X[rows].round(2)).add_prefix("x"), random)
    assert adjusted_rand_score(rows, records(cells, y[rows]).codes) > 0.98


def sentences(count, random):
    words = ["".join(word) for word in random.choice(list("abcdefghij"), (500, 5))]
    return [" ".join(sentence) for sentence in random.choice(words, (count, 14))]


@pytest.mark.parametrize(
    "edit", [lambda t: t[:30] + t[31:], lambda t: f"FW: {t}", lambda t: t.split(" ", 1)[1]]
)
def test_lightly_edited_texts_are_one_record(edit, random):
    texts = sentences(300, random)
    rows = np.tile(np.arange(300), 2)
    found = records({"text": texts + list(map(edit, texts))}, rows % 2)
    assert adjusted_rand_score(rows, found.codes) > 0.98


def test_near_copies_keep_their_hashes_and_their_record_in_any_order(random):
    X, y, _ = two_clouds(100, 100, random)
    X, y = np.tile(X, (3, 1)) + 0.01 * random.normal(size=(600, 12)), np.tile(y, 3)
    found = records(X, y)
    order = random.permutation(600)
    assert adjusted_rand_score(found.codes[order], records(X[order, ::-1], y[order]).codes) == 1
    assert np.array_equal(found.contents[:150], records(X[:150], y[:150]).contents)


def test_rows_that_look_alike_and_differ_in_class_are_no_copies(random):
    """To join them would make the true copies among them pass for natural, too."""
    customers = random.normal(size=(200, 4))[random.integers(200, size=800)]
    X, y = np.column_stack([customers, random.normal(size=800)]), random.integers(2, size=800)
    rows = np.concatenate([np.arange(800), random.integers(800, size=500)])
    assert adjusted_rand_score(rows, records(X[rows], y[rows]).codes) == 1


def in_clusters(count, random):
    centres = 5 * random.normal(size=(count, 5))
    return centres[random.integers(count, size=ROWS)] + 0.1 * random.normal(size=(ROWS, 5))


HONEST = {
    "dense": lambda r: r.normal(size=(ROWS, 2)),
    "rounded": lambda r: r.normal(size=(ROWS, 3)).round(1),
    "whole numbers": lambda r: r.integers(30, size=(ROWS, 3)),
    "a full grid": lambda r: np.mgrid[:40, :40].reshape(2, -1).T * 0.37,
    "a line": lambda r: r.normal(size=(ROWS, 1)) * [1, 2, -3, 0.5, 7] + [1, 2, 3, 4, 5],
    "a curve": lambda r: r.normal(size=(ROWS, 1)) ** [1, 2, 3, 4, 5],
    "a plane": lambda r: r.normal(size=(ROWS, 2)) @ r.normal(size=(2, 8)),
    "prices": lambda r: r.lognormal(size=(ROWS, 1)) * r.random((20, 4))[r.integers(20, size=ROWS)],
    "shares": lambda r: r.dirichlet([0.2] * 4, ROWS),
    "clusters": lambda r: in_clusters(15, r),
    "heavy tails": lambda r: r.standard_cauchy((ROWS, 3)),
    "skewed amounts": lambda r: r.lognormal(0, 2.5, (ROWS, 3)).round(2),
    "mostly zeros": lambda r: r.lognormal(size=(ROWS, 6)) * (r.random((ROWS, 6)) < 0.3),
    "a random walk": lambda r: r.normal(size=(ROWS, 4)).cumsum(axis=0),
}


@pytest.mark.parametrize("share", [0.5, 0.15])
@pytest.mark.parametrize("honest", HONEST)
def test_independent_rows_stay_apart(honest, share, random):
    X = HONEST[honest](random)
    y = X[:, -1] > np.quantile(X[:, -1], 1 - share)
    assert np.array_equal(records(X, y).codes, records(X, y, near_copies=False).codes)


def test_numbers_that_mostly_tie_in_one_class_are_no_clumps(random):
    y = np.arange(4000) % 2
    years = random.integers(30, size=(4000, 2)) * (
        random.random((4000, 1)) < 0.2 + 0.8 * y[:, None]
    )
    cells = pd.DataFrame(years).assign(brand=[f"b{n}" for n in random.integers(300, size=4000)])
    assert np.array_equal(records(cells, y).codes, records(cells, y, near_copies=False).codes)


def test_well_parted_classes_and_texts_from_templates_stay_apart(random):
    X, blob = make_blobs(2000, 20, centers=40, random_state=0)
    assert records(X, blob).codes.max() == records(X, blob % 2).codes.max() == 1999
    templates = sentences(10, random)
    chosen = random.integers(10, size=1000)
    texts = [f"{templates[n]} order {random.integers(10**9)}" for n in chosen]
    assert records({"text": texts}, chosen % 2).codes.max() == 999


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
def test_real_measurements_stay_apart(load):
    X, y = load(return_X_y=True)
    assert records(X, y).codes.max() == len(y) - 1


@pytest.mark.parametrize(
    ("name", "target"), [("birdstrikes", "damage"), ("iris", "species"), ("liver", "selector")]
)
def test_the_bundled_tables_have_no_near_copies(name, target):
    table = TableSettings(data=str(Path(__file__).parents[2] / f"data/{name}.csv"), target=target)
    cases = load_dataset(table)
    assert np.array_equal(cases.records(table, near_copies=True).codes, cases.records(table).codes)
