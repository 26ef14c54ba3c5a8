"""How these files were made, from synthetic callouts. They stand for users' stored models, so they
are never made again: a later format gets a folder of its own.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from callouts import make_callouts

import demur

HERE = Path(__file__).parent
FOREST = demur.ForestClassifier(n_trees=4)
MODELS = {
    "blend": {
        "estimator": demur.BlendClassifier(
            [demur.BoostingClassifier(), FOREST, demur.LogisticClassifier()]
        )
    },
    "sst": {
        "estimator": demur.SSTClassifier([demur.C45Classifier(), demur.NeighboursClassifier()]),
        "per_class": True,
    },
    "mct": {"estimator": "mct-nb", "costs": {"defer": 1, "error": 4}},
    "mcss": {"estimator": demur.MCSSClassifier(design="no-search"), "mondrian": True},
    "views": {
        "estimator": demur.MCSSClassifier(
            ["ldc", "qdc"], generations=1, dimensions=["ranges", "classes"]
        )
    },
    "given": {"estimator": "given", "given": "expert"},
}


def cases(rows, seed):
    X, y = make_callouts(rows, seed)
    random = np.random.default_rng(seed)
    words = random.choice(["car", "will", "not", "go", "loud", "hot", "wet"], (rows, 4))
    return X.assign(
        note=[" ".join(row) for row in words],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        expert=y.mask(random.random(rows) < 0.1, "tow"),
    ), y.mask(X["mileage"] < 35, "other")


if __name__ == "__main__":
    warnings.simplefilter("error", UserWarning)
    new, _ = cases(12, seed=1)
    new.loc[0, "fault"], new.loc[1, "mileage"] = "software", np.nan
    new.to_csv(HERE / "new.csv", index=False)
    for name, settings in MODELS.items():
        model = demur.CertifiedClassifier(accuracy=0.6, **settings).fit(*cases(150, seed=0))
        model.save(HERE / f"{name}.demur")
        model.decide(new).to_csv(HERE / f"{name}.csv", index=False)
