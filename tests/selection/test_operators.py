import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from demur.selection.genes.cube import System, systems_of
from demur.selection.genes.operators import beyond_planes, cross_cubes, cross_layers, mutate
from demur.selection.search import evolve
from demur.settings.select import SearchSettings

shapes = st.tuples(*[st.integers(1, 5)] * 4)
streams = st.integers(0, 10_000).map(np.random.default_rng)


def numbered(shape):
    return np.arange(np.prod(shape)).reshape(shape)


@given(shapes, streams)
def test_layers_exchange_genes_within_their_cube_and_place(shape, random):
    parents = numbered(shape)
    assert (np.sort(cross_layers(parents, 1, random), axis=1) == parents).all()


@given(shapes, streams)
def test_cubes_exchange_genes_within_their_place(shape, random):
    parents = numbered(shape)
    assert (np.sort(cross_cubes(parents, 1, random), axis=0) == parents).all()


@pytest.mark.parametrize("cross", [cross_layers, cross_cubes])
def test_the_rate_is_the_share_of_pairs_that_cross(cross):
    parents = numbered((400, 4, 6, 6))
    random = np.random.default_rng(0)
    moved = [np.mean(cross(parents, rate, random) != parents) for rate in (0, 0.5, 1)]
    whole = 0.25 if cross is cross_layers else 0.5
    assert moved == pytest.approx([0, whole / 2, whole], abs=0.06)
    assert moved[0] == 0


def test_mutation_flips_genes_at_its_rate():
    random = np.random.default_rng(0)
    cubes = random.random((100, 5, 6, 10)) < 0.5
    flipped = mutate(cubes, 0.1, random) != cubes
    assert [flipped[cubes].mean(), flipped[~cubes].mean()] == pytest.approx([0.1, 0.1], abs=0.01)


def test_cuts_are_planes_and_mostly_oblique():
    shape = (5, 6, 4)
    cuts = beyond_planes(shape, 20, np.random.default_rng(0))
    cells = np.column_stack([*np.indices(shape).reshape(3, -1), np.ones(np.prod(shape))])
    for cut in cuts:
        sides = np.where(cut.ravel(), -1, 1)[:, None]
        assert linprog(
            np.zeros(4), sides * cells, -np.ones(len(cells)), bounds=(None, None)
        ).success
    assert sum(all(np.diff(cut, axis=axis).any() for axis in range(3)) for cut in cuts) > 10


def test_a_classifier_with_no_feature_is_dropped():
    cubes = np.array([[[[1, 0], [0, 0], [0, 1]], [[0, 0], [0, 0], [0, 0]]]], bool)
    assert systems_of(cubes, ["min", "max"]) == [
        System("min", ((0, b"\1\0"), (2, b"\0\1"))),
        System("max", ()),
    ]


@given(shapes, streams, st.floats(0, 1))
def test_the_best_of_parents_and_offspring_survive(shape, random, mutation):
    weights = random.random(shape[1:])
    seen = []

    def losses_of(cubes):
        losses = np.sin(9 * (cubes * weights).sum(axis=(2, 3))) ** 2
        seen.extend(losses.mean(axis=1))
        return losses

    settings = SearchSettings(population=shape[0], generations=8, mutation=mutation)
    populations = list(evolve(losses_of, shape[1:], settings, random))
    assert len(populations) == 9
    assert (np.diff([population.mean_fitness for population in populations]) <= 0).all()
    cubes, losses, _ = populations[-1]
    assert losses.mean(axis=1).tolist() == sorted(seen)[: shape[0]]
    assert losses == pytest.approx(losses_of(cubes))


def test_the_search_stops_on_convergence():
    settings = SearchSettings(generations=1000, patience=7)
    search = evolve(lambda c: c.mean(axis=(2, 3)), (2, 2, 3), settings, np.random.default_rng(0))
    means = [population.mean_fitness for population in search]
    assert means[-9] > means[-8] == means[-1]
