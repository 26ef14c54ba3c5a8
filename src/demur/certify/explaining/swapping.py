"""Swapping replaces some features' values, to find those for which that matters most."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from demur._core.arrays import Ints
from demur.tables.encoding.encoded import Encoded

_FIRST_BLOCKS = 64
_KEPT = 12


def swapped(data: Encoded, donor: Encoded, features: Ints) -> Encoded:
    """Put in the donor's values for `features`. Given answers count as one after the last."""
    values = np.where(np.isin(data.source, features), donor.values, data.values)
    given = donor.given if data.source.max(initial=-1) + 1 in features else data.given
    return replace(data, values=values, given=given, origin=None)


def strongest(n_features: int, effect: Callable[[Ints], float]) -> dict[int, float]:
    """The dozen features of largest positive `effect`, the largest first.

    Many features are tried in blocks, of which the strongest are halved until they are single.
    So the calls grow with the logarithm of the features.

    >>> strongest(2000, lambda block: 2.0 * (1234 in block) + (7 in block))
    {1234: 2.0, 7: 1.0}
    """
    blocks = np.array_split(np.arange(n_features), min(n_features, _FIRST_BLOCKS) or 1)
    kept: list[tuple[float, Ints]] = []
    while blocks:
        singles = [pair for pair in kept if len(pair[1]) == 1]
        tried = [*singles, *((effect(block), block) for block in blocks)]
        kept = sorted((pair for pair in tried if pair[0] > 0), key=lambda pair: -pair[0])[:_KEPT]
        blocks = [half for _, block in kept if len(block) > 1 for half in np.array_split(block, 2)]
    return {int(block[0]): size for size, block in kept}
