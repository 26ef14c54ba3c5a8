"""Synthetic callouts, whose outcome follows the fault and the mileage, with some noise."""

import numpy as np
import pandas as pd


def make_callouts(rows, seed):
    random = np.random.default_rng(seed)
    fault = random.choice(["battery", "tyre", "engine", "clutch"], rows)
    mileage = random.gamma(4, 20, rows).round(1)
    danger = 3.5 * np.isin(fault, ["engine", "clutch"]) + (mileage - 80) / 20 - 2
    X = pd.DataFrame(
        {
            "fault": fault,
            "mileage": mileage,
            "brand": [f"brand {number}" for number in random.zipf(1.6, rows)],
            "year": random.integers(2017, 2020, rows),
        }
    )
    return X, pd.Series(
        np.where(random.logistic(size=rows) < danger, "tow", "fixed"), name="status"
    )
