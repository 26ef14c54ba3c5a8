"""How these files were made, from synthetic callouts. They stand for users' stored models, so they
are never made again: a later format gets a folder of its own. Only a release that writes format 1
can add one.
"""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from callouts import make_callouts
from sklearn.naive_bayes import MultinomialNB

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


def cases(rows, seed):
    X, y = make_callouts(rows, seed)
    random = np.random.default_rng(seed)
    words = random.choice(["car", "will", "not", "go", "loud", "hot", "wet"], (rows, 4))
    return X.assign(
        note=[" ".join(row) for row in words],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        expert=y.mask(random.random(rows) < 0.1, "tow"),
    ), y.mask(X["mileage"] < 35, "other")


def write_export(path, rows, seed):
    """As a German spreadsheet saves it: decimal commas, the day first, and a unit."""
    X, y = cases(rows, seed)
    table = X[["fault"]].assign(
        mileage=[f"{value} km".replace(".", ",") for value in X["mileage"]],
        charge=(X["mileage"] / 7).round(3),
        day=X["day"].dt.strftime("%d/%m/%Y"),
        garage=[f"G{row // 2}" for row in range(rows)],
        status=y,
    )
    table.to_csv(path, sep=";", decimal=",", index=False)
    return table


def record_run():
    """By the commands. No date of the new rows shows by itself that the day comes first."""
    new = write_export(HERE / "export.csv", 40, seed=1)
    new = new[new["day"].str[:2] <= "12"].drop(columns="status")
    new.to_csv(HERE / "export.csv", sep=";", decimal=",", index=False)
    with TemporaryDirectory() as folder:
        write_export(Path(folder, "past.csv"), 400, seed=0)
        run = "run past.csv --target status --group garage --method logistic --accuracy 0.6"
        subprocess.run([sys.executable, "-m", "demur", *run.split()], cwd=folder, check=True)
        shutil.copyfile(Path(folder, "results/past/model.demur"), HERE / "run.demur")
    predict = "predict run.demur export.csv --output run.csv"
    subprocess.run([sys.executable, "-m", "demur", *predict.split()], cwd=HERE, check=True)


if __name__ == "__main__":
    warnings.simplefilter("error", UserWarning)
    new, _ = cases(12, seed=1)
    new.loc[0, "fault"], new.loc[1, "mileage"] = "software", np.nan
    new.to_csv(HERE / "new.csv", index=False)
    for name, settings in MODELS.items():
        if not (HERE / f"{name}.demur").exists():
            model = demur.CertifiedClassifier(accuracy=0.6, **settings).fit(*cases(150, seed=0))
            model.save(HERE / f"{name}.demur")
            model.decide(new).to_csv(HERE / f"{name}.csv", index=False)
    if not (HERE / "run.demur").exists():
        record_run()
