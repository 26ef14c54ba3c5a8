"""How these files were made, from synthetic callouts. They stand for users' stored models, so they
are never made again: a later format gets a folder of its own. Only a release that writes format 1
can add one.
"""

import warnings
from pathlib import Path

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from stored_models import cases, record, record_run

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
    # MultinomialNB refuses negative numbers, so the class priors stand in for it.
    "merged": {
        "estimator": demur.MCSSClassifier(
            [demur.LOGLCClassifier(max_classes=2), MultinomialNB()], design="no-search"
        )
    },
    "tcmnn": {"estimator": "tcmnn", "mondrian": True},
}


if __name__ == "__main__":
    warnings.simplefilter("error", UserWarning)
    new, _ = cases(12, seed=1)
    new.loc[0, "fault"] = "software"
    new.loc[1, "mileage"] = np.nan
    new.to_csv(HERE / "new.csv", index=False)
    for name, settings in MODELS.items():
        if not (HERE / f"{name}.demur").exists():
            record(HERE, name, settings | {"accuracy": 0.6}, cases(150, seed=0), new)
    if not (HERE / "run.demur").exists():
        record_run(HERE)
