"""Ensemble selection (Caruana et al., 2004) takes the mean of members picked from a library."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.classifiers.prtools.numeric import NumericRows
from demur.progress import Progress
from demur.selection.genes.cube import Member, genes_of
from demur.selection.genes.genome import Genome
from demur.selection.genes.operators import mutate
from demur.selection.losses import Loss, brier_score
from demur.selection.members import Pool
from demur.selection.outputs import OutOfFold
from demur.settings.select import SearchSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

BLUR = 0.2
"""This is the spread of the noise on a feature's rank, which runs from 0 to 1."""


@dataclass(frozen=True)
class Picker:
    pool: Pool
    outputs: OutOfFold
    loss: Loss
    settings: SearchSettings
    random: np.random.Generator

    def members(self, data: Encoded, labels: Labels) -> tuple[Member, ...]:
        """Give the picks from a library that has grown, round by round, around the earlier
        picks."""
        library = self.pool.whole + self._drawn(_relevance(data, labels, self.pool.genome))
        picked = self._bagged(library)
        progress = Progress("rounds of greedy selection", self.settings.rounds)
        for _ in range(self.settings.rounds):
            library += self._mutants(picked)
            picked = self._bagged(library)
            progress.advance()
        return tuple(sorted(picked))

    def _drawn(self, relevance: Floats) -> list[Member]:
        """Draw each classifier on subsets of any size.

        Half of them favour the relevant features.
        """
        genome = self.pool.genome
        random = self.random
        places = np.arange(len(self.pool.names)).repeat(self.settings.library)
        count = len(places)
        width = genome.n_features
        ranks = (-relevance).argsort(kind="stable").argsort() / width
        informed, treated, share = random.random((3, count, 1))
        lots = (informed < 0.5) * ranks + random.normal(0, BLUR, (count, width))
        features = lots.argsort().argsort() <= share * width
        others = random.random((count, genome.n_genes - width)) < self.settings.density
        return self._members(places, np.hstack([features, others & (treated < 0.5)]))

    def _mutants(self, picked: list[Member]) -> list[Member]:
        parents = [picked[i] for i in self.random.integers(len(picked), size=self.settings.mutants)]
        rate = max(self.settings.mutation, 1 / (1 + self.pool.genome.n_genes))
        genes = mutate(np.array(list(map(genes_of, parents))), rate, self.random)
        return self._members(np.array([place for place, _ in parents]), genes)

    def _members(self, places: Ints, genes: Bools) -> list[Member]:
        pairs = zip(places.tolist(), self.pool.genome.expressed(genes), strict=True)
        return [(place, own.tobytes()) for place, own in pairs if own.any()]

    def _bagged(self, library: list[Member]) -> list[Member]:
        """Each bag is a random half of the library, so that no lucky member takes all weight."""
        library = list(dict.fromkeys(library))
        posteriors, place = self.outputs.fetch(library)
        picked = []
        for _ in range(self.settings.bags):
            bag = [library[i] for i in self.random.permutation(len(library))[::2]]
            own = posteriors[[place[member] for member in bag]]
            picked += [
                bag[i] for i in pick(own, self.outputs.truth, self.loss, self.settings.picks)
            ]
        return picked


def pick(posteriors: Floats, truth: Ints, loss: Loss, picks: int) -> list[int]:
    """Add, time after time, the member that leaves the mean with the least loss.

    Of equals, it is the one with the least Brier score.
    """
    total = np.zeros(posteriors.shape[1:])
    means = np.empty_like(posteriors)
    picked = []
    for count in range(1, picks + 1):
        np.add(total, posteriors, out=means)
        means *= 1 / count
        keys = [judge(means, truth) for judge in dict.fromkeys([brier_score, loss])]
        picked.append(int(np.lexsort(keys)[0]))
        total += posteriors[picked[-1]]
    return picked


def _relevance(data: Encoded, labels: Labels, genome: Genome) -> Floats:
    """For each feature, give the share of its columns' variance that the class explains, beyond
    chance."""
    training = NumericRows.of(data, labels)
    sample = training.sample
    genes = genome.gene_of_column[training.dense.columns]
    explained = sample.priors @ sample.means**2 - (len(sample.priors) - 1) / len(labels)
    return np.bincount(genes, explained.round(12), genome.n_features).astype(np.float64)
