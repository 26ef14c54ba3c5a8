"""Mutation and the two stages of crossover each take a population, and give a new one.

Crossover only moves what the cells hold, and draws the same whatever that is.
"""

import numpy as np

from demur._core.arrays import Bools, Ints


def mutate(cubes: Bools, rate: float, random: np.random.Generator) -> Bools:
    return cubes ^ (random.random(cubes.shape) < rate)


def cross_layers(cubes: np.ndarray, rate: float, random: np.random.Generator) -> np.ndarray:
    """In stage one, random pairs of a cube's layers exchange some genes of some classifiers."""
    n_cubes, n_layers, n_classifiers, n_genes = cubes.shape
    first, second = _pair_up(random.random((n_cubes, n_layers)))
    block = (
        (random.random((*first.shape, 1, 1)) < rate)
        & (random.random((*first.shape, n_classifiers, 1)) < 0.5)
        & (random.random((*first.shape, 1, n_genes)) < 0.5)
    )
    cube = np.arange(n_cubes)[:, None]
    return _swapped(cubes, (cube, first), (cube, second), block)


def cross_cubes(cubes: np.ndarray, rate: float, random: np.random.Generator) -> np.ndarray:
    """In stage two, random pairs of cubes swap what lies on one side of a random plane."""
    first, second = _pair_up(random.random(len(cubes)))
    beyond = beyond_planes(cubes.shape[1:], len(first), random)
    beyond[random.random(len(first)) >= rate] = False
    return _swapped(cubes, (first,), (second,), beyond)


def beyond_planes(shape: tuple[int, ...], count: int, random: np.random.Generator) -> Bools:
    """Give the cells on one side of each of `count` planes, of any orientation.

    The cube is taken to have equal sides, and each plane passes through a random point in it.
    """
    normals = random.normal(size=(count, len(shape)))
    points = random.random((count, len(shape)))
    heights = np.zeros(count)
    for axis, cells in enumerate(shape):
        along = ((np.arange(cells) + 0.5) / cells - points[:, axis, None]) * normals[:, axis, None]
        heights = heights[..., None] + along.reshape(count, *[1] * axis, cells)
    return heights > 0


def _pair_up(lots: np.ndarray) -> tuple[Ints, Ints]:
    """Pair up the positions along the last axis, in the order of their lots.

    An odd one sits out.
    """
    order = lots.argsort(axis=-1)
    return order[..., :-1:2], order[..., 1::2]


def _swapped(
    cubes: np.ndarray, first: tuple[Ints, ...], second: tuple[Ints, ...], where: Bools
) -> np.ndarray:
    children = cubes.copy()
    one = cubes[first]
    other = cubes[second]
    children[first] = np.where(where, other, one)
    children[second] = np.where(where, one, other)
    return children
