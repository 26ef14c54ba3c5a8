"""Members' out-of-fold posteriors are cached by classifier and genes."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from demur._core.arrays import Floats
from demur._core.threads import thread_map
from demur.classifiers.prtools.numeric import MOST_LEVELS
from demur.selection.genes.cube import Member
from demur.selection.members import FoldPredictor, Pool
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split

CACHE_BYTES = 2**29
WORK_WORTH_THREADS = 15_000


def work_of(data: Encoded, labels: Labels) -> int:
    """Tell roughly what it costs to train a member: rows × numbers and indicators × classes."""
    return len(data) * int(data.levels.clip(1, MOST_LEVELS).sum()) * labels.n_classes


class OutOfFold:
    """The tested rows are those of each split in turn. The least recently used members give way."""

    def __init__(
        self,
        pool: Pool,
        data: Encoded,
        labels: Labels,
        splits: Sequence[Split],
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.truth = np.concatenate([labels.y[test] for _, test in splits])
        self.member_bytes = 8 * labels.n_classes * len(self.truth)
        self._folds = [FoldPredictor(pool, data, labels, split) for split in splits]
        self._threaded = work_of(data, labels) >= WORK_WORTH_THREADS
        self._capacity = cache_bytes // self.member_bytes
        self._posteriors = np.empty((0, labels.n_classes, len(self.truth)))
        self._places: OrderedDict[Member, int] = OrderedDict()

    def fetch(self, members: Iterable[Member]) -> tuple[Floats, Mapping[Member, int]]:
        """Give places × classes × rows, and each member's place there.

        Both hold until the next call.
        """
        wanted = dict.fromkeys(members)
        places = self._places
        missing = []
        for member in wanted:
            if member in places:
                places.move_to_end(member)
            else:
                missing.append(member)
        if len(self._posteriors) < len(wanted):
            self._grow(max(self._capacity, len(wanted)))
        for member in missing:
            is_full = len(places) == len(self._posteriors)
            places[member] = places.popitem(last=False)[1] if is_full else len(places)
        missing.sort()  # a classifier at a time is kinder to the processor's caches
        list((thread_map if self._threaded else map)(self._compute, missing))
        return self._posteriors, places

    def _compute(self, member: Member) -> None:
        parts = [fold.posteriors(member) for fold in self._folds]
        np.concatenate(parts, axis=1, out=self._posteriors[self._places[member]])

    def _grow(self, capacity: int) -> None:
        # Memory is claimed only as it is written to.
        grown = np.empty((capacity, *self._posteriors.shape[1:]))
        grown[: len(self._places)] = self._posteriors[: len(self._places)]
        self._posteriors = grown
