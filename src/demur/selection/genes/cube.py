"""Each layer of an incidence cube stands for a system.

A cube is an array of combiners × classifiers × genes, and a population is a stack of cubes. A
classifier's genes are one for each feature, and then those of any further dimension. To the
operators, the search and the fitness they are just bits: `selection.genome` gives them meaning.
"""

from collections.abc import Sequence
from itertools import compress, cycle
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Bools

Member = tuple[int, bytes]
"""This is a classifier's place in the pool, and its genes, a byte each."""


class System(NamedTuple):
    """A combiner fuses the members. With no member, the combiner is excluded.

    A member that is listed several times counts as often.
    """

    combiner: str
    members: tuple[Member, ...]


def genes_of(member: Member) -> Bools:
    return np.frombuffer(member[1], np.bool_)


def systems_of(cubes: Bools, combiners: Sequence[str]) -> list[System]:
    """Give the system of each layer of each cube. A classifier with no gene set is dropped."""
    *_, n_classifiers, n_genes = cubes.shape
    genes = np.ascontiguousarray(cubes).view(f"V{n_genes}").ravel().tolist()
    layers = zip(*[zip(cycle(range(n_classifiers)), genes)] * n_classifiers, strict=True)
    kept = cubes.any(axis=-1).reshape(-1, n_classifiers).tolist()
    return list(map(System, cycle(combiners), map(tuple, map(compress, layers, kept))))
