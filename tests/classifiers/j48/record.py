"""Record J48's class distributions in recorded.npz, so that the tests need no Java.

    PYTHONPATH=tests python -m classifiers.j48.record

The file holds the tables too: samples of the bundled ones (credited in data/README.md) and seeded
synthetic ones. It was last written with Weka 3.6.14.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from classifiers.j48.weka import run_j48

from demur._core.seeds import stream
from demur.tables.encoding.encoder import Encoder

RECORDED = Path(__file__).with_name("recorded.npz")
DATA = Path(__file__).parents[3] / "data"
SETTINGS = {
    "-C 0.25": {},
    "-A": {"laplace": True},
    "-C 0.5 -M 1": {"confidence_factor": 0.5, "min_samples_leaf": 1},
    "-C 0.0625 -M 5 -A": {"confidence_factor": 0.0625, "min_samples_leaf": 5, "laplace": True},
}


def bundled(name, n_rows):
    table = pd.read_csv(DATA / f"{name}.csv", keep_default_na=False, na_values=[""])
    table = table.iloc[stream(0, name).permutation(len(table))[:n_rows]]
    return table.iloc[:, :-1], table.iloc[:, -1].to_numpy()


def synthetic(name, n_rows, levels, n_classes, missing):
    """Noisy classes from columns with these numbers of skewed categories, or 0 for a number."""
    random = stream(0, name)
    columns = {}
    score = random.normal(size=n_rows)
    for j, n in enumerate(levels):
        if n:
            codes = (n * random.random(n_rows) ** 2).astype(int)
            columns[j] = codes.astype(str)
            effect = random.normal(size=n)[codes]
        else:
            columns[j] = random.normal(size=n_rows).round(1 + j % 3)
            effect = 2 * np.sin(2 * columns[j])
        score += effect
    table = pd.DataFrame(columns)
    return table.mask(random.random(table.shape) < missing), pd.qcut(score, n_classes, labels=False)


BUNDLED = {"iris": 150, "liver": 345, "splice": 1000, "birdstrikes": 3000}
SYNTHETIC = {
    "synthetic_nominal": (1200, [2, 3, 4, 6, 9], 3, 0),
    "synthetic_numeric": (1500, [0, 0, 0, 0], 4, 0),
    "synthetic_nominal_gaps": (1200, [2, 3, 3, 5, 8], 2, 0.15),
    "synthetic_numeric_gaps": (1200, [0, 0, 0], 3, 0.15),
    "synthetic_mixed_gaps": (2000, [0, 4, 0, 30, 2, 0], 3, 0.05),
    "synthetic_mostly_gaps": (1500, [0, 3, 0, 12], 2, 0.5),
    "synthetic_one_many_valued": (300, [120, 3, 0, 2], 2, 0),
    "synthetic_all_many_valued": (60, [25, 25, 25], 2, 0),
}


def record(name, table, classes):
    """Up to 150 rows are tested: as they are, and then with holes."""
    n_test = min(len(table) // 3, 150)
    encoder = Encoder.fit(table[n_test:])
    train = encoder.transform(table[n_test:])
    test = encoder.transform(table[:n_test])
    test = test.take(np.tile(np.arange(n_test), 2))
    test.values[n_test:][stream(0, "holes").random((n_test, len(test.levels))) < 0.2] = np.nan
    y = np.unique(classes[n_test:], return_inverse=True)[1]
    expected = [run["distributions"] for run in run_j48(train, y, test, SETTINGS)]
    parts = {"train": train.values, "levels": train.levels, "y": y, "test": test.values}
    return {f"{name}/{part}": value for part, value in (parts | {"j48": expected}).items()}


if __name__ == "__main__":
    arrays = {}
    for name, n_rows in BUNDLED.items():
        arrays |= record(name, *bundled(name, n_rows))
    for name, shape in SYNTHETIC.items():
        arrays |= record(name, *synthetic(name, *shape))
    np.savez_compressed(RECORDED, **arrays)
