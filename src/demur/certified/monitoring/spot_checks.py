"""A random share of accepted rows, marked for review."""

import pandas as pd

from demur._core.arrays import Bools


def spot_checks(cells: pd.DataFrame, accepted: Bools, share: float) -> Bools:
    """Drawn from each row's number and cells: the same again for the same file, yet as good as
    independent between equal rows, and between files of one row each.
    """
    draws = pd.util.hash_pandas_object(cells.astype(str), index=True).to_numpy()
    return accepted & (pd.util.hash_array(draws) / 2.0**64 < share)
