"""Rows, ranges and classes, on synthetic tables with something planted in them."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from demur._core.serialization import deserialize, serialize
from demur.classifiers.prtools.ldc import LDCClassifier
from demur.classifiers.prtools.pfsvc import PFSVCClassifier
from demur.selection.genes.genome import Genome
from demur.selection.genes.training_sets import TrainingPart, fences_of
from demur.selection.mcss import MCSSClassifier
from demur.selection.members import FoldPredictor, Pool
from demur.settings.select import DIMENSIONS
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.folds import Labels

both_searches = pytest.mark.parametrize("design", ["MCSS-3D", "greedy"])


def without_and_with(dimension, design, pool, X, y):
    settings = {"generations": 15, "design": design, "random_state": 0}
    return [
        MCSSClassifier(pool, ["mean"], dimensions=d, **settings).fit(X, y)
        for d in ([], [dimension])
    ]


def heaviest(members):
    return members.loc[members.weight.idxmax()]


def two_clouds(rows, seed):
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, 2)) + 3 * y[:, None], y


@both_searches
def test_mislabelled_rows_are_left_out(design):
    X, y = two_clouds(200, 0)
    mislabelled = np.arange(200) < 24
    without, editing = without_and_with("rows", design, ["pfsvc"], X, y ^ mislabelled)
    left_out = mislabelled[heaviest(editing.members_).rows_left_out]
    assert left_out.sum() >= 20
    assert left_out.mean() > 0.6
    assert editing.score(*two_clouds(1000, 1)) > without.score(*two_clouds(1000, 1)) + 0.03


@both_searches
def test_a_range_shuts_out_the_outliers(design):
    X, y = two_clouds(200, 0)
    X[:, 1] = np.random.default_rng(1).random(200)
    X[:8, 0] = 999
    table = pd.DataFrame(X, columns=["reading", "noise"])
    without, limiting = without_and_with("ranges", design, ["ldc"], table, y)
    ranges = heaviest(limiting.members_).ranges
    assert list(ranges) == ["reading"]
    assert ranges["reading"][0] is None
    assert X[8:, 0].max() < ranges["reading"][1] < 10
    clean = table[8:], y[8:]
    assert limiting.score(*clean) > 0.9 > 0.75 > without.score(*clean)


def test_only_numbers_have_ranges():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta([*range(19), 180], "D")
    table = pd.DataFrame({"day": days, "kind": list("abc" * 6 + "az"), "size": [*range(19), 180]})
    fences = fences_of(data := Encoder.fit(table).transform(table))
    assert data.source[np.isfinite(fences).any(axis=0)].tolist() == [2]


def two_clouds_and_a_ring(rows, seed):
    """The clouds overlap, which suits ldc. It cannot see the ring around them, but pfsvc can."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    X = random.normal(size=(rows, 2)) + np.outer(y - 0.5, [1.6, 0])
    angles = random.uniform(0, 2 * np.pi, rows)
    X[y == 2] = 6 * np.column_stack([np.cos(angles), np.sin(angles)])[y == 2]
    return X, np.array(["left", "right", "ring"])[y]


@both_searches
def test_an_expert_is_asked_about_its_own_class_alone(design):
    X, y = two_clouds_and_a_ring(450, 0)
    without, splitting = without_and_with("classes", design, ["ldc", "pfsvc"], X, y)
    members = splitting.members_
    assert heaviest(members[members.classifier == "pfsvc"]).sides == [["ring"], ["left", "right"]]
    unseen = two_clouds_and_a_ring(3000, 1)
    assert splitting.score(*unseen) > without.score(*unseen) + 0.01


@pytest.fixture(scope="module")
def part():
    random = np.random.default_rng(0)
    y = np.append(random.integers(3, size=79), 3)
    return TrainingPart(Encoded.of(random.standard_t(2, (80, 3)) + y[:, None]), Labels(y, 5))


def test_agreeing_neighbours_are_those_of_a_brute_force_search(part):
    points = part.data.values / part.data.values.std(axis=0)
    y = part.labels.y
    nearest = cdist(points, points).argsort(axis=1)[:, 1:6]
    assert part.agreeing.tolist() == (y[nearest] == y[:, None]).sum(axis=1).tolist()


def test_editing_leaves_every_class_a_row(part):
    kept = Genome(part, ["rows"]).training_set(b"\1\1\1", part).rows
    assert kept.tolist() == [*np.flatnonzero(part.agreeing >= 3), 79]


def random_members(part, count):
    pool = Pool(
        [("ldc", LDCClassifier()), ("pfsvc", PFSVCClassifier())], Genome(part, DIMENSIONS), 0
    )
    genes = np.random.default_rng(0).random((count, pool.genome.n_genes)) < 0.5
    genes[:, 0] = True
    return pool, genes


def test_genes_that_are_not_expressed_have_no_effect(part):
    pool, genes = random_members(part, 30)
    expressed = pool.genome.expressed(genes)
    assert (expressed != genes).any()
    # With its switch off, or all classes on one side, a member is not split at all.
    switch = pool.genome.n_genes - 5
    genes[~expressed[:, switch], switch:] = False
    for pair in zip(genes, expressed, strict=True):
        raw, spelt = (pool.learn((0, g.tobytes()), part).probabilities(part.data) for g in pair)
        assert raw == pytest.approx(spelt)
        assert raw.sum(axis=1) == pytest.approx(1)


def test_tested_rows_all_count_and_teach_nothing(part):
    pool, genes = random_members(part, 10)
    split = np.arange(40, 80), np.arange(40)
    values = part.data.values.copy()
    y = part.labels.y.copy()
    values[20:40] = 1e6
    y[:40] = 0
    folds = (
        FoldPredictor(pool, part.data, part.labels, split),
        FoldPredictor(pool, Encoded.of(values), Labels(y, 5), split),
    )
    for number, own in enumerate(pool.genome.expressed(genes)):
        before, after = (fold.posteriors((number % 2, own.tobytes())) for fold in folds)
        assert before.shape == (5, 40)
        assert before[:, :20] == pytest.approx(after[:, :20])


def test_a_treated_system_is_plain_data(part):
    model = MCSSClassifier(
        ["ldc", "qdc"],
        generations=0,
        population=1,
        density=0.7,
        dimensions=DIMENSIONS,
        random_state=0,
    )
    model.fit(part.data.values, part.labels.y)
    assert model.members_[["rows_left_out", "ranges", "sides"]].map(len).any().all()
    arrays = []
    document = serialize(model.model_, lambda array: arrays.append(array) or len(arrays) - 1)
    restored = deserialize(document, arrays.__getitem__)
    assert (restored.probabilities(part.data) == model.predict_proba(part.data.values)).all()
