"""Rows that look alike are no copies if they differ in class too often."""

import numpy as np
import pandas as pd

from demur._core.arrays import Ints

_FEWEST_DISPUTES = 5


def disagree_like_noise(records: Ints, y: Ints) -> bool:
    """Copies never disagree. Where they are mixed with natural twins, small sets of twins are
    mostly copies, and so disagree less than large ones.
    """
    counts = pd.DataFrame({"record": records, "y": y}).value_counts(sort=False)
    sizes, agreeing = (c.groupby(level="record").sum() for c in (counts, counts * (counts - 1)))
    sizes, agreeing = sizes[sizes > 1], agreeing[sizes > 1]
    disagreement = 1 - agreeing / (sizes * (sizes - 1))
    is_small = sizes <= sizes.median()
    if (disagreement[is_small] > 0).sum() < _FEWEST_DISPUTES:
        return False
    of_any_two = 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    least = np.fmax(disagreement[~is_small].mean() / 2, of_any_two / 10)
    return bool(disagreement[is_small].mean() >= least)
